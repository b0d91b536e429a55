"""A rig of cameras: its file, and its frames in step."""
