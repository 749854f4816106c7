"""What pages are built on: routing, view state, tables and sharing."""
