"""The window. Only this package imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401 - for the hook below

# PySide6 6.12 hooks every import and reads each new module's source, in case it asks for `__feature__`. None
# of ours does, and the hook takes a tenth of the window's start.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
