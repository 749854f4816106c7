"""Timings of Coload beside what an analyst would use instead."""
