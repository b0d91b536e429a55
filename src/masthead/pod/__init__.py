"""A camera pod: what it is to look at, and keeping it there until the name is read."""
