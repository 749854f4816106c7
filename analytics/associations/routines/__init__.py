"""Routines: three or more appliances that are on together, or that run one after another."""
