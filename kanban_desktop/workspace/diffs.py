"""What differs between two commits or trees."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted
from kanban_desktop.workspace import git_files, git_objects
from kanban_desktop.workspace.git import attempt, entries, failure, git, literal
from kanban_desktop.workspace.git_trees import TreeEntry
from kanban_desktop.workspace.repository import Repository

MAX_FILE_BYTES = 1024 * 1024
MAX_LINES = 20_000
_LINE_LENGTH = 2000
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_HUNK_SIZES = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
# Plumbing, which no setting of the person's or attribute of the project can make run a program.
# A submodule's `ignore = all` would hide a change that lands all the same.
_DIFF = ("diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


class Span(NamedTuple):
    """From the code that a card started with to its work."""

    base: str
    work: str


class ChangeStatus(StrEnum):
    """Git's letters."""

    ADDED = "A"
    MODIFIED = "M"
    DELETED = "D"
    RENAMED = "R"
    TYPE_CHANGED = "T"


class FileChange(NamedTuple):
    status: ChangeStatus
    path: str
    old_path: str
    added: int
    removed: int
    binary: bool
    # None on a side that lacks the file.
    before: TreeEntry | None = None
    after: TreeEntry | None = None


class DiffLineKind(StrEnum):
    ADDED = "+"
    REMOVED = "-"
    CONTEXT = " "
    HUNK_HEADING = "@"
    # The app's own words, such as that the file is binary.
    REMARK = "!"

    @property
    def is_code(self) -> bool:
        return self not in (DiffLineKind.HUNK_HEADING, DiffLineKind.REMARK)


class DiffLine(NamedTuple):
    kind: DiffLineKind
    text: str
    old: int = 0
    new: int = 0


class Hunk(NamedTuple):
    """Indexes of lines, from 0. An empty range still says where."""

    old: range
    new: range
    # The line that git takes for the start of its function.
    heading: str = ""


def tally(changes: Sequence[FileChange]) -> str:
    added, removed = sum(change.added for change in changes), sum(change.removed for change in changes)
    return f"+{added:,} −{removed:,}" if changes else ""


def _entry(mode: str, blob: str) -> TreeEntry | None:
    return TreeEntry(mode, blob) if int(mode) else None


def _differences(repository: Repository, span: Span) -> list[tuple[str, list[str]]]:
    """Each path, with its two modes, its two blobs and its status."""
    parts = entries(git_objects.ask(repository.top, *_DIFF, "-z", *span, about=span))
    return [(path, facts[1:].split()) for facts, path in zip(parts[::2], parts[1::2], strict=True)]


def paths_changed(repository: Repository, span: Span) -> list[str]:
    return [path for path, _ in _differences(repository, span)]


def blobs_changed(repository: Repository, before: str, after: str, statuses: str) -> dict[str, str]:
    found = _differences(repository, Span(before, after))
    return {path: blob for path, (*_, blob, status) in found if status in statuses}


def entries_changed(
    repository: Repository, span: Span
) -> dict[str, tuple[TreeEntry | None, TreeEntry | None]]:
    """Each path -> what it was and what it is."""
    return {
        path: (_entry(old_mode, old_blob), _entry(mode, blob))
        for path, (old_mode, mode, old_blob, blob, _) in _differences(repository, span)
    }


def changes(repository: Repository, span: Span) -> list[FileChange]:
    command, top = (*_DIFF, "-z", "-M", "--raw", "--numstat", *span), repository.top
    parts = iter(entries(git(top, *command, env=git_files.without_index(top))))
    files: list[tuple[ChangeStatus, str, str]] = []
    sides: list[tuple[TreeEntry | None, TreeEntry | None]] = []
    counts: list[list[str]] = []
    for part in parts:
        if part.startswith(":"):
            old_mode, mode, old_blob, blob, letters = part[1:].split()
            status, old = ChangeStatus(letters[0]), next(parts)
            sides.append((_entry(old_mode, old_blob), _entry(mode, blob)))
            files.append((status, next(parts) if status is ChangeStatus.RENAMED else old, old))
        else:
            *numbers, path = part.split("\t", 2)
            counts.append(numbers)
            if not path:
                # A rename's two paths follow.
                next(parts), next(parts)
    return [
        FileChange(*file, *((0, 0, True) if added == "-" else (int(added), int(removed), False)), *both)
        for file, (added, removed), both in zip(files, counts, sides, strict=True)
    ]


def _indexes(first: bytes, count: bytes) -> range:
    # Of no lines, git names the one before.
    start = int(first) if count == b"0" else int(first) - 1
    return range(start, start + int(count or 1))


