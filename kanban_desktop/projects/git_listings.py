"""What git lists in a checkout. Each step of a card asks again, so an answer is kept while it holds."""

import os
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import git_files, git_trees, spare_files
from kanban_desktop.workspace.git import attempt, entries

_OTHERS = ("--others", "--directory")
# A few network file systems leave a folder's time as it is when a file is added.
_KEPT_FOR_S = 60
# Where times have fractions of a second, they come from a clock that ticks every 16 ms or sooner.
_FINE_TICK_S = 0.1


def listed(root: Path, *arguments: str) -> list[str]:
    return entries(os.fsdecode(attempt(root, "ls-files", "-z", *arguments).stdout))


@lru_cache(maxsize=3)
def _lister_of(root: Path) -> Callable[[str], list[str]]:
    """For the person's checkout, the card's worktree and the scratch one. Each keeps only its latest list."""
    return lru_cache(maxsize=1)(lambda _stamp: listed(root))


def _in_index_as_of(root: Path, stamp: str) -> list[str]:
    return _lister_of(root)(stamp)


def in_index(root: Path) -> list[str]:
    stamp = git_files.index_stamp(root)
    return (stamp and _in_index_as_of(root, stamp)) or listed(root)


@lru_cache(maxsize=1)
def _tracked_folders(root: Path, stamp: str) -> list[str]:
    """Without the board's, which change all the time and hold no source."""
    folders = git_trees.folders_above(_in_index_as_of(root, stamp))
    boards = tuple(f"{name}/" for name in BoardFolder(root).own_names)
    return [f"{root}/{folder}" for folder in folders if not f"{folder}/".startswith(boards)]


def _changed_ns(folder: str) -> int:
    try:
        found = os.lstat(folder)
    except OSError:
        return 0
    return max(found.st_mtime_ns, found.st_ctime_ns)


@lru_cache(maxsize=1)
def _others_as_of(root: Path, _stamp: str, _times: tuple[int, ...], _period: float) -> list[str]:
    return listed(root, *_OTHERS)


def not_in_index(root: Path) -> list[str]:
    """Ignored or not. A folder in which git has nothing is one entry, with a slash.

    Only a new or removed name in one of git's folders changes that, and it changes the folder's time too.
    """
    stamp = git_files.index_stamp(root)
    if not stamp or len(_in_index_as_of(root, stamp)) < spare_files.LEAST_FILES:
        return listed(root, *_OTHERS)
    times = tuple(map(_changed_ns, _tracked_folders(root, stamp)))
    # A second change within one tick of the file system's clock would not show.
    tick_s = _FINE_TICK_S if (latest := max(times)) % 10**9 else spare_files.LONGEST_TICK_S
    if time.time_ns() - latest < tick_s * 10**9:
        return listed(root, *_OTHERS)
    return _others_as_of(root, stamp, times, time.monotonic() // _KEPT_FOR_S)
