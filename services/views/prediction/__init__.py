"""Prediction: what the page, the API and other pages ask of a run's models."""
