"""A sparse checkout's worktrees have its files and those that cards worked on. Its own set never changes."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.store import disk
from kanban_desktop.workspace import content_filters, diffs, git_files
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.excluded_files import folders_above
from kanban_desktop.workspace.git import attempt
from kanban_desktop.workspace.repository import Repository

_REMEMBERED = "kanban-sparse.json"


def _is_on(top: Path, setting: str) -> bool:
    return attempt(top, "config", "--type=bool", setting).stdout.strip() == b"true"


def _remembered(repository: Repository) -> set[str]:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        return set(json.loads(disk.read_text(repository.common / _REMEMBERED)))
    return set()


def is_used(repository: Repository) -> bool:
    return git_files.sparse_patterns(repository.top).exists()


def remember(repository: Repository, span: Span) -> None:
    """For all cards, since the next may build on a folder that this one adds."""
    paths = set(diffs.paths_changed(repository, span))
    with repository.changing_worktrees():
        if not paths <= (known := _remembered(repository)):
            disk.replace_text(repository.common / _REMEMBERED, json.dumps(sorted(known | paths)))


def _escaped(path: str) -> str:
    return re.sub(r"([\\*?\[])", r"\\\1", path)


def _cone_patterns(lines: set[str], paths: Iterable[str]) -> Iterator[str]:
    """Each file's folder, without the folders in it."""
    for path in paths:
        for folder in map(_escaped, folders_above(path)):
            pair = f"/{folder}/", f"!/{folder}/*/"
            if pair[0] not in lines:
                lines.update(pair)
                yield from pair
            elif pair[1] not in lines:
                break


def widen(repository: Repository, worktree: Path) -> bool:
    """Only the patterns. Returns whether they changed."""
    file = git_files.sparse_patterns(worktree)
    if not file.exists() or not _is_on(worktree, "core.sparseCheckout"):
        return False
    lines = disk.read_text(file).splitlines()
    paths, known = sorted(path for path in _remembered(repository) if "\n" not in path), set(lines)
    if _is_on(worktree, "core.sparseCheckoutCone"):
        more = list(_cone_patterns(known, paths))
    else:
        more = [line for path in paths if (line := f"/{_escaped(path)}") not in known]
    if more:
        disk.replace_text(file, "\n".join([*lines, *more, ""]))
    return bool(more)


def fill(repository: Repository, worktree: Path) -> None:
    if widen(repository, worktree):
        content_filters.run(worktree, "sparse-checkout", "reapply")
