"""The frozen `kanban-desktop`."""

import os
import sys

import environment
from PySide6.QtCore import QCoreApplication

# The user's QT_PLUGIN_PATH is about to return, and its plugins are for another Qt.
_plugins = os.environ["QT_PLUGIN_PATH"]
environment.restore()
QCoreApplication.setLibraryPaths([_plugins])

from kanban_desktop.ui.main import main  # noqa: E402

sys.exit(main())
