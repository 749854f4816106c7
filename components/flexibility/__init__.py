"""What the Flexibility page is drawn from."""
