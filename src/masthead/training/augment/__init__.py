"""Turning a few labelled pictures into an endless supply of training canvases."""
