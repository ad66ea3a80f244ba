"""The columns and their cards."""
