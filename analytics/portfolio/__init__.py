"""Many houses at once, each known only by a small summary."""
