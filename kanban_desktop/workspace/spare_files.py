"""The files of a large worktree that is done with, kept so that the next one writes only what differs.

The next worktree has a new folder and a new entry in git. Of the files it keeps only those that git finds
untouched, by an index that was copied before anything ran among them.
"""

import hashlib
import json
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from kanban_desktop import held_files
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.store import disk
from kanban_desktop.workspace import content_filters, git_files, worktree_status
from kanban_desktop.workspace.git import attempt, entries, git

# Below this, checking every file out takes about as long as the steps here.
LEAST_FILES = 2000
_MOST_KEPT = 3
_INDEX, _LABEL, _FILES = "kanban-index", "kanban-checkout.json", "files"
# Whatever the person has chosen for their own checkout, a changed file must show, and the index be one file.
STRICT = (
    *("-c", "core.trustctime=true"),
    *("-c", "core.checkStat=default"),
    *("-c", "core.ignoreStat=false"),
    *("-c", "core.splitIndex=false"),
)
# The coarsest clock of a file system, FAT's, ticks every two seconds.
LONGEST_TICK_S = 2.5
# After a shorter checkout, so few files are new that it is not worth waiting for that tick.
_MANY_WRITTEN_S = 1


class _Label(NamedTuple):
    commit: str
    # A digest of the settings by which git turned the commit's blobs into files.
    conversion: str
    # No file is older than this.
    since_ns: int


def _label_in(folder: Path) -> _Label | None:
    with suppress(OSError, BoardError, ValueError, TypeError):
        return _Label(*json.loads(disk.read_text(folder / _LABEL)))
    return None


def _locked(store: Path) -> FileLock:
    return FileLock(store / "lock", thread_local=False)


def _is_large(index: Path) -> bool:
    """An index has the number of its entries after its signature and its version."""
    with index.open("rb") as opened:
        return int.from_bytes(opened.read(12)[8:], "big") >= LEAST_FILES


def _conversion(top: Path) -> str:
    settings = entries(git(top, "config", "--list", "-z"))
    digest = hashlib.sha256()
    for setting in settings:
        if setting.startswith(("core.", "filter.", "lfs.")):
            digest.update(os.fsencode(setting))
    named = ""
    if any(setting.startswith("core.attributesfile\n") for setting in settings):
        named = git(top, "config", "--path", "core.attributesFile")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "attributes")
    for file in (top / named if named else usual, (git_files.common_folder(top) or top) / "info/attributes"):
        with suppress(OSError):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _has_same_attributes(top: Path, commit: str) -> bool:
    """Git does not write a file again when only its attributes have changed."""
    attributes = ":(top,glob)**/.gitattributes"
    return not attempt(top, "diff-tree", "-r", "--quiet", commit, "HEAD", "--", attributes).returncode


def _is_plain_folder(found: os.stat_result) -> bool:
    """A junction on Windows has a folder's mode."""
    return stat.S_ISDIR(found.st_mode) and not getattr(found, "st_reparse_tag", 0)


def _remove(path: str | Path) -> None:
    """A check may have left folders that cannot be written to."""
    if not _is_plain_folder(os.lstat(path)):
        held_files.remove(Path(path))
        return
    os.chmod(path, stat.S_IRWXU)
    for name in os.listdir(path):
        _remove(os.path.join(path, name))
    held_files.patiently(lambda: os.rmdir(path), path)


def _discard(spare: Path) -> None:
    """Without its label, what cannot be removed is never used."""
    with suppress(OSError):
        held_files.remove(spare / _LABEL, missing_ok=True)
        _remove(spare)


def _sweep(root: Path, tracked: list[str], folder_mode: int) -> None:
    """Removes all else. `git clean` would leave a `.git`, a socket, and what a submodule's folder holds."""
    files: dict[str, set[str]] = {"": set()}
    for path in tracked:
        folder, _, name = path.rpartition("/")
        if folder not in files:
            above = folder
            while above not in files:
                files[above] = set()
                above = above.rpartition("/")[0]
        files[folder].add(name)
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        names = files[folder]
        with os.scandir(f"{root}/{folder}") as listing:
            others = [one for one in listing if one.name not in names or one.is_dir(follow_symlinks=False)]
        for one in others:
            path, found = f"{folder}/{one.name}" if folder else one.name, one.stat(follow_symlinks=False)
            if path in files and _is_plain_folder(found) and found.st_mode == folder_mode:
                waiting.append(path)
            else:
                _remove(one.path)


