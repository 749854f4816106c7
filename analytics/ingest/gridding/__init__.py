"""Turns readings at any times into monthly blocks of equal steps, and those into channels."""