def _hunks_in(patch: bytes) -> list[Hunk]:
    return [
        Hunk(_indexes(*found[:2]), _indexes(*found[2:4]), found[4].decode("utf-8", "replace").strip())
        for found in _HUNK_SIZES.findall(patch)
    ]


def _bare_patch(repository: Repository, *arguments: str) -> bytes:
    """With no context, which the variable would add whatever the arguments say."""
    env = {"GIT_DIFF_OPTS": "-u0", **git_files.without_index(repository.top)}
    if (done := attempt(repository.top, *arguments, env=env)).returncode:
        raise failure("diff", done)
    return done.stdout


def hunks(repository: Repository, span: Span, path: str) -> list[Hunk]:
    return _hunks_in(_bare_patch(repository, *_DIFF, "-U0", *span, "--", literal(path)))


def hunks_by_blobs(repository: Repository, span: Span) -> dict[tuple[str, str], list[Hunk]]:
    """Of every edited file, in one call. Keyed by the two blobs, so that no quoted path has to be read."""
    # Git takes a larger file for binary, and spends no time on it.
    limit = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")
    patch = _bare_patch(repository, *limit, *_DIFF, "-M", "-U0", "--full-index", "--diff-filter=MR", *span)
    return {
        (blobs[1].decode(), blobs[2].decode()): found
        for part in patch.split(b"\ndiff --git ")
        if (blobs := _BLOBS.search(part)) and (found := _hunks_in(part))
    }


def hunks_between(repository: Repository, old_blob: str, new_blob: str) -> list[Hunk]:
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--inter-hunk-context=0", "-U0")
    return _hunks_in(_bare_patch(repository, "diff", *options, "--end-of-options", old_blob, new_blob, "--"))


def line_after(number: int, edits: Sequence[Hunk]) -> tuple[int, bool]:
    """Where a line is after the edits, and whether they changed it. Then it is what took its place."""
    shift = 0
    for hunk in edits:
        if number <= hunk.old.start:
            break
        if number <= hunk.old.stop:
            is_last = number == hunk.old.stop
            return hunk.new.stop if is_last else min(number + shift, hunk.new.stop), True
        shift = hunk.new.stop - hunk.old.stop
    return number + shift, False


def _size(repository: Repository, entry: TreeEntry | None) -> int:
    """0 for a submodule, whose commit is in another repository."""
    return int(attempt(repository.top, "cat-file", "-s", entry.blob).stdout or 0) if entry else 0


def _parsed(patch: str) -> Iterator[DiffLine]:
    old = new = -1
    for line in patch.split("\n"):
        sign, text = line[:1], line[1:].removesuffix("\r")
        if len(text) > _LINE_LENGTH:
            text = text[:_LINE_LENGTH] + "…"
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            yield DiffLine(DiffLineKind.HUNK_HEADING, f"@{text}")
        elif line.startswith("diff "):
            old = -1
        elif old < 0:
            continue
        elif sign == DiffLineKind.ADDED:
            yield DiffLine(DiffLineKind.ADDED, text, new=new)
            new += 1
        elif sign == DiffLineKind.REMOVED:
            yield DiffLine(DiffLineKind.REMOVED, text, old=old)
            old += 1
        elif sign == DiffLineKind.CONTEXT:
            yield DiffLine(DiffLineKind.CONTEXT, text, old, new)
            old, new = old + 1, new + 1


def lines(repository: Repository, span: Span, change: FileChange, context: int = 3) -> list[DiffLine]:
    sizes = _size(repository, change.before), _size(repository, change.after)
    size_change = f"{sizes[0]:,} → " + counted(sizes[1], "byte", "bytes")
    if change.binary:
        return [DiffLine(DiffLineKind.REMARK, Message("A binary file: {sizes}.", sizes=size_change))]
    if max(sizes) > MAX_FILE_BYTES:
        return [
            DiffLine(
                DiffLineKind.REMARK, Message("Over the limit of 1 MB for a diff: {sizes}.", sizes=size_change)
            )
        ]
    paths = literal(change.old_path), literal(change.path)
    command, top = (*_DIFF, "-M", f"-U{context}", *span, "--", *paths), repository.top
    if (done := attempt(top, *command, env=git_files.without_index(top))).returncode:
        raise failure("diff-tree", done)
    found = list(_parsed(done.stdout.decode("utf-8", "replace")))
    if len(found) > MAX_LINES:
        return [
            *found[:MAX_LINES],
            DiffLine(
                DiffLineKind.REMARK,
                Message("Only the first {count} lines are shown.", count=f"{MAX_LINES:,}"),
            ),
        ]
    return found or [
        DiffLine(
            DiffLineKind.REMARK,
            Message("No line differs: the file is empty, or only its name or mode changed."),
        )
    ]
