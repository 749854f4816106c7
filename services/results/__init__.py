"""What is computed from a run, and stored or cached."""
