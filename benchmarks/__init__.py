"""The speed targets, measured. `scripts/benchmark` runs them."""
