"""Widgets that know nothing of the board."""
