"""`kanban mcp`: the board's operations as tools."""
