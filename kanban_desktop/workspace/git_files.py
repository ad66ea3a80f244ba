"""Answers read from git's own files. One card asks hundreds of times, and starting git costs far more."""

import os
import re
from contextlib import suppress
from pathlib import Path

from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace.git_errors import GitError

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# No expression, and no way out of the folder.
_PLAIN_REF = re.compile(r"refs/(heads|kanban)(/[\w-]+)+", re.ASCII)


def _line_of(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).rstrip("\r\n")


def own_folder(checkout: Path) -> Path:
    """`.git` itself or, in a linked worktree or a submodule, the folder that this file names."""
    own = checkout / ".git"
    try:
        if not own.is_dir():
            own = checkout / _line_of(own).removeprefix("gitdir: ")
        if (own / "HEAD").exists():
            return own.resolve()
    except (OSError, ValueError):
        pass
    raise GitError(Message("{checkout} is no checkout of a git repository.", checkout=checkout))


def common_folder(checkout: Path) -> Path | None:
    """The folder that it shares with its repository's other worktrees. None if it has lost its link."""
    try:
        own = own_folder(checkout)
        return (own / _line_of(own / "commondir")).resolve() if (own / "commondir").exists() else own
    except (GitError, OSError, ValueError):
        return None


def _bytes_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def target_of(common: Path, ref: str) -> str | None:
    """Empty if there is no such ref. None where only git can tell, as for a packed or symbolic one."""
    if not _PLAIN_REF.fullmatch(ref) or (common / "reftable").exists():
        return None
    try:
        # In this order, since git packs a ref before it removes the ref's own file.
        if (loose := _bytes_if_there(common / ref)) is not None:
            return target if OBJECT_ID.fullmatch(target := os.fsdecode(loose).strip()) else None
        return None if ref.encode() in (_bytes_if_there(common / "packed-refs") or b"") else ""
    except OSError:
        return None


def head_of(checkout: Path) -> str | None:
    """The commit that is checked out, or nothing before the first. None where only git can tell."""
    try:
        head, common = _line_of(own_folder(checkout) / "HEAD"), common_folder(checkout)
    except (GitError, OSError, ValueError):
        return None
    if OBJECT_ID.fullmatch(head):
        return head
    return target_of(common, head.removeprefix("ref: ")) if common else None


def index_stamp(checkout: Path) -> str:
    """Empty if it has no index."""
    with suppress(GitError, OSError):
        return disk.stamp_of(own_folder(checkout) / "index")
    return ""


def sparse_patterns(checkout: Path) -> Path:
    """The file that is there if the checkout is sparse."""
    return own_folder(checkout) / "info" / "sparse-checkout"


def without_index(checkout: Path) -> dict[str, str]:
    """Variables for a command that would read the whole index only to find attributes in it.

    Git looks there only for a `.gitattributes` that the checkout lacks, so a sparse one keeps its index.
    """
    with suppress(GitError):
        if not sparse_patterns(checkout).exists():
            return {"GIT_INDEX_FILE": str(own_folder(checkout) / "kanban-no-index")}
    return {}
