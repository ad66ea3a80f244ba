"""Questions first: an agent reads each queued card, and raises now what would have stopped it at night."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel

from kanban_desktop.loop import budget, planner
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.loop.planner import RunScope, StepAction
from kanban_desktop.loop.reports import Texts
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import Stage
from kanban_desktop.ops import early_questions, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared

_BEFORE_THE_WORK = (
    Stage.DEFINITION,
    Stage.TRIAGE,
    StepAction.PROMOTE,
    StepAction.START,
    Stage.IMPLEMENTATION,
)
# An agent that is signed out, or has no allowance left, would fail on every card.
_FAILURES_IN_A_ROW = 3


class QuestionsReport(BaseModel):
    questions: Texts


class UnreadCard(NamedTuple):
    id: str
    title: str
    reason: str


@dataclass
class PassResult:
    read: list[str] = field(default_factory=list)
    failed: list[UnreadCard] = field(default_factory=list)
    # The cards that it did not come to, and why.
    left: list[str] = field(default_factory=list)
    cut_short: str = ""
    was_stopped: bool = False


def queued(board: Snapshot) -> list[Summary]:
    """In the run's order. One that waits for another card, or for room, may still get its turn tonight."""
    cards = (step.card for step in planner.plan(board, RunScope()) if step.action in _BEFORE_THE_WORK)
    return [
        card
        for card in cards
        if board.is_editable(card)
        and not (card.blocked or card.held_elsewhere)
        and card.id not in board.leases
        and board.is_on_offer(card)
    ]


def to_read(board: Board, *, again: bool = False) -> list[Summary]:
    """Blocks. Without `again`, a card that was read as it is now is left out."""
    cards = {card.id: card for card in queued(board.snapshot())}
    return [cards[one] for one in (cards if again else board.call(early_questions.unread, list(cards)))]


async def _read(reader: CardReader, card_id: str, stop: asyncio.Event) -> bool:
    """False if it was stopped."""
    detail = await asyncio.to_thread(reader.board.call, queries.show, card_id)
    if detail.lease or detail.card.blocked or detail.card.on_hold:
        raise ConflictError(Message("It is no longer queued."))
    most = early_questions.MOST_QUESTIONS
    if not (report := await reader.read("questions", detail, QuestionsReport, stop, most=most)):
        return False
    digest = early_questions.digest_of(detail.card)
    await asyncio.to_thread(reader.board.call, early_questions.raised, card_id, digest, report.questions)
    return True


def _reason_to_end(reader: CardReader, taken: int, failures: int) -> str:
    if reader.is_over_budget:
        return budget.cap_reached(reader.max_cost)
    if failures >= _FAILURES_IN_A_ROW:
        return Message("The agent failed on {count} cards in a row.", count=failures)
    if 0 < (most := reader.settings.get(declared.MAX_DISPATCHES)) <= taken:
        return Message("A pass reads at most {count} cards, as a run has that many dispatches.", count=most)
    return ""


async def run(
    reader: CardReader,
    cards: Sequence[Summary],
    stop: asyncio.Event,
    begins: Callable[[int, Summary], object],
) -> PassResult:
    """`begins` gets each card, with its number from 1. Each is recorded at once, so a stop loses only one."""
    result, failures = PassResult(), 0
    for place, card in enumerate(cards):
        if not (reason := _reason_to_end(reader, place, failures)):
            begins(place + 1, card)
            try:
                if not stop.is_set() and await _read(reader, card.id, stop):
                    result.read.append(card.id)
                    failures = 0
                else:
                    reason, result.was_stopped = Message("It was stopped."), True
            except BoardError as error:
                result.failed.append(UnreadCard(card.id, card.title, str(error)))
                if not isinstance(error, ConflictError | MissingCardError):
                    failures += 1
        if reason:
            result.left, result.cut_short = [one.id for one in cards[place:]], reason
            break
    return result
