"""Blocks, messages and wording that every page uses."""
