"""Kanban Desktop. Its Python modules are internal; docs/commands.md lists what is public."""

__version__ = "0.1.0"
