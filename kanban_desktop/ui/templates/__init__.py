"""Templates in the window."""
