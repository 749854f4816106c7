"""A table in any kind of file, from its bytes to the common stream."""
