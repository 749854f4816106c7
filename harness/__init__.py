"""Simulated files, stores, servers and browsers for tests and benchmarks."""
