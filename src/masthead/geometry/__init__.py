"""Boxes and their suppression, in NumPy only."""