def _move_in(spare: Path, top: Path) -> None:
    held_files.remove(spare / _LABEL)
    listed = entries(git(top, "ls-files", "-z", env={"GIT_INDEX_FILE": str(spare / _INDEX)}))
    _sweep(spare / _FILES, listed, top.stat().st_mode)
    for name in os.listdir(spare / _FILES):
        held_files.rename(spare / _FILES / name, top / name)
    shutil.copy2(spare / _INDEX, git_files.own_folder(top) / "index")


def _empty(top: Path) -> None:
    held_files.remove(git_files.own_folder(top) / "index", missing_ok=True)
    for name in set(os.listdir(top)) - {".git"}:
        _remove(top / name)


def _take(store: Path, top: Path) -> _Label | None:
    with _locked(store):
        for spare in sorted(store.glob("spare-*"), key=os.path.getmtime, reverse=True):
            label = _label_in(spare)
            try:
                if label and label.conversion == _conversion(top) and _has_same_attributes(top, label.commit):
                    _move_in(spare, top)
                    return label
            except (OSError, BoardError):
                _empty(top)
            finally:
                _discard(spare)
    return None


def _outdate_files(index: Path) -> None:
    """Git reads a file again at every look if it was written in its index's own second.

    Nothing but git has been among these files, so the index may as well have been written a tick later.
    """
    written, deadline = int(index.stat().st_mtime), time.monotonic() + LONGEST_TICK_S
    while int(index.stat().st_mtime) <= written and time.monotonic() < deadline:
        time.sleep(0.02)
        os.utime(index)


def fill(store: Path, top: Path) -> None:
    """Checks out the files of a worktree that was made without any."""
    own, began_ns = git_files.own_folder(top), time.time_ns()
    is_sparse = git_files.sparse_patterns(top).exists()
    with disk.saving(top.name):
        taken = _take(store, top) if store.is_dir() and not is_sparse else None
        began = time.monotonic()
        try:
            content_filters.run(top, *STRICT, "reset", "--hard", "--quiet")
        except BoardError:
            if not taken:
                raise
            taken = None
            _empty(top)
            content_filters.run(top, *STRICT, "reset", "--hard", "--quiet")
        if is_sparse or not _is_large(own / "index"):
            return
        if not taken or time.monotonic() - began > _MANY_WRITTEN_S:
            _outdate_files(own / "index")
        shutil.copy2(own / "index", own / _INDEX)
        store.mkdir(exist_ok=True)
    label = _Label(worktree_status.head_of(top), _conversion(top), taken.since_ns if taken else began_ns)
    disk.replace_text(own / _LABEL, json.dumps(label))


def oldest_ns(top: Path) -> int | None:
    """No file of the worktree is older. None unless its files can be kept."""
    label = _label_in(git_files.own_folder(top))
    return label.since_ns if label else None


def has_run_out(store: Path) -> bool:
    """Never in a project whose worktrees are small."""
    return store.is_dir() and not any(store.glob(f"spare-*/{_LABEL}"))


def can_keep(top: Path) -> bool:
    with suppress(BoardError):
        own = git_files.own_folder(top)
        return bool(_label_in(own)) and not top.is_symlink() and not (own / "locked").exists()
    return False


def keep(store: Path, top: Path) -> bool:
    """Takes a large worktree's folder away, and returns whether it is gone. Its entry in git stays."""
    if not can_keep(top):
        return False
    with suppress(OSError, BoardError):
        own = git_files.own_folder(top)
        with _locked(store):
            (spare := store / new_id("spare")).mkdir()
            shutil.copy2(own / _INDEX, spare / _INDEX)
            # In one step, since a worktree with half of its files would look like somebody's work.
            held_files.rename(top, spare / _FILES)
            held_files.remove(spare / _FILES / ".git")
            shutil.copy(own / _LABEL, spare / _LABEL)
            for old in sorted(store.glob("spare-*"), key=os.path.getmtime)[:-_MOST_KEPT]:
                _discard(old)
    return not os.path.lexists(top)


def clear(store: Path) -> None:
    if store.is_dir():
        with _locked(store):
            for spare in store.glob("spare-*"):
                _discard(spare)
