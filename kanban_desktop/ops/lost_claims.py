"""Noticing that a claim's holder is gone, and handing off for it."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kanban_desktop.model import criteria, work_state
from kanban_desktop.model.card import Card, summarize
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.handoff import Handoff, HandoffKind
from kanban_desktop.model.lease import AgentLease, Claim, Lease
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.session import Liveness, SessionStatus, is_lost
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.model.work_state import Stop
from kanban_desktop.ops import placement
from kanban_desktop.ops.declarations import Conducting, conducts, writes
from kanban_desktop.ops.loop_stages import record_activity
from kanban_desktop.ops.notes import record_handoff
from kanban_desktop.store import journal, leases, processes, sessions
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

_ACTIONS_KEPT, _QUESTIONS_KEPT = 3, 5


def hand_off_for(tx: "Transaction", card: Card, lease: Lease, why: str, kind: HandoffKind) -> Card:
    own = [e for e in tx.history(card.id) if e.at >= lease.started_at and lease.is_of(e.actor)]
    lines = [describe_event(event, tx.columns) for event in own]
    actions = [
        line.what + " (" + shortened(line.detail, 200) + ")" if line.detail else line.what for line in lines
    ]
    last = Message(" Last, it {actions}.", actions=joined("; ", actions[-_ACTIONS_KEPT:])) if actions else ""
    left = [shortened(item.text, 200) for item in criteria.listed(card.criteria) if not item.done]
    asked = (text.strip() for line in lines for text in line.detail.split("\n"))
    if left:
        next_step = Message(
            "Look at what has changed in the project, then go on with: {criteria}",
            criteria="; ".join(left[:20]),
        )
    else:
        next_step = Message("Look at what has changed in the project, then go on.")
    handoff = Handoff(
        Message(
            "{holder} had reached {progress}%. {why}{last}",
            holder=lease.holder,
            progress=summarize(card, "").progress,
            why=why,
            last=last,
        ),
        next_step,
        [
            Message(
                "{holder} ({session}) may have left a step half done.",
                holder=lease.holder,
                session=lease.session,
            )
        ],
        [shortened(text, 300) for text in asked if text.endswith(("?", "？"))][-_QUESTIONS_KEPT:],
        by_app=True,
    )
    return record_handoff(tx, card, handoff, kind=kind, holder_session=lease.session)


def _why_lost(store: Store, lease: Claim, now: int) -> str:
    session = sessions.read(store.folder, lease.session)
    if not is_lost(lease, life := processes.life_of(session.processes if session else ()), now):
        return ""
    return (
        Message("Its process has ended.")
        if life is Liveness.GONE
        else Message("It was silent for {time}.", time=in_words(now - lease.seen_at))
    )


def _is_in_place(store: Store, lease: Lease) -> bool:
    found = store.with_id(lease.card)
    return found is not None and store.columns().showing(found.card.column).id == lease.column


def _has_left(store: Store, lease: Lease) -> bool:
    """Its file was moved or deleted by hand. A stash or a checkout takes the journal along, and may end."""
    if _is_in_place(store, lease):
        return False
    return any(
        event.at >= lease.started_at for event in journal.read(store.folder.journal(lease.card)).events
    )


def _has_expired(lease: Lease, now: int) -> bool:
    return lease.can_expire and now > lease.expires_at


@writes("lease.reap")
def reap(tx: "Transaction", card: str) -> None:
    """End the lease of a machine that has stopped renewing it."""
    if not (lease := tx.lease(card)) or not _has_expired(lease, tx.now):
        return
    tx.set_lease(card, None)
    if found := tx.maybe(card):
        why = Message("{machine} stopped renewing its lease.", machine=lease.machine)
        if lease.is_queued:
            found = work_state.with_stop(found, Stop.not_landed(why))
        found = record_activity(
            tx,
            EventType.RECLAIMED,
            found,
            Message("{holder} was lost", holder=lease.holder),
            why,
            reaped=lease.session,
        )
        if isinstance(lease, AgentLease):
            hand_off_for(tx, found, lease, why, HandoffKind.CRASH)


@writes("claim.end_if_lost")
def end_if_lost(tx: "Transaction", card: str) -> None:
    """Looks again under the lock, since the holder may have just come back."""
    if not isinstance(lease := tx.lease(card), Claim):
        return
    if (why := _why_lost(tx.store, lease, tx.now)) or _has_left(tx.store, lease):
        tx.set_lease(card, None)
    if why and _is_in_place(tx.store, lease):
        found = record_activity(
            tx,
            EventType.RECLAIMED,
            placement.in_ready(tx, tx.card(card)),
            Message("{holder} was lost", holder=lease.holder),
            why,
        )
        hand_off_for(tx, found, lease, why, HandoffKind.CRASH)
        if session := sessions.read(tx.store.folder, lease.session):
            sessions.write(tx.store.folder, replace(session, ended=SessionStatus.CRASHED))


@conducts("claim.sweep")
def sweep(at: Conducting) -> None:
    """Free the cards of lost holders. It takes no lock unless there is one."""
    for lease in leases.read_all(at.store.folder).values():
        # A card that cannot be read or written keeps its lease until it can.
        with suppress(BoardError):
            if isinstance(lease, Claim) and (
                _why_lost(at.store, lease, at.now) or _has_left(at.store, lease)
            ):
                at.board.acting_as(Actor(ActorKind.LOOP, APP)).call(end_if_lost, lease.card)
            elif _has_expired(lease, at.now):
                at.board.acting_as(Actor(ActorKind.LOOP, APP)).call(reap, lease.card)
