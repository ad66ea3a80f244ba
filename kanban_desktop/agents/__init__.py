"""One run of one agent CLI."""
