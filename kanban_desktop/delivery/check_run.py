"""One run of a card's checks, from the lease to what follows on the card."""

import threading
from collections.abc import Callable
from contextlib import suppress

from kanban_desktop.agents.transcript import Transcript, log_name
from kanban_desktop.delivery import checking, receipts
from kanban_desktop.delivery.bench import Bench, holding
from kanban_desktop.delivery.commands import Shift
from kanban_desktop.delivery.receipts import Frozen, Receipt
from kanban_desktop.model import proof, rework
from kanban_desktop.model.card import Card, new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.lease import CHECKS
from kanban_desktop.model.text import counted
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.ops.queries import Detail
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings


def shift_for(
    board: Board, card_id: str, stage: str, settings: Settings, stop: threading.Event | None = None
) -> Shift:
    transcript = Transcript(board.folder.runs / log_name(now_ms(), card_id, stage), board.folder.project)
    return Shift(board.folder, settings, new_id("s"), transcript, stop or threading.Event())


def _what_follows(detail: Detail, receipt: Receipt, settings: Settings, *, by_chat: bool) -> tuple[str, str]:
    if detail.columns.showing(detail.card.column).acts_as == "verify":
        is_proven = proof.state_of(receipt.mark) == "passed"
        return ("accept", f"{receipt.tree} {receipt.inputs}") if is_proven else ("review", "")
    if not receipt.failed or by_chat:
        return "", ""
    tries = rework.returns(detail.events, "check_failed")
    # A command that cannot start is not the agent's to mend.
    if tries < settings.get(declared.FIX_ATTEMPTS) and all(one.started for one in receipt.failed):
        return "fix", ""
    first = receipt.failed[0]
    after = f", after {counted(tries, 'attempt')} to fix it" * bool(tries)
    advice = "Say how the agent should go on, or mend it yourself and run the checks again."
    return "block", f"{receipt.mark}{after}. {first.verdict.removesuffix('.')}. {advice}"


def _record(board: Board, card: Card, receipt: Receipt, then: tuple[str, str]) -> None:
    met = [one.criterion for one in receipt.criteria] if proof.state_of(receipt.mark) == "passed" else []
    result = delivery.Checked(receipt.mark, receipt.account(), receipt.for_journal(), met, card.brief, *then)
    board.call(delivery.checked, card.id, result)


def _held(
    board: Board, card_id: str, revision: int | None, shift: Shift, work: Callable[[Board, Card], Receipt]
) -> Receipt:
    board = board.acting_as(board.actor._replace(session=shift.session))
    # The lock comes first: it is how a later start tells that the lease's holder is alive.
    with holding(board.folder, card_id, wait_s=5):
        card = board.call(delivery.begin_checks, card_id, revision, shift.transcript.path.name).card
        try:
            return work(board, card)
        finally:
            with suppress(BoardError):
                board.call(delivery.let_go, card_id)


def after_stage(board: Board, card_id: str, revision: int, shift: Shift, *, by_chat: bool) -> Receipt:
    """For the loop: on the inputs that were frozen when the agent was given the card."""

    def work(board: Board, card: Card) -> Receipt:
        detail = board.call(queries.show, card.id)
        doubts = rework.meddling(detail.events)
        if detail.columns.showing(card.column).acts_as == "verify" and not rework.has_verdict_pass(
            detail.events
        ):
            doubts.append("No verifier has passed it.")
        frozen = receipts.load(board.folder, card.id, "frozen", Frozen) or receipts.freeze(board.folder, card)
        receipt = checking.check(board, card, frozen, shift, doubts)
        _record(board, card, receipt, _what_follows(detail, receipt, shift.settings, by_chat=by_chat))
        return receipt

    return _held(board.acting_as(Actor("loop", APP)), card_id, revision, shift, work)


def again(board: Board, card_id: str, shift: Shift) -> Receipt:
    """For a person: on the card and the profile as they are now. The card stays where it is."""

    def work(board: Board, card: Card) -> Receipt:
        receipt = checking.check(board, card, receipts.freeze(board.folder, card), shift, ())
        _record(board, card, receipt, ("", ""))
        return receipt

    return _held(board, card_id, None, shift, work)


def is_outdated(board: Board, card: Card) -> str:
    """Why a result that passed no longer holds, for a card that is about to move on."""
    if proof.state_of(card.proof) != "passed":
        return ""
    if not (receipt := receipts.load(board.folder, card.id, CHECKS, Receipt)):
        return "Its receipt is not on this machine."
    try:
        return checking.why_stale(board.folder, card, receipt, Bench(board.folder, card).tree())
    except BoardError as error:
        return str(error)
