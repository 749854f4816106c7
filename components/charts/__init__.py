"""What all charts are made with."""
