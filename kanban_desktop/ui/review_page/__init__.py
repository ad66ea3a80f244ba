"""The review page: what needs the person, one card at a time."""
