"""A card's diff: all its files in one scroll, with comments among the lines."""
