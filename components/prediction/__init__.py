"""The Prediction page's charts, columns and sentences."""
