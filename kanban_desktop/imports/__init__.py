"""Cards from other tools: a reader for each source, and one write that adds what they give."""
