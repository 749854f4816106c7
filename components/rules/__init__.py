"""What the Rules page draws: findings, charts, columns and one rule's evidence."""
