"""Simulated houses, written as ordinary uploads so that they are imported like any other."""

from .sample import SAMPLE_NAME, SAMPLE_TIMEZONE, STREET, write_house, write_sample

__all__ = ["SAMPLE_NAME", "SAMPLE_TIMEZONE", "STREET", "write_house", "write_sample"]
