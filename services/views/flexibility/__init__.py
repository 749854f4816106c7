"""What the Flexibility page asks for."""
