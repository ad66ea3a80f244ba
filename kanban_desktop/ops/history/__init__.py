"""Tools for the journal: checking it against the files, moving it, and trimming it."""
