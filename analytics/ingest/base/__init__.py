"""What every stage of an import shares: its types, limits, context and buffer."""
