"""Removes a card's worktree, once all that is worth keeping is elsewhere.

The caller holds the card's lock.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace import branch_snapshots, left_out_files, shared_look, worktrees
from kanban_desktop.workspace.branch_snapshots import SetAside
from kanban_desktop.workspace.card_branch import CardBranch


class KeptFiles(NamedTuple):
    """Where that which is no part of the work went, before its worktree was removed."""

    aside: SetAside | None = None
    # A place, in words -> the paths that it has.
    places: tuple[tuple[str, list[str]], ...] = ()


def _move_out(branch: CardBranch, paths: list[str]) -> Path:
    folder = branch_snapshots.rescue_folder(branch) / new_id("files")
    with disk.saving(Message("the files that git does not keep")):
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(branch.path / path, folder / path)
    shared_look.forget()
    return folder


@shared_look.block()
def keep_all(branch: CardBranch) -> KeptFiles:
    """Before the worktree is removed. Secrets and what is too big for git are moved out of it."""
    if not (branch.has_worktree() and branch.tip()):
        return KeptFiles()
    aside = branch_snapshots.return_to_branch(branch)
    places = branch_snapshots.keep_leftovers(branch, left := left_out_files.in_worktree(branch.checkout()))
    rest = sorted(set(left.worth_keeping).difference(left.for_snapshot))
    if rest := [path for path in rest if (branch.path / path).exists()]:
        places.append((str(_move_out(branch, rest)), rest))
    return KeptFiles(aside, tuple(places))


def remove(branch: CardBranch) -> None:
    """`keep_all` comes first."""
    worktrees.remove_at_once(branch.repository, branch.path)
    if branch.has_worktree():
        raise BoardError(Message("{path} could not be removed. Is it locked, or in use?", path=branch.path))
    if branch.tip() and not branch.is_open() and not branch.repository.checkouts_of(branch.name):
        branch_snapshots.save(branch, branch_snapshots.last_saved_tree(branch))
        branch.repository.set_ref(branch.ref, "")
