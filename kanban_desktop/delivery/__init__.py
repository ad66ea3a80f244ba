"""What becomes of an agent's work: its place, its checks, its review and its landing. These block."""
