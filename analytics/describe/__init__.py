"""What a house uses and when: energy, average days, histograms and traces."""
