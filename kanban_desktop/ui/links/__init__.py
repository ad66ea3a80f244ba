"""Linked boards in the window."""
