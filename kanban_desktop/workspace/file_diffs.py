"""Both sides of every changed file, and where they differ. A few git calls read them all."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from kanban_desktop.workspace import diffs, folded_files
from kanban_desktop.workspace.diffs import MAX_FILE_BYTES, FileChange, Hunk, Span
from kanban_desktop.workspace.git import attempt, failure, git
from kanban_desktop.workspace.git_trees import TreeEntry
from kanban_desktop.workspace.repository import Repository

MAX_TOTAL_BYTES = 64 * 1024 * 1024
SUBMODULE_MODE, LINK_MODE = "160000", "120000"


class Unread(Enum):
    """Why a file's lines are not there."""

    BINARY = auto()
    TOO_LARGE = auto()
    OVER_TOTAL = auto()


@dataclass(frozen=True, eq=False)
class FileSide:
    # Empty if this side lacks the file.
    blob: str = ""
    size: int = 0
    data: bytes = b""

    @cached_property
    def lines(self) -> list[str]:
        """As git counts them. Bytes that are not UTF-8 are spelled out, so that a change in them shows."""
        text = self.data.decode("utf-8", "backslashreplace")
        return text.removesuffix("\n").split("\n") if text else []

    @cached_property
    def line_count(self) -> int:
        """Without decoding them."""
        return self.data.count(b"\n") + self.lacks_last_break

    @property
    def lacks_last_break(self) -> bool:
        return bool(self.data) and not self.data.endswith(b"\n")


@dataclass(frozen=True, eq=False)
class FileDiff:
    change: FileChange
    old: FileSide
    new: FileSide
    hunks: Sequence[Hunk] = ()
    unread: Unread | None = None
    is_generated: bool = False

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def version(self) -> str:
        """It differs once the file has changed."""
        return " ".join(self.change.after or ("deleted",))

    @cached_property
    def is_all_crlf(self) -> bool:
        return all(side.data.count(b"\r\n") == side.data.count(b"\n") for side in (self.old, self.new))

    def side(self, is_old: bool) -> FileSide:
        return self.old if is_old else self.new


def _asked(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _sizes(repository: Repository, blobs: Collection[str]) -> dict[str, int]:
    found = git(repository.top, "cat-file", "--batch-check", "--buffer", stdin=_asked(blobs))
    return {words[0]: int(words[2]) for words in map(str.split, found.split("\n")) if len(words) == 3}


def contents(repository: Repository, blobs: Collection[str]) -> dict[str, bytes]:
    """Without those that git does not have."""
    if (done := attempt(repository.top, "cat-file", "--batch", "--buffer", stdin=_asked(blobs))).returncode:
        raise failure("cat-file", done)
    found, output, place = {}, done.stdout, 0
    while place < len(output):
        start = output.index(b"\n", place) + 1
        name, *facts = output[place:start].split()
        place = start
        if len(facts) == 2:
            found[name.decode()] = output[start : start + int(facts[1])]
            place += int(facts[1]) + 1
    return found


def _blobs_of(change: FileChange) -> list[str]:
    return [side.blob for side in (change.before, change.after) if side and side.mode != SUBMODULE_MODE]


def _left_unread(changes: Sequence[FileChange], sizes: dict[str, int]) -> dict[str, Unread]:
    """The smallest files get the room first."""
    unread, room = {}, MAX_TOTAL_BYTES
    sized = [([sizes.get(blob, 0) for blob in _blobs_of(change)], change) for change in changes]
    for own, change in sorted(sized, key=lambda pair: sum(pair[0])):
        if change.binary:
            unread[change.path] = Unread.BINARY
        elif max(own, default=0) > MAX_FILE_BYTES:
            unread[change.path] = Unread.TOO_LARGE
        elif (room := room - sum(own)) < 0:
            unread[change.path] = Unread.OVER_TOTAL
    return unread


def read(repository: Repository, span: Span, changes: Sequence[FileChange]) -> list[FileDiff]:
    # Comparing and reading take git about as long, and neither needs the other.
    with ThreadPoolExecutor(1, "diff") as beside:
        comparing = beside.submit(diffs.hunks_by_blobs, repository, span)
        marked = folded_files.marked_in(repository, span.base, [change.path for change in changes])
        sizes = _sizes(repository, {blob for change in changes for blob in _blobs_of(change)})
        unread = _left_unread(changes, sizes)
        data = contents(
            repository, {blob for one in changes if one.path not in unread for blob in _blobs_of(one)}
        )
        hunks = comparing.result()

    def side_of(entry: TreeEntry | None, path: str) -> FileSide:
        if not entry:
            return FileSide()
        if entry.mode == SUBMODULE_MODE:
            return FileSide(entry.blob, 0, f"Subproject commit {entry.blob}\n".encode())
        own = b"" if path in unread else data.get(entry.blob, b"")
        return FileSide(entry.blob, sizes.get(entry.blob, 0), own)

    def diff_of(change: FileChange) -> FileDiff:
        path = change.path
        old, new = side_of(change.before, path), side_of(change.after, path)
        own: list[Hunk] = []
        if old.data != new.data:
            # Git was asked only about edits. In the rest, one side takes the other's place.
            own = hunks.get((old.blob, new.blob)) or [Hunk(range(old.line_count), range(new.line_count))]
        is_generated = marked.get(path, folded_files.looks_generated(path, new.data or old.data))
        return FileDiff(change, old, new, own, unread.get(path), is_generated)

    return [diff_of(change) for change in changes]
