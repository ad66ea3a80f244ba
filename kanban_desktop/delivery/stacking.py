"""Putting a card on its prerequisites' work, and taking it off again when they have landed."""

from collections.abc import Sequence
from contextlib import suppress

from kanban_desktop.delivery import upstream_base
from kanban_desktop.model import stacks
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.recorded_work import Layer
from kanban_desktop.model.status_line import waits_for
from kanban_desktop.model.text import quoted, some
from kanban_desktop.model.vocabulary import ActorKind, ProofKind
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files
from kanban_desktop.workspace import stacked_base
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository
from kanban_desktop.workspace.stacked_base import StackedWork


class NotReadyError(ConflictError):
    """A prerequisite has no work that could be built on just now."""


def _work_of(branch: CardBranch, card: Summary) -> StackedWork:
    title, repository = quoted(card.title), branch.repository
    if card.lands_on != branch.base:
        raise BoardError(
            Message(
                "It needs {title}, which lands on {other} and not on {base}.",
                title=title,
                other=card.lands_on,
                base=branch.base,
            )
        )
    if not (commit := repository.known_commit(card.commit)):
        raise BoardError(Message("It needs {title}, whose work is not on this machine.", title=title))
    return StackedWork(
        card.title, Span(CardBranch(repository, card.id, card.lands_on).fork_at(commit), commit)
    )


def wanted_under(board: Board, card_id: str) -> list[Summary]:
    """The cards whose work belongs under this one's, in order. Raises NotReadyError."""
    card = board.call(queries.show, card_id).summary
    if not card.depends_on or not (under := stacks.below(snapshot := board.snapshot(), card)):
        return []
    if not card.stacked_on and not files.load(board.folder.settings).get(declared.STACK):
        return []
    if obstacles := stacks.obstacles(snapshot, card):
        raise NotReadyError(waits_for(obstacles))
    return under


def put_under(board: Board, branch: CardBranch, under: Sequence[Summary]) -> None:
    """From now on, merging the base in brings their work. The caller holds the card's lock."""
    works = [_work_of(branch, one) for one in under]
    stacked_base.build(branch, works, upstream_base.wanted_under(board, branch))


def record(board: Board, card_id: str, under: Sequence[Summary]) -> None:
    """Until this is done, the card counts as out of date."""
    layers = [Layer(one.id, one.commit).as_text() for one in under]
    if layers != list(board.call(queries.show, card_id).summary.stacked_on):
        text = (
            Message("On the work of {titles}.", titles=some([quoted(one.title) for one in under]))
            if under
            else Message("On its base branch alone.")
        )
        board.acting_as(Actor(ActorKind.LOOP, APP)).call(delivery.stacked, card_id, layers, text)


def restack(board: Board, branch: CardBranch) -> None:
    """For an implementation, which starts with this again if it is cut off."""
    put_under(board, branch, under := wanted_under(board, branch.card_id))
    record(board, branch.card_id, under)


def after_landing(board: Board, repository: Repository) -> None:
    """A card whose prerequisites have all landed is compared with its base branch again."""
    snapshot = board.snapshot()
    for card in snapshot:
        if card.stacked_on and card.id not in snapshot.leases and not stacks.below(snapshot, card):
            with suppress(BoardError):
                branch = CardBranch(repository, card.id, card.lands_on)
                repository.set_ref(branch.stack, upstream_base.wanted_under(board, branch))


def after_revert(board: Board, repository: Repository, reverted_id: str) -> None:
    """That card's work is off the base branch, and still under the cards that were built on it."""
    snapshot, app = board.snapshot(), board.acting_as(Actor(ActorKind.LOOP, APP))
    for card in snapshot:
        if not card.lands_on or card.id in snapshot.leases or not (under := stacks.below(snapshot, card)):
            continue
        with suppress(BoardError):
            branch = CardBranch(repository, card.id, card.lands_on)
            if card.stacked_on and not repository.resolve(branch.stack):
                repository.set_ref(branch.stack, branch.fork())
            reverted = next((one for one in under if one.id == reverted_id), None)
            if reverted and not card.stacked_on and card.proof_kind is ProofKind.PASSED:
                why = Message(
                    "It builds on {title}, whose landing was reverted.", title=quoted(reverted.title)
                )
                app.call(delivery.doubted, card.id, card.revision, why)
