"""Servers' boards in the window."""
