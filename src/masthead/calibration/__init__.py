"""A camera's mount, from the horizon or from ships whose places are known."""
