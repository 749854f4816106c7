"""Makes a House from readings, by finding its thresholds, outages, roles and parts."""
