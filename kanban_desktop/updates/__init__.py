"""Looking for a newer release and fetching it, only when a person asks."""
