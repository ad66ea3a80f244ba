"""What the command line and the MCP server share: who is calling, and what a call gives back."""
