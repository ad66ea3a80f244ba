"""Git and the project's checks: where agents work, and what their work changed."""
