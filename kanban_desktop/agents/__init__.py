"""Conversations with agent CLIs: one session, and a driver for each CLI."""
