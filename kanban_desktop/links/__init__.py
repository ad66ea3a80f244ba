"""Mirroring another system's tickets as cards, and sending the results back."""
