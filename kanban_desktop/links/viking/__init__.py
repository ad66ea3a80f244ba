"""OpenViking task boards, by the ov-kanban protocol."""
