"""Seeing through haze: `seen = scene * transmission + air * (1 - transmission)`."""
