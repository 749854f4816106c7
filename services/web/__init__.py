"""The HTTP side: who may ask, and the routes beside Dash's own."""
