"""Fitting cameras to one another, and composing their pictures."""
