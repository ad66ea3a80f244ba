"""Which commit a card lands: the one that the app last recorded, whatever its worktree holds by now."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kanban_desktop.delivery import card_worktree
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.model.card import Card, short_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.recorded_work import records_a_commit
from kanban_desktop.model.text import quoted, some
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.workspace import base_merge, branch_snapshots, diffs, worktree_status
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository, ref_name


class WorktreeDrift(NamedTuple):
    """How the card's worktree, or without one its branch, differs from the recorded commit."""

    recorded: str
    # What is there now.
    tree: str
    paths: list[str]
    # What is there is not the card's work: it is another branch's, or the card's was reset.
    has_strayed: bool
    # Of `paths`, those with changes that are not committed.
    edits: list[str]


def recorded_commit(repository: Repository, events: Sequence[Event]) -> str:
    """Empty if the journal names none, or this machine lacks it."""
    last = next(filter(records_a_commit, reversed(events)), None)
    return repository.known_commit(str(last.data["commit"])) if last else ""


def _changed(repository: Repository, before: str, after: str) -> set[str]:
    if repository.tree_of(before) == repository.tree_of(after):
        return set()
    paths = diffs.paths_changed(repository, Span(before, after))
    return {path for path in paths if not repository.is_in_board(path)}


def drift_of(branch: CardBranch, events: Sequence[Event]) -> WorktreeDrift:
    repository, tip = branch.repository, branch.tip()
    if not (recorded := recorded_commit(repository, events) if any(map(records_a_commit, events)) else tip):
        raise BoardError(
            Message(
                "The card's branch {branch} is not on this machine, or lacks its latest work.",
                branch=branch.name,
            )
        )
    head = tip = tip or recorded
    if has_worktree := branch.has_worktree():
        head = worktree_status.head_of(branch.path) or tip
        tree = branch.checkout().tree(branch.fork_at(recorded))
    elif repository.parent_of(branch.snapshots) == tip:
        tree = repository.tree_of(branch.snapshots)
    else:
        tree = repository.tree_of(tip)
    if not (paths := _changed(repository, recorded, tree)):
        return WorktreeDrift(recorded, tree, [], False, [])
    has_strayed = bool(branch.strayed()) if has_worktree else not repository.contains(tip, recorded)
    edits = paths & _changed(repository, head, tree)
    # What came with a merge of the base branch is no change to the work.
    unlike_base = _changed(repository, branch.base_tip(), tree)
    paths &= edits | unlike_base | _changed(repository, branch.fork_at(recorded), recorded)
    return WorktreeDrift(recorded, tree, sorted(paths), has_strayed, [] if has_strayed else sorted(edits))


def how_to_include(card_id: str) -> str:
    return Message(
        "Running the checks takes them in: `kanban checks run {card_id}`.", card_id=short_id(card_id)
    )


def refusal(branch: CardBranch, paths: Sequence[str]) -> BoardError:
    return BoardError(
        Message(
            "Its worktree has edits that were made after the last checks: {paths}. "
            "{how_to_include} To land without them, undo them there, or land it anyway "
            "(--force).\n\nThe worktree is {path}.",
            paths=some(paths),
            how_to_include=how_to_include(branch.card_id),
            path=branch.path,
        ),
        reason="unreviewed_edits",
        files=list(paths),
    )


def _is_claimed_since(events: Sequence[Event]) -> bool:
    """Someone outside the loop went on in the worktree, so the app has no record of where they ended."""
    last = next(
        (one for one in reversed(events) if one.type == EventType.CLAIMED or records_a_commit(one)), None
    )
    return bool(last and last.type == EventType.CLAIMED)


def _record(board: Board, card: Card, branch: CardBranch, words: str) -> None:
    card_worktree.restore_worktree(board, branch)
    card_worktree.commit_work(board, card, CardWorkspace(board.folder, card), words)


