"""What `git status` says of one of the app's worktrees."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.store import disk
from kanban_desktop.workspace import content_filters, git_files, shared_look
from kanban_desktop.workspace.git import attempt, entries, is_short, literal

_FLAGS = (
    *("--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames"),
    *("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty"),
)
# In each kind of line of `git status --porcelain=v2`.
FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
# An edit in this time after a look is found by the one after next, as is an edit that comes later still.
_HANDED_ON_FOR_S = 2


class WorktreeStatus(NamedTuple):
    """A folder's path ends in a slash."""

    head: str
    # Whether the index or a tracked file differs from that commit, or there is no commit yet.
    has_edits: bool
    edited: list[str]
    untracked: list[str]
    ignored: list[str]
    # Of the worktree's index and HEAD.
    stamp: str
    seen_at: float

    @property
    def is_as_committed(self) -> bool:
        return not self.has_edits and not self.untracked


_HANDED_ON: dict[Path, WorktreeStatus] = {}


def _stamp(top: Path) -> str:
    with suppress(OSError, BoardError):
        stamps = [disk.stamp_of(git_files.own_folder(top) / name) for name in ("index", "HEAD")]
        return " ".join(stamps) if all(stamps) else ""
    return ""


def head_of(top: Path) -> str:
    if (head := git_files.head_of(top)) is not None:
        return head
    return attempt(top, "rev-parse", "--verify", "--quiet", "HEAD").stdout.decode().strip()


def _read(top: Path, only: Iterable[str] = ()) -> WorktreeStatus:
    stamp = _stamp(top)
    lines = entries(content_filters.run(top, "status", *_FLAGS, "--", *map(literal, only)))
    head = lines[0].split()[-1]
    return WorktreeStatus(
        head=head,
        has_edits=not git_files.OBJECT_ID.fullmatch(head) or any(line[0] not in "#?!" for line in lines),
        edited=[line.split(" ", FIELDS_BEFORE_PATH[line[0]])[-1] for line in lines if line[0] in "1u"],
        untracked=[line[2:] for line in lines if line[0] == "?"],
        ignored=[line[2:] for line in lines if line[0] == "!"],
        stamp=stamp,
        seen_at=monotonic(),
    )


def of(top: Path) -> WorktreeStatus:
    return shared_look.answer((WorktreeStatus, top), lambda: _read(top))


def note_fresh(top: Path) -> None:
    """Git has just written all that is there, so there is nothing to look for."""
    if head := head_of(top):
        fresh = WorktreeStatus(head, False, [], [], [], _stamp(top), monotonic())
        shared_look.note((WorktreeStatus, top), fresh)


def note_new_head(top: Path, before: WorktreeStatus, changed: Iterable[str]) -> None:
    """HEAD and the index have moved and no file has, so a path that `before` found clean still is.

    `changed` has the paths that differ between the two commits.
    """
    paths = {
        path.removesuffix("/") for path in (*before.edited, *before.untracked, *before.ignored, *changed)
    }
    if not paths or not is_short(paths):
        return
    now = _read(top, paths)
    # Whether git names an untracked file or its whole folder depends on paths that were not asked about.
    if not now.untracked and now.ignored == before.ignored:
        shared_look.note((WorktreeStatus, top), now._replace(seen_at=before.seen_at))


def _is_recent(status: WorktreeStatus) -> bool:
    return monotonic() < status.seen_at + _HANDED_ON_FOR_S


def hand_on(top: Path) -> None:
    """Offers this block's look to the card's next step, if that follows with nothing run in between."""
    for other, old in list(_HANDED_ON.items()):
        if other == top or not _is_recent(old):
            _HANDED_ON.pop(other, None)
    status: WorktreeStatus | None = shared_look.known((WorktreeStatus, top))
    if status and status.stamp and status.is_as_committed:
        _HANDED_ON[top] = status


def take_over(top: Path) -> None:
    """Never before files are removed, or work is let onto the base branch: those look for themselves."""
    status = _HANDED_ON.pop(top, None)
    if status and _is_recent(status) and (status.stamp, status.head) == (_stamp(top), head_of(top)):
        shared_look.note((WorktreeStatus, top), status)


def drop_handed_on() -> None:
    """When a run starts, since a person may have worked after the last one's end."""
    _HANDED_ON.clear()
