"""Changing stored houses: publishing runs, editing, renaming, pruning and deleting."""
