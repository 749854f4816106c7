"""Pure functions on arrays and frames: nothing here knows of Dash, Flask or SQL."""
