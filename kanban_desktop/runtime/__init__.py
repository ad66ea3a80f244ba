"""One open project, without Qt: its run, landing queue, links and sweeping."""
