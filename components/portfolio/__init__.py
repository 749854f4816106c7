"""What the Portfolio page draws."""
