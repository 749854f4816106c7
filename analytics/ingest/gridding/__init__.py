"""Readings at any times to blocks of equal steps."""
