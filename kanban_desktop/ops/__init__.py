"""Every board operation, each defined once."""
