"""Notices to a phone or a chat: their addresses, their words, and sending them."""
