"""What the Appliances page draws."""
