"""Taking a card, and recording the work on it, for agents and people whom the loop did not start."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from kanban_desktop.model import activity, criteria, work_state
from kanban_desktop.model.card import Card, new_id, summarize
from kanban_desktop.model.clock import DAY_MS, duration
from kanban_desktop.model.columns import Column
from kanban_desktop.model.errors import BoardError, ConflictError, UsageError
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.handoff import HandoffKind
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import waits_for, waits_for_tickets, why_ticket_is_lost
from kanban_desktop.model.text import block, quoted
from kanban_desktop.model.vocabulary import ActorKind, Role, Status
from kanban_desktop.ops import lease_rules, lost_claims, placement
from kanban_desktop.ops.declarations import Help, Id, writes
from kanban_desktop.ops.loop_stages import record_activity
from kanban_desktop.ops.transitions import require_status
from kanban_desktop.settings import declared, files
from kanban_desktop.store import leases

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

Ttl = Annotated[str | None, Help("keep it through this much silence, such as 2h", ("--ttl",))]
Force = Annotated[bool, Help("take it from its holder; this is recorded", ("--force",))]
# A person runs no commands while they work.
_PERSON_MS = 12 * 3_600_000
LONGEST_MS = 7 * DAY_MS


def _with_duration(tx: "Transaction", lease: Claim, ttl: str | None) -> Claim:
    if ttl is not None or lease.by_person:
        length = patience = _PERSON_MS if ttl is None else duration(ttl)
        if not 0 < length <= LONGEST_MS:
            raise UsageError(Message("A lease lasts longer than 0 and at most 7 days."))
    else:
        settings = files.load(tx.store.folder.settings)
        length = round(min(60_000 * settings.get(declared.LEASE_MINUTES), LONGEST_MS))
        patience = round(min(length, 60_000 * settings.get(declared.GRACE_MINUTES)))
    return replace(lease, seen_at=tx.now, expires_at=tx.now + length, patience_ms=patience)


def _working_column(tx: "Transaction", card: Card) -> Column:
    here = tx.columns.showing(card.column)
    if tx.columns.is_at_rest(here):
        raise BoardError(
            Message(
                "{title} rests in {column}. Move it back to have it worked on.",
                title=quoted(card.title),
                column=here.title,
            )
        )
    if here.status == Status.DOING:
        return here
    target = tx.columns.with_role(Role.IN_PROGRESS) or tx.columns.with_role(Role.CUSTOM, after=here)
    if not target:
        raise BoardError(Message("The board has no In Progress column."))
    if not placement.has_room(tx, target):
        raise BoardError(
            Message(
                "{title} is full: its limit is {wip_limit}.", title=target.title, wip_limit=target.wip_limit
            ),
            reason="wip_limit",
        )
    return target


@writes("task.claim", "task claim", "task start")
def claim(tx: "Transaction", card: Id, ttl: Ttl = None, force: Force = False) -> Card:
    """Take a card that waits for nothing, and move it to In Progress."""
    found, actor = tx.card(card), tx.actor
    held = tx.lease(found.id)
    if held and held.session == actor.session:
        if isinstance(held, Claim):
            tx.set_lease(found.id, _with_duration(tx, held, ttl) if ttl else held.renewed(tx.now))
        return found
    lease_rules.refuse_if_launched(tx)
    # The loop's agent would go on working, so that is stopped from the loop.
    if held and not (force and isinstance(held, Claim)):
        raise lease_rules.conflict(tx, found, held)
    if (elsewhere := summarize(found, "").held_elsewhere) and not force:
        raise ConflictError(
            Message("{elsewhere} holds it at its source.", elsewhere=elsewhere),
            reason="held_elsewhere",
            task_id=found.id,
        )
    if (why := why_ticket_is_lost(found) or waits_for_tickets(found)) and not force:
        raise ConflictError(why, reason="held_back_by_ticket", task_id=found.id)
    require_status(tx, found, "claim")
    if unmet := placement.unmet(tx, found):
        raise BoardError(
            Message(
                "{title} cannot be claimed yet. {waits_for}",
                title=quoted(found.title),
                waits_for=waits_for(unmet),
            ),
            reason="unfinished_dependencies",
            unfinished_dependencies=[one.id for one in unmet],
        )
    column = _working_column(tx, found)
    if held:
        found = lost_claims.hand_off_for(
            tx, found, held, Message("{who} took the card from it.", who=who(actor)), HandoffKind.RECLAIM
        )
    is_person = actor.kind == ActorKind.PERSON
    lease = Claim(
        found.id, actor.session or new_id("s"), who(actor), column.id, tx.now, 0, by_person=is_person
    )
    tx.set_lease(found.id, _with_duration(tx, lease, ttl))
    if tx.columns.find(found.column) != column:
        found = placement.at_end_of(tx, found, column)
    found = work_state.claim(found)
    return record_activity(
        tx,
        EventType.CLAIMED,
        found,
        Message("{who} claimed the card", who=who(actor)),
        overrode=held.holder if held else "",
    )


@writes("task.renew")
def renew(tx: "Transaction", ttl: str | None = None) -> None:
    """Extend all of one's claims."""
    for lease in leases.read_all(tx.store.folder).values():
        if isinstance(lease, Claim) and lease.is_of(tx.actor):
            tx.set_lease(lease.card, _with_duration(tx, lease, ttl) if ttl else lease.renewed(tx.now))


