"""Work in the background, as users see it and as each attempt records it."""
