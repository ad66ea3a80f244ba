"""The loop's operations: taking a card for a stage, and writing down how that ended."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kanban_desktop.model import activity, criteria
from kanban_desktop.model.card import HUMAN, Assignee, Card
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.lease import LEASE_MS, Handoff, Lease
from kanban_desktop.model.text import block, quoted, shortened
from kanban_desktop.ops import rules
from kanban_desktop.ops.notes import record_handoff
from kanban_desktop.ops.table import writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

# Marks live in the card's header, which is small. Activity has the whole text.
_MARK_LENGTH = 1000
REVIEW_QUESTION = "Is this definition right? Answer, or edit the card, to let the loop go on."


def _as_planned(tx: "Transaction", card_id: str, revision: int) -> Card:
    """The planner worked from a snapshot. Its step stands only if the card is still as it was."""
    card = tx.card(card_id)
    if lease := tx.lease(card.id):
        raise ConflictError(f"{quoted(card.title)} is held by {lease.holder}.")
    if tx.store.named(card.id).summary.revision != revision:
        raise ConflictError(f"{quoted(card.title)} keeps changing.")
    return card


def _say(tx: "Transaction", kind: str, card: Card, heading: str, text: str = "", **data: Any) -> Card:
    data = {name: value for name, value in {"text": block(text), **data}.items() if value}
    return tx.record(kind, card, entry=activity.entry(tx.now, heading, text), data=data)


@writes("loop.advance")
def advance(tx: "Transaction", card: str, revision: int, column: str, to_person: bool = False) -> Card:
    """Move a card on if the column has room, and perhaps hand it to a person."""
    found, target = _as_planned(tx, card, revision), tx.columns.named(column)
    if tx.columns.find(found.column) != target:
        rules.check_entry(tx, found, target)
        if not rules.has_room(tx, target):
            raise ConflictError(f"{target.title} is full.")
        found = rules.at_end_of(tx, found, target)
    if not to_person:
        return tx.record("moved", found)
    found = replace(found, assignee=HUMAN, finished=False, stopped="")
    return _say(tx, "moved", found, "Ready for review", "A person checks the work and moves it to Done.")


@writes("loop.claim")
def claim(tx: "Transaction", card: str, revision: int, stage: str, log: str, remark: str = "") -> Card:
    """Take the lease on a card for one stage."""
    found = replace(_as_planned(tx, card, revision), stopped="")
    column, actor = tx.columns.showing(found.column).id, tx.actor
    tx.set_lease(
        found.id, Lease(found.id, actor.session, actor.name, stage, column, tx.now, tx.now + LEASE_MS, log)
    )
    return _say(tx, "started", found, f"{actor.name} started {stage}", remark, stage=stage, log=log)


def _own_lease(tx: "Transaction", card_id: str) -> Lease:
    lease = tx.lease(card_id)
    if not lease or lease.session != tx.actor.session:
        raise ConflictError("Its lease was taken away.", reason="not_lease_holder")
    return lease


@writes("loop.renew")
def renew(tx: "Transaction", card: str) -> None:
    """Extend one's lease."""
    tx.set_lease(card, replace(_own_lease(tx, card), expires_at=tx.now + LEASE_MS))


def _release(tx: "Transaction", card_id: str) -> Card:
    """The card, for writing a result on. A result that comes too late is refused."""
    lease, card = _own_lease(tx, card_id), tx.card(card_id)
    assignee = card.assignee and card.assignee.kind
    if reason := lease.void_because(tx.columns.showing(card.column), assignee == "ai"):
        raise ConflictError(reason)
    tx.set_lease(card.id, None)
    return card


