"""Plane, through version 1 of its API."""
