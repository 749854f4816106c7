"""Views that are passed on: links and saved views."""
