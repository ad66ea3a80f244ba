"""Taking the green mark off a card in review whose checks' result no longer holds."""

from collections.abc import Collection
from contextlib import suppress

from kanban_desktop.delivery import check_job
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.model.card import Card, Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.model.vocabulary import ActorKind, ProofKind, Role
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace import base_merge


def conflict_of(workspace: CardWorkspace) -> str:
    conflicts = base_merge.conflicts_with_base(workspace.branch) if workspace.branch else []
    return (
        Message(
            "It conflicts with {base} in {conflicts}.", base=workspace.branch.base, conflicts=some(conflicts)
        )
        if workspace.branch and conflicts
        else ""
    )


def _is_green(card: Summary) -> bool:
    return card.proof_kind is ProofKind.PASSED


def _why_not(board: Board, card: Card, *, only_conflicts: bool) -> str:
    conflict = conflict_of(CardWorkspace(board.folder, card))
    # Its receipt may be in another clone.
    if conflict or only_conflicts or not check_job.has_receipt(board, card):
        return conflict
    return check_job.is_outdated(board, card)


def refresh(board: Board, cards: Collection[str] = (), *, only_conflicts: bool = False) -> None:
    """Blocks. Of these cards, or of all."""
    snapshot, app = board.snapshot(), board.acting_as(Actor(ActorKind.LOOP, APP))
    columns = [column for column in snapshot.columns if column.acts_as not in (Role.BACKLOG, Role.DONE)]
    green = [
        card.id
        for column in columns
        for card in snapshot.lane(column)
        if _is_green(card) and not card.for_ai and card.machine in ("", board.machine)
    ]
    for card_id in cards or green:
        # A card that is held, or whose branch is elsewhere, is left as it is.
        with suppress(BoardError):
            now = board.call(queries.show, card_id)
            if (
                _is_green(now.summary)
                and not now.lease
                and (why := _why_not(board, now.card, only_conflicts=only_conflicts))
            ):
                app.call(delivery.doubted, card_id, now.summary.revision, why)
