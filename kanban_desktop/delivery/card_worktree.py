"""Getting a card's worktree ready for an agent, and committing what the agent leaves there."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.delivery import (
    branch_sync,
    branching,
    content_notices,
    landed_worktrees,
    pull_request_commits,
    stacking,
    worktree_setup,
)
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.model import changed_files, stacks
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import first_line, some
from kanban_desktop.model.vocabulary import ActorKind, Stage
from kanban_desktop.ops import delivery, loop_stages, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace import base_merge, branch_commits, branch_snapshots, diffs, shared_look
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository


class PreparedCard(NamedTuple):
    card: Card
    workspace: CardWorkspace
    # The files in which the base branch and the card's work are in conflict.
    conflicts: list[str]


class BaseMergeNotes(NamedTuple):
    conflicts: list[str]
    # About work that had to give way.
    warning: str


def restore_worktree(board: Board, branch: CardBranch, *, is_new: bool = False) -> None:
    """Make it if it is not there, and put it back on the card's branch if it has left that."""
    content_notices.return_to_branch(board, branch)
    if not branch.has_worktree():
        branch.fork()
        landed_worktrees.free_one(board, branch.repository)
        branch_commits.repair(branch)
        if not is_new:
            text = Message(
                "Its folder was gone. It was made again from {branch} and the last snapshot.",
                branch=branch.name,
            )
            board.acting_as(Actor(ActorKind.LOOP, APP)).call(
                loop_stages.remark, branch.card_id, EventType.REPAIRED, Message("Worktree repaired"), text
            )


def set_up(branch: CardBranch, context: JobContext) -> None:
    """If the card has changes, they may be why that fails, and its agent must be able to mend them."""
    try:
        worktree_setup.ensure(branch.repository, branch.path, context, branch.checkout())
    except worktree_setup.SetupError as error:
        if not diffs.paths_changed(branch.repository, branch_snapshots.span(branch)):
            raise
        context.error(first_line(str(error)))


def prepare(board: Board, card: Card, stage: str, context: JobContext, *, isolated: bool) -> PreparedCard:
    """A card that has a branch keeps it, whatever the settings say by now."""
    with holding(board.folder, card.id):
        workspace, builds = CardWorkspace(board.folder, card), stage == Stage.IMPLEMENTATION
        branch_sync.bring(board, card, workspace.branch)
        is_new = not workspace.branch.is_open() if workspace.branch else isolated
        if builds and is_new and workspace.repository:
            workspace = CardWorkspace(
                board.folder, card := branching.branch_off(board, card, workspace.repository)
            )
        if not (branch := workspace.branch):
            if builds:
                workspace.note_in_place(starting=True)
            return PreparedCard(card, workspace, [])
        if not builds:
            workspace.take_look_over()
        restore_worktree(board, branch, is_new=is_new)
        if builds and not is_new:
            stacking.restack(board, branch)
        conflicts = catch_up(board, branch).conflicts if builds else []
        set_up(branch, context)
        return PreparedCard(card, workspace, conflicts)


def catch_up(board: Board, branch: CardBranch) -> BaseMergeNotes:
    content_notices.return_to_branch(board, branch)
    app, caught = board.acting_as(Actor(ActorKind.LOOP, APP)), base_merge.catch_up(branch)
    if caught.marked:
        text = Message("In conflict with {base}: {marked}.", base=branch.base, marked=some(caught.marked))
        app.call(
            loop_stages.remark, branch.card_id, EventType.CAUGHT_UP, Message("Conflicts to resolve"), text
        )
    if warning := caught.overruled and (
        Message(
            "Both sides changed {overruled}, in a way that git cannot mark. The side of {base} was "
            "taken. The card's is in commit {commit}.",
            overruled=some(caught.overruled, 100),
            base=branch.base,
            commit=caught.before[:7],
        )
    ):
        app.call(loop_stages.remark, branch.card_id, EventType.OVERRULED, Message("Not merged"), warning)
    pull_request_commits.take_in(board, branch)
    return BaseMergeNotes(base_merge.unresolved(branch, branch.tip()), warning or "")


@lru_cache(maxsize=1024)
def _changed_at(project: Path, card_id: str, base: str, tip: str) -> frozenset[str]:
    """Kept, since each commit on any card asks it of every open one."""
    if not (repository := Repository.of(project)):
        return frozenset()
    return frozenset(diffs.paths_changed(repository, Span(CardBranch(repository, card_id, base).fork(), tip)))


def overlaps(board: Board, branch: CardBranch, paths: set[str]) -> dict[str, list[str]]:
    """Other open cards' titles -> the files that they change too."""
    found, repository, snapshot = {}, branch.repository, board.snapshot()
    card = snapshot.card(branch.card_id)
    for other in snapshot:
        is_open = other.lands_on and other.changed and other.id != branch.card_id and not other.cancelled
        if is_open and not (card and stacks.are_of_one_stack(card, other)):
            tip = CardBranch(repository, other.id, other.lands_on).tip()
            try:
                shared = paths & _changed_at(repository.project, other.id, other.lands_on, tip)
            except BoardError:
                # Its branch is on another machine.
                continue
            if shared:
                found[other.title] = sorted(shared)
    return found


def _warn_of_overlaps(board: Board, branch: CardBranch, paths: set[str]) -> None:
    if shared := overlaps(board, branch, paths):
        text = joined("\n", (f"“{title}”: " + some(files) for title, files in shared.items()))
        if all(event.data.get("text") != text for event in board.call(queries.show, branch.card_id).events):
            board.acting_as(Actor(ActorKind.LOOP, APP)).call(
                loop_stages.remark, branch.card_id, EventType.OVERLAP, Message("Same files"), text
            )


@shared_look.block()
def commit_work(board: Board, card: Card, workspace: CardWorkspace, words: str) -> None:
    """Commit the work, and note the commit in the timeline. The caller holds the card's lock."""
    if not (branch := workspace.branch):
        workspace.note_in_place(starting=False)
        if workspace.repository and (span := workspace.span()):
            changes = diffs.changes(workspace.repository, span)
            paths = changed_files.for_journal(one.path for one in changes)
            board.call(delivery.checkpoint, card.id, diffs.tally(changes), paths)
        return
    content_notices.return_to_branch(board, branch)
    commit, dropped = branch_commits.commit_all(branch, f"{card.title}\n\n{words}")
    content_notices.report(board, branch)
    changes = diffs.changes(branch.repository, Span(branch.fork(), commit))
    card, events = (now := board.call(queries.show, card.id)).card, now.events
    last = next((one.data["commit"] for one in reversed(events) if "commit" in one.data), "")
    if dropped or (commit != last and (changes or card.changed)):
        text = diffs.tally(changes)
        if dropped:
            text = joined(
                "\n", [text, Message("Left out, as part of the board: {dropped}.", dropped=some(dropped))]
            )
        edited = any(path.endswith(board.folder.profile.name) for path in dropped)
        data: dict[str, object] = {"commit": commit, "text": text}
        data |= {"edited_profile": True} if edited else {}
        data |= changed_files.for_journal(one.path for one in changes)
        data |= {"fork": branch.fork()} if board.machine else {}
        branch_sync.send(
            board, board.call(delivery.checkpoint, card.id, diffs.tally(changes), data).card, branch
        )
        _warn_of_overlaps(board, branch, {one.path for one in changes})
