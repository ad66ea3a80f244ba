"""Whether a card's worktree has left the card's branch, so that its files are not the card's work."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, assert_never

from kanban_desktop.model.message import Message
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.git import attempt, git

_ONLY_MOVES = re.compile(
    r"checkout:|reset:|branch:|.*\((start|finish|abort)\):|.*: fast-forward$|$", re.IGNORECASE
)


class OffBranchKind(StrEnum):
    BRANCH = "branch"
    DETACHED = "detached"
    REBASE = "rebase"
    BISECT = "bisect"
    # The card's branch itself was put on other work.
    RESET = "reset"


_UNDER_WAY = {
    "rebase-merge": OffBranchKind.REBASE,
    "rebase-apply": OffBranchKind.REBASE,
    "BISECT_START": OffBranchKind.BISECT,
}


class OffBranch(NamedTuple):
    kind: OffBranchKind
    # Empty on a branch that has no commit yet.
    head: str
    branch: str

    @property
    def text(self) -> str:
        match self.kind:
            case OffBranchKind.BRANCH:
                return Message("on the branch {branch}", branch=self.branch)
            case OffBranchKind.DETACHED:
                return Message("on the commit {commit}", commit=self.head[:7])
            case OffBranchKind.RESET:
                return Message("reset to {commit}, which is not the card's commit", commit=self.head[:7])
            case OffBranchKind.REBASE:
                return Message("in the middle of a rebase")
            case OffBranchKind.BISECT:
                return Message("in the middle of a bisect")
            case _:
                assert_never(self.kind)


def _git_output(top: Path, *arguments: str) -> str:
    return attempt(top, *arguments).stdout.decode("utf-8", "replace").strip()


def away_from(top: Path, ref: str) -> OffBranch | None:
    own = git_files.own_folder(top)
    kind = next((kind for name, kind in _UNDER_WAY.items() if (own / name).exists()), None)
    with suppress(OSError):
        if not kind and (own / "HEAD").read_bytes().strip() == f"ref: {ref}".encode():
            return None
    if (on := _git_output(top, "symbolic-ref", "--quiet", "HEAD")) == ref and not kind:
        return None
    kind = kind or (OffBranchKind.BRANCH if on else OffBranchKind.DETACHED)
    return OffBranch(
        kind, _git_output(top, "rev-parse", "--verify", "-q", "HEAD"), on.removeprefix("refs/heads/")
    )


def _reflog(top: Path) -> list[tuple[str, str]]:
    """Each commit that the worktree has been on, and how it got there."""
    log = _git_output(top, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
    return [line.partition(" ")[::2] for line in log.splitlines()]


def _foreign(top: Path, head: str, known: Sequence[str]) -> set[str]:
    """The commits beyond those known that were not made in this worktree."""
    beyond = set(git(top, "rev-list", "--first-parent", head, "--not", *known, "--").split())
    if not beyond:
        return set()
    return beyond - {commit for commit, action in _reflog(top) if not _ONLY_MOVES.match(action)}


def was_reset(top: Path, head: str, known: Sequence[str]) -> bool:
    if not (foreign := _foreign(top, head, known)):
        return False
    # The app's own commits are followed by a reset to HEAD.
    jumps = re.compile(r"checkout:|branch: Reset|reset: (?!moving to HEAD$)")
    return any(commit in foreign and jumps.match(action) for commit, action in _reflog(top))


def only_goes_on(top: Path, stray: OffBranch, tip: str, bases: Sequence[str]) -> bool:
    """Whether all that it has beyond the card's tip and the base was committed in this very worktree."""
    if stray.kind in _UNDER_WAY.values() or not stray.head:
        return False
    if attempt(top, "merge-base", "--is-ancestor", tip, stray.head).returncode:
        return False
    return not _foreign(top, stray.head, [tip, *bases])


def end_what_is_under_way(top: Path) -> None:
    """No file and no branch changes."""
    own = git_files.own_folder(top)
    if (own / "rebase-apply" / "applying").exists():
        attempt(top, "am", "--quit")
    elif (own / "rebase-merge").exists() or (own / "rebase-apply").exists():
        attempt(top, "rebase", "--quit")
    if (own / "BISECT_START").exists():
        attempt(top, "bisect", "reset", "HEAD")
