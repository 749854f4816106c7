"""What the Clusters page draws."""
