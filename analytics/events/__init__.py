"""What demand-response events delivered."""