def _numbers(section: str, name: str, *, done: bool) -> list[int]:
    """The criteria that `name` means: by text, else by number, else as a list with commas."""
    items, name = list(enumerate(criteria.listed(section), 1)), criteria.worded(name)
    same = [(number, item) for number, item in items if item.text == name]
    same = same or [(n, item) for n, item in items if name.casefold() in (item.text.casefold(), str(n))]
    if not same and "," in name:
        return [number for part in name.split(",") for number in _numbers(section, part, done=done)]
    if not same:
        raise BoardError(
            Message("The card has no criterion {name}.", name=quoted(name)),
            reason="checklist_item_not_found",
            checklist=[item.text for _, item in items],
            hint=Message("Give its exact text, or its number from 1."),
        )
    if unchanged := [number for number, item in same if item.done != done]:
        return unchanged[:1]
    text = quoted(same[0][1].text)
    if done:
        raise BoardError(Message("{text} is ticked already.", text=text))
    raise BoardError(Message("{text} is not ticked.", text=text))


def _set(section: str, names: Sequence[str], *, done: bool) -> str:
    for name in names:
        for number in _numbers(section, name, done=done):
            section = criteria.changed(section, number, criteria.listed(section)[number - 1].text, done=done)
    return section


@writes("task.progress", "task progress")
def progress(
    tx: "Transaction",
    card: Id,
    pct: Annotated[int | None, Help("0 to 100; else the share of ticked criteria", ("--pct",))] = None,
    note: Annotated[str, Help("what has been done", ("--note",))] = "",
    check: Annotated[Sequence[str], Help("tick a criterion, by its text or number", ("--check",))] = (),
    uncheck: Annotated[Sequence[str], Help("untick a criterion", ("--uncheck",))] = (),
    add_check: Annotated[Sequence[str], Help("add a criterion", ("--add-check",))] = (),
) -> Card:
    """Record how far the work on a card that you hold has come."""
    if pct is not None and not 0 <= pct <= 100:
        raise UsageError(Message("Progress is 0 to 100, not {pct}.", pct=pct))
    old, note = tx.card(card), block(note)
    if tx.actor.kind != ActorKind.PERSON or pct is not None:
        lease_rules.require(tx, old)
    data = lease_rules.override(tx, old) | ({"text": note} if note else {})
    section = criteria.added(old.criteria, add_check) if add_check else old.criteria
    section = _set(_set(section, check, done=True), uncheck, done=False)
    if pct is None:
        pct = -1 if section != old.criteria else old.progress
    new = replace(old, criteria=section, progress=pct)
    if add_check:
        new = work_state.outdate_proof(new)
    entry = activity.entry(tx.now, Message("Progress from {who}", who=who(tx.actor)), note) if note else None
    return tx.record(EventType.PROGRESS, new, entry=entry, data=data)


@writes("task.check", "task check")
def tick(
    tx: "Transaction",
    card: Id,
    items: Annotated[Sequence[str], Help("a criterion's text, or its number from 1", ("--item",))],
) -> Card:
    """Tick criteria of a card that you hold."""
    found: Card = progress.function(tx, card, check=items)
    return found
