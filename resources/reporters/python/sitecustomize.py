"""Python imports this at its start. Every Python must be able to parse it, even 2.7."""

import os
import sys


def _start():
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    if sys.version_info >= (3, 6):  # noqa: UP036
        # With no file name, so that coverage.py does not count it as the project's.
        hooks = {"__name__": "kanban_hooks"}
        with open(os.path.join(folder, "kanban_hooks.py"), "rb") as source:
            exec(compile(source.read(), "<kanban_hooks>", "exec"), hooks)
        hooks["install"](folder)
    # This file hides the project's or the system's own.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


_start()
