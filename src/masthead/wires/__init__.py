"""Bytes to and from other programs and devices, without ever waiting for them."""
