"""Reads demand-response events: `rows` finds them in a file, and `periods` reads their times."""
