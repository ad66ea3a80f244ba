"""Starting, watching and stopping the AI loop."""
