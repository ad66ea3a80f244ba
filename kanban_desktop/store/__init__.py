"""The board folder: card files, journal, index, leases and the watcher."""
