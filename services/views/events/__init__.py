"""What the Events page asks for, of a house or of a group."""
