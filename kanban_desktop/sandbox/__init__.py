"""The sandbox around an agent, a check or a setup command: what it shows, and what it refused."""
