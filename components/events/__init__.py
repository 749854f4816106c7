"""The sentences, charts and tables of the Events page."""
