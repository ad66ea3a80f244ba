"""The `kanban` command."""
