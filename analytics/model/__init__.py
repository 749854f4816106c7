"""What every analysis works on: the clock, channels, the house and its usage matrix."""
