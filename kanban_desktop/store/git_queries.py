"""Asking git about the board's own files. Without git or a repository, every answer is empty."""

import os

from kanban_desktop.store.folder import BoardFolder

_ALWAYS = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")


def ask(folder: BoardFolder, *arguments: str, stdin: str = "") -> str:
    """Paths are from the board's folder."""
    from kanban_desktop.process import start

    words = ["git", *_ALWAYS, "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        done = start.run(words, cwd=folder.root, stdin=stdin.encode(), timeout_s=30)
    except OSError:
        return ""
    return "" if done.returncode else done.stdout.decode("utf-8", "replace")
