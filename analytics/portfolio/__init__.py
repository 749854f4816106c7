"""Many houses at once: each one's summary, their summed load, and a programme's size."""
