"""The dependency graph, as a view of the window."""
