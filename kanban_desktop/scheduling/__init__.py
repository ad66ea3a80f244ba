"""Runs that the system's own scheduler starts."""
