"""From readings to a house: thresholds, outages, roles and parts."""
