"""Figures, grids and controls that pages share. Nothing here queries or mines."""
