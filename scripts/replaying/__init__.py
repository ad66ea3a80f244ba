"""The parts of scripts/replay. None imports the app: it is tried through its command line alone."""
