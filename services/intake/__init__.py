"""The way in for files: staged, looked at, corrected, and imported or appended."""
