"""Operations that add words to a card: notes, answers and handoffs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from kanban_desktop.model import activity, work_state
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, one_line, quoted
from kanban_desktop.model.work_state import Block
from kanban_desktop.ops import lease_rules, placement
from kanban_desktop.ops.cards import OfCard
from kanban_desktop.ops.declarations import Help, Id, writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def _words(text: str, what: str) -> str:
    if not (words := block(text)):
        raise UsageError(Message("{what} needs some text.", what=what))
    return words


@writes("task.note", "task note")
def note(tx: "Transaction", card: Id, text: Annotated[str, Help("the note")]) -> Card:
    """Add a note to a card's Activity."""
    found, text = tx.card(card), _words(text, Message("A note"))
    lease = tx.lease(found.id)
    by_holder = lease is not None and (lease.by_chat or lease.is_of(tx.actor))
    entry = activity.entry(
        tx.now, Message("Note from {who}", who=who(tx.actor)), text, keep_markers=by_holder
    )
    return tx.record(EventType.NOTE, found, entry=entry, data={"text": text})


@writes("task.answer", "task answer")
def answer(tx: "Transaction", card: Id, text: Annotated[str, Help("the answer")]) -> Card:
    """Answer a blocked card's questions, which makes it runnable again."""
    found, text = tx.card(card), _words(text, Message("An answer"))
    if not (current := Block.of(found)):
        raise BoardError(Message("{title} is not waiting for an answer.", title=quoted(found.title)))
    questions = current.asked
    asked = "".join(f"> {question}\n" for question in questions)
    entry = activity.entry(tx.now, Message("Answer from {who}", who=who(tx.actor)), f"{asked}\n{text}")
    data = {"text": text, "questions": list(questions)}
    return tx.record(EventType.ANSWERED, work_state.with_block(found, None), entry=entry, data=data)


def record_handoff(tx: "Transaction", card: Card, handoff: Handoff, **data: str) -> Card:
    entry = activity.entry(tx.now, Message("Handoff from {who}", who=who(tx.actor)), handoff.as_text())
    return tx.record(EventType.HANDOFF, card, entry=entry, data={"handoff": handoff._asdict(), **data})


@writes("handoff.create", "handoff")
def hand_off(
    tx: "Transaction",
    card: OfCard,
    summary: Annotated[str, Help("what is done", ("--summary",))],
    next_step: Annotated[str, Help("what comes next", ("--next",))] = "",
    blockers: Annotated[Sequence[str], Help("what is in the way", ("--blockers",), commas=True)] = (),
    open_questions: Annotated[Sequence[str], Help("a question that is still open", ("--open",))] = (),
) -> Card:
    """Say where the work stands, for whoever takes the card next. This ends your claim on it."""
    found = tx.card(card)
    lists = ([line for line in map(one_line, texts) if line] for texts in (blockers, open_questions))
    handoff = Handoff(_words(summary, Message("A handoff")), block(next_step), next(lists), next(lists))
    lease_rules.override(tx, found)
    if isinstance(lease := tx.lease(found.id), Claim) and lease.is_of(tx.actor):
        tx.set_lease(found.id, None)
        found = placement.in_ready(tx, found)
    return record_handoff(tx, found, handoff)