@writes("loop.defined")
def defined(
    tx: "Transaction", card: str, description: str, checks: Sequence[str], to_ready: bool, for_review: bool
) -> Card:
    """Fill in what a card lacks. What a person wrote, even meanwhile, stays."""
    found = _release(tx, card)
    found = replace(
        found,
        description=found.description or block(description),
        criteria=found.criteria or criteria.added("", checks),
    )
    here = tx.columns.showing(found.column)
    ready = tx.columns.with_role("ready", after=here)
    if to_ready and here.role == "backlog" and ready and rules.has_room(tx, ready):
        found = rules.at_end_of(tx, found, ready)
    found = _say(tx, "defined", found, f"{tx.actor.name} defined the card")
    if for_review:
        found = _say(
            tx, "blocked", replace(found, blocked=REVIEW_QUESTION), "Held for review", REVIEW_QUESTION
        )
    return found


@writes("loop.triaged")
def triaged(tx: "Transaction", card: str, assignee: str, reason: str) -> Card:
    """Assign a card, unless someone has done so meanwhile."""
    found = _release(tx, card)
    found = replace(found, assignee=found.assignee or Assignee(assignee))
    return _say(tx, "triaged", found, f"{tx.actor.name} triaged the card", reason)


def _with_ticks(card: Card, met: Sequence[str]) -> Card:
    """By text, since the list may have been edited while the agent worked."""
    numbers = [number for number, item in enumerate(criteria.listed(card.criteria), 1) if item.text in met]
    return replace(card, criteria=criteria.ticked(card.criteria, numbers))


@writes("loop.implemented")
def implemented(tx: "Transaction", card: str, account: str, met: Sequence[str]) -> Card:
    """Record finished work, and tick the criteria that the report names."""
    found = replace(_with_ticks(_release(tx, card), met), finished=True)
    return _say(tx, "implemented", found, f"{tx.actor.name} finished the implementation", account)


@writes("loop.blocked")
def blocked(
    tx: "Transaction", card: str, questions: Sequence[str], met: Sequence[str], handoff: Handoff
) -> Card:
    """Mark a card as waiting for a person's answer."""
    asked = tuple(shortened(question, _MARK_LENGTH) for question in questions)
    found = record_handoff(tx, _with_ticks(_release(tx, card), met), handoff)
    found = replace(found, blocked=asked[0], questions=asked if len(asked) > 1 else ())
    return _say(
        tx, "blocked", found, f"{tx.actor.name} needs an answer", "\n".join(f"- {one}" for one in questions)
    )


@writes("loop.verified")
def verified(tx: "Transaction", card: str, verdict: str, reason: str) -> Card:
    """Record a verdict. Whatever it is, the card goes to a person."""
    found = replace(_release(tx, card), assignee=HUMAN)
    return _say(tx, "verified", found, f"{tx.actor.name} gave the verdict {verdict}", reason, verdict=verdict)


@writes("loop.remark")
def remark(tx: "Transaction", card: str, kind: str, heading: str, text: str) -> Card:
    """Add an entry that changes nothing else."""
    return _say(tx, kind, tx.card(card), heading, text)


@writes("loop.gave_up")
def gave_up(
    tx: "Transaction",
    card: str,
    stage: str,
    kind: str,
    reason: str,
    mark: str,
    handoff: Handoff | None = None,
) -> None:
    """End an attempt that left no result. `kind` is failed or stopped; `mark` is what the card then shows."""
    lease = tx.lease(card)
    if lease and lease.session == tx.actor.session:
        tx.set_lease(card, None)
    # This raises for a card that cannot be read, so its lease stays until the handoff can be written.
    if not tx.store.with_id(card):
        return
    found = tx.card(card)
    if lease is None or tx.columns.showing(found.column).id == lease.column:
        found = replace(found, stopped=shortened(mark, _MARK_LENGTH))
    if kind == "failed" and stage == "verification":
        found = replace(found, assignee=HUMAN)
    heading = f"{tx.actor.name} {'did not finish' if kind == 'failed' else 'was stopped during'} {stage}"
    found = _say(tx, kind, found, heading, reason, stage=stage, log=lease and lease.log)
    if handoff:
        record_handoff(tx, found, handoff)