def record_claimed_work(board: Board, card_id: str) -> None:
    """When its holder asks for a review, so that later changes do not pass for theirs."""
    with suppress(BoardError), holding(board.folder, card_id, wait_s=5):
        card = board.call(queries.show, card_id).card
        if (branch := CardWorkspace(board.folder, card).branch) and branch.has_worktree():
            _record(board, card, branch, "As it was given for review")
            now = board.call(queries.show, card_id)
            if _is_claimed_since(now.events):
                board.call(delivery.checkpoint, card_id, now.card.changed, {"commit": branch.tip()})


def record_shown(board: Board, card_id: str, tree: str) -> None:
    """A person accepts the changes that the window shows. `tree` is the one that it read."""
    with holding(board.folder, card_id, wait_s=5):
        now = board.call(queries.show, card_id)
        if now.lease or not (branch := CardWorkspace(board.folder, now.card).branch):
            return
        drift = drift_of(branch, now.events)
        if drift.paths and not drift.has_strayed and branch_snapshots.span(branch).work == tree:
            _record(board, now.card, branch, "As it was reviewed")


def to_land(board: Board, card: Card, branch: CardBranch, *, forced: bool) -> WorktreeDrift:
    """The caller holds the card's lock. Raises if there are edits that a person may want landed."""
    repository, events = branch.repository, board.call(queries.show, card.id).events
    drift = drift_of(branch, events)
    if not drift.paths or drift.has_strayed:
        return drift
    # The person was asked to edit the files that have conflict marks, and nothing else can land.
    marked = set(base_merge.unresolved(branch, repository.tree_of(drift.recorded)))
    if marked.issuperset(drift.paths) or _is_claimed_since(events):
        _record(board, card, branch, "As it was accepted")
        return drift_of(branch, board.call(queries.show, card.id).events)
    if marked or not _changed(repository, branch.fork_at(drift.recorded), drift.recorded):
        raise BoardError(
            Message("Its worktree has changes that no check has run on: {paths}. ", paths=some(drift.paths))
            + how_to_include(card.id),
            reason="unreviewed_edits",
        )
    if drift.edits and not forced:
        raise refusal(branch, drift.edits)
    return drift


def keep_what_is_left_out(branch: CardBranch, drift: WorktreeDrift) -> str:
    """Returns the words for it."""
    if not drift.paths:
        return ""
    repository = branch.repository
    branch_snapshots.take(branch)
    ref = f"refs/kanban/left-out/{ref_name(branch.card_id)}"
    kept = repository.commit(drift.tree, [drift.recorded, repository.resolve(ref)], "Left out of the landing")
    repository.set_ref(ref, kept)
    return Message(
        "That is its reviewed commit, {commit}. Later changes in its worktree or on its branch "
        "were left out: {paths}. `git diff {reviewed} {kept}` shows them.",
        commit=drift.recorded[:7],
        paths=some(drift.paths),
        reviewed=drift.recorded[:10],
        kept=kept[:10],
    )


def examine(board: Board, repository: Repository) -> Iterator[Finding]:
    snapshot = board.snapshot()
    for card in snapshot:
        if not (card.lands_on and card.proof) or card.cancelled or card.id in snapshot.leases:
            continue
        branch, title = CardBranch(repository, card.id, card.lands_on), quoted(card.title)
        try:
            drift = drift_of(branch, board.call(queries.show, card.id).events)
        except BoardError:
            # Its work is in another clone.
            continue
        if drift.edits:
            message = Message(
                "{title} has edits in its worktree that no check has run on: {edits}.",
                title=title,
                edits=some(drift.edits),
            )
            yield Finding(
                Severity.WARNING, "unreviewed_edits", message + " " + how_to_include(card.id), card.id
            )
        elif drift.paths:
            message = Message(
                "The worktree or branch of {title} has left its reviewed commit, {commit}, and "
                "differs in {paths}. Accept lands the reviewed commit.",
                title=title,
                commit=drift.recorded[:7],
                paths=some(drift.paths),
            )
            yield Finding(Severity.WARNING, "moved_since_review", message, card.id)
