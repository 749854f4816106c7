"""What load can leave a peak window, what must move with it, and what that is worth."""
