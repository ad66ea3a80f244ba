"""Moving the base branch forward, under a checkout that may hold the person's uncommitted work."""

import os
from pathlib import Path, PurePosixPath

from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace import diffs, uncommitted
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.repository import Repository


def _with_folders(path: str) -> set[str]:
    return {path, *map(str, PurePosixPath(path).parents[:-1])}


def _in_the_way(repository: Repository, checkout: Path, span: Span) -> list[str]:
    changed = set(diffs.paths_changed(repository, span))
    reached = {one for path in changed for one in _with_folders(path)}
    dirty = [path for path in uncommitted.paths(checkout) if path in reached or _with_folders(path) & changed]
    # `git status` leaves out ignored files, and they are the person's too.
    added = diffs.blobs_changed(repository, *span, "A")
    ignored = [path for path in added if os.path.lexists(checkout / path) and not (checkout / path).is_dir()]
    return sorted({*dirty, *ignored})


def refuse_if_in_the_way(repository: Repository, base: str, span: Span) -> None:
    for checkout in repository.checkouts_of(base):
        if files := _in_the_way(repository, checkout, span):
            raise BoardError(
                f"Your uncommitted work is in the way: {diffs.named(files, 20)}. "
                "Commit or move it, then try again.",
                reason="uncommitted_work",
                files=files,
            )


def advance(repository: Repository, base: str, span: Span) -> bool:
    """Only by fast-forward, which leaves all other files and their staging alone. False if it has moved."""
    refuse_if_in_the_way(repository, base, span)
    checkouts = repository.checkouts_of(base)
    if repository.tip_of(base) != span.base:
        return False
    if checkouts:
        flags = ("--ff-only", "--no-overwrite-ignore", "--no-verify-signatures", "--no-squash", "--quiet")
        git(checkouts[0], "merge", *flags, span.work)
    else:
        # Unlike `update-ref`, this refuses a branch that is being rebased.
        with repository.changing_worktrees():
            git(repository.top, "branch", "--force", "--no-track", "--", base, span.work)
    return True
