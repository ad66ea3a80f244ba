"""A board that is on a server."""
