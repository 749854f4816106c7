"""What each page asks for: one class for its query string, and functions for its answers."""
