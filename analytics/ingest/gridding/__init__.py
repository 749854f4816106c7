"""Readings at any times to the stored grid."""
