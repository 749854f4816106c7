"""Work in the background: its record, the worker that takes it up, and the process that does it."""
