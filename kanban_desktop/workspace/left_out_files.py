"""What lies in a card's worktree and is in none of its commits, and why."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.store import disk
from kanban_desktop.workspace import excluded_files, git_files, submodule_work, worktree_status
from kanban_desktop.workspace.checkout_tree import Checkout
from kanban_desktop.workspace.excluded_files import ExclusionReason, FileClassifier
from kanban_desktop.workspace.git import attempt
from kanban_desktop.workspace.submodule_work import SubmoduleWork

# A tool makes these again.
_REPLACEABLE = (ExclusionReason.INSTALLED, ExclusionReason.OUTPUT, ExclusionReason.DROPPING)
_NOT_FOR_GIT = (ExclusionReason.SECRET, ExclusionReason.HUGE)


class Leftovers(NamedTuple):
    # A folder's path ends in a slash.
    reasons: dict[str, ExclusionReason]
    # Those in which something was committed.
    submodules: list[SubmoduleWork]

    def of(self, *reasons: ExclusionReason) -> list[str]:
        return sorted(path for path, reason in self.reasons.items() if reason in reasons)

    @property
    def worth_keeping(self) -> list[str]:
        return sorted(path for path, reason in self.reasons.items() if reason not in _REPLACEABLE)

    @property
    def for_snapshot(self) -> list[str]:
        return [
            path for path in self.worth_keeping if self.reasons[path] not in _NOT_FOR_GIT and path[-1] != "/"
        ]


def _classified(
    classifier: FileClassifier, path: str, skipped: set[str]
) -> Iterator[tuple[str, ExclusionReason | None]]:
    """A file or all that is in a folder, without entering a folder that is no work."""
    if path in skipped:
        return
    if not path.endswith("/"):
        yield classifier.of_file(path) or (path, None)
    elif found := classifier.of_folder(path[:-1]):
        yield found
    else:
        with suppress(OSError):
            for entry in list(os.scandir(classifier.top / path)):
                if entry.name != ".git":
                    slash = "/" if entry.is_dir(follow_symlinks=False) else ""
                    yield from _classified(classifier, path + entry.name + slash, skipped)


def _hidden_by_person(top: Path, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    listed = b"\0".join(os.fsencode(f"./{path}") for path in paths)
    # They are known to be untracked, so git need not read its index.
    found = attempt(top, "check-ignore", "--no-index", "-vz", "--stdin", stdin=listed)
    parts = os.fsdecode(found.stdout).split("\0")
    return {
        path.removeprefix("./")
        for source, path in zip(parts[::4], parts[3::4], strict=False)
        if os.path.isabs(source) or os.path.basename(source) != ".gitignore"
    }


def _handwritten(
    classifier: FileClassifier, path: str, hidden_as: ExclusionReason
) -> Iterator[tuple[str, ExclusionReason]]:
    """Of what git ignores, that which no tool seems to have made."""
    if excluded_files.is_noise(path):
        return
    if (
        path.endswith("/")
        and not classifier.of_folder(path[:-1])
        and excluded_files.is_crowded(classifier.top / path)
    ):
        yield path, ExclusionReason.OUTPUT if excluded_files.may_be_made(path[:-1]) else hidden_as
        return
    for found, reason in _classified(classifier, path, set()):
        if reason is ExclusionReason.CROWDED:
            yield found, ExclusionReason.OUTPUT
        elif reason not in _REPLACEABLE and not excluded_files.is_noise(found):
            yield found, reason if reason and reason is not ExclusionReason.LINK else hidden_as


def _in_submodules(
    classifier: FileClassifier, submodules: list[SubmoduleWork]
) -> Iterator[tuple[str, ExclusionReason]]:
    for submodule in submodules:
        for path in submodule.ignored:
            yield from _handwritten(classifier, path, ExclusionReason.IGNORED_BY_PROJECT)
        for path in submodule.files:
            for found, reason in _classified(classifier, path, set()):
                # The submodule may well track a file that looks like a tool's.
                is_dropped = reason in _REPLACEABLE and path not in submodule.edited
                if reason in _NOT_FOR_GIT or reason is ExclusionReason.SUPPLIED:
                    yield found, reason
                elif not is_dropped:
                    yield (path if path in submodule.edited else found), ExclusionReason.SUBMODULE


def _stamp(top: Path, path: str) -> int:
    with suppress(OSError):
        return 0 if path.endswith("/") else (top / path).lstat().st_mtime_ns
    return 0


def _supplied_file(top: Path) -> Path:
    return git_files.own_folder(top) / "kanban-supplied.json"


def _supplied(top: Path) -> dict[str, int]:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        return dict(json.loads(disk.read_text(_supplied_file(top))))
    return {}


def note_supplied(top: Path, paths: Iterable[str]) -> None:
    """The worktree's setup made them. Such a file is passed over until it is changed."""
    if stamps := {path: _stamp(top, path) for path in paths}:
        disk.replace_text(_supplied_file(top), json.dumps(_supplied(top) | stamps))


def in_worktree(checkout: Checkout) -> Leftovers:
    top, classifier, board = checkout.top, checkout.classifier(), checkout.repository.board_folders
    status = worktree_status.of(top)
    untracked, ignored = (
        [path for path in paths if not excluded_files.is_under(path, board)]
        for paths in (status.untracked, status.ignored)
    )
    submodules = submodule_work.of_worktree(checkout.repository.top, top)
    skipped = {*ignored, *(f"{path}/" for path in board), *(f"{submodule.path}/" for submodule in submodules)}
    found: dict[str, ExclusionReason] = {}
    for path in [*untracked, *checkout.added(status)]:
        found |= {entry: reason for entry, reason in _classified(classifier, path, skipped) if reason}
    personal = _hidden_by_person(top, ignored)
    for path in ignored:
        reason = ExclusionReason.IGNORED_BY_PERSON if path in personal else ExclusionReason.IGNORED_BY_PROJECT
        found.update(_handwritten(classifier, path, reason))
    found.update(_in_submodules(classifier, submodules))
    supplied = _supplied(top)
    reasons: dict[str, ExclusionReason] = {
        path: reason
        for path, reason in found.items()
        if reason is not ExclusionReason.SUPPLIED and supplied.get(path) != _stamp(top, path)
    }
    return Leftovers(reasons, [submodule for submodule in submodules if submodule.commits])
