"""Linked pairs: two appliances that share more hours than chance explains, tested once a pair."""
