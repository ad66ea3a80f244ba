"""Reviewing a card's work: its changes, its checks, and landing it."""
