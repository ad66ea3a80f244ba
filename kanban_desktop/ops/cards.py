"""Operations that add, change, move and delete cards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop.model import activity, criteria, pull_request, stacks, work_state
from kanban_desktop.model.agent_names import ARGUMENT_WORDS, ON_CARDS, is_argument, per_cli
from kanban_desktop.model.card import (
    AI,
    DEFAULT_PRIORITY,
    PRIORITIES,
    Assignee,
    Card,
    owner_of_id,
    without_ticket,
)
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import BoardError, ConflictError, UsageError
from kanban_desktop.model.event_text import FIELD_WORDS, who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import has_own_work
from kanban_desktop.model.text import block, first_line, one_line, quoted, shortened
from kanban_desktop.model.vocabulary import ActorKind, AssigneeKind, Role
from kanban_desktop.ops import family, lease_rules, placement
from kanban_desktop.ops.declarations import Help, Id, writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

OfCard = Annotated[str, Help("the card's id", ("--task",))]
Title = Annotated[str | None, Help("the title", ("--title",))]
Description = Annotated[str | None, Help("the description, in Markdown", ("-d", "--description"))]
Priority = Annotated[int | None, Help("0 (urgent) to 4 (lowest); 2 is normal", ("-p", "--priority"))]
Labels = Annotated[Sequence[str] | None, Help("the labels", ("--label",), commas=True)]
Who = Annotated[str | None, Help("ai, human or none; human:NAME names one", ("--assignee",))]
Needs = Annotated[Sequence[str] | None, Help("the cards that it waits for", ("--blocked-by",), commas=True)]
Estimate = Annotated[str | None, Help("a duration, such as 30m or 2h", ("--estimate",))]
Parent = Annotated[str | None, Help("the card that this one is part of, or none", ("--parent",))]
Checks = Annotated[Sequence[str], Help("add an acceptance criterion; never split at commas", ("--check",))]


def _assignee(text: str) -> Assignee | None:
    kind, _, name = text.partition(":")
    kind = kind.strip().lower()
    if kind in ("", "none"):
        return None
    if kind not in tuple(AssigneeKind):
        raise UsageError(Message("The assignee is ai, human or none, not {text}.", text=quoted(text)))
    return Assignee(AssigneeKind(kind), one_line(name))


def _title(text: str) -> str:
    if not (title := one_line(text)):
        raise UsageError(Message("A card needs a title."))
    return title


def _priority(priority: int) -> int:
    if priority not in range(len(PRIORITIES)):
        raise UsageError(
            Message("The priority is 0 (urgent) to 4 (lowest), not {priority}.", priority=priority)
        )
    return priority


def _distinct(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, texts))))


def _with(tx: "Transaction", card: Card, checks: Sequence[str], **typed: Any) -> Card:
    """The card with each value that is not None, checked and in its stored shape: one line, by default."""

    def dependencies(names: Sequence[str]) -> tuple[str, ...]:
        # One that is there already may name a card that has been deleted since.
        ids = _distinct([name if name in card.depends_on else tx.card(name).id for name in _distinct(names)])
        placement.check_dependencies(tx, card, set(ids) - set(card.depends_on))
        return ids

    def parent(name: str) -> str:
        return "" if name.strip().lower() in ("", "none") else tx.card(name).id

    shapes: dict[str, Any] = {
        "title": _title,
        "description": block,
        "priority": _priority,
        "labels": _distinct,
        "assignee": _assignee,
        "depends_on": dependencies,
        "estimate_ms": duration,
        "parent": parent,
    }
    given = {name: value for name, value in typed.items() if value is not None}
    new = replace(card, **{name: shapes.get(name, one_line)(value) for name, value in given.items()})
    if card.parent and new.parent != card.parent:
        # That would take it out of its parent's hold, and out of a run's choice of cards.
        lease_rules.refuse_if_launched(tx)
    family.refuse_cycles(tx, card, new)
    return replace(new, criteria=criteria.added(new.criteria, checks)) if checks else new


def save_edit(tx: "Transaction", old: Card, new: Card) -> Card:
    if tx.actor.kind == ActorKind.AGENT and new != old:
        lease_rules.override(tx, old)
    data = lease_rules.override(tx, old) if new.assignee != old.assignee else {}
    return tx.record(EventType.EDITED, work_state.edit(old, new), data=data)


@writes("task.create", "task add")
def add(
    tx: "Transaction",
    title: Annotated[str, Help("the title")],
    description: Description = None,
    checks: Checks = (),
    assignee: Who = None,
    priority: Priority = DEFAULT_PRIORITY,
    labels: Labels = None,
    blocked_by: Needs = None,
    estimate: Estimate = None,
    parent: Parent = None,
    backlog: Annotated[bool, Help("put it in Backlog instead of Ready", ("--backlog",))] = False,
    column: Annotated[str | None, Help("put it in this column", ("--column",))] = None,
    on_hold: Annotated[bool, Help("keep the loop off it", ("--hold",))] = False,
) -> Card:
    """Add a card at the bottom of Ready."""
    first = tx.columns.all[0]
    target = (
        tx.columns.named(column) if column else tx.columns.with_role(Role.BACKLOG if backlog else Role.READY)
    )
    card = Card(tx.unused_id(), _title(title), first.id, created_at=tx.now, updated_at=tx.now)
    card = _with(
        tx,
        replace(card, on_hold=on_hold),
        checks,
        description=description,
        assignee=assignee,
        priority=priority,
        labels=labels,
        depends_on=blocked_by,
        estimate_ms=estimate,
        parent=parent,
    )
    placement.check_entry(tx, card, target or first)
    return tx.create(placement.at_end_of(tx, card, target or first))


@writes("task.edit", "task edit")
def edit(
    tx: "Transaction",
    card: Id,
    title: Title = None,
    description: Description = None,
    checks: Checks = (),
    assignee: Who = None,
    priority: Priority = None,
    labels: Labels = None,
    blocked_by: Needs = None,
    estimate: Estimate = None,
    unless_changed: Mapping[str, str] | None = None,
    parent: Parent = None,
) -> Card:
    """Change a card's fields.

    `unless_changed` holds the text that each field had when the person began to type.
    """
    old = tx.card(card)
    new = _with(
        tx,
        old,
        checks,
        title=title,
        description=description,
        assignee=assignee,
        priority=priority,
        labels=labels,
        depends_on=blocked_by,
        estimate_ms=estimate,
        parent=parent,
    )
    for name, expected in (unless_changed or {}).items():
        if not isinstance(getattr(old, name, None), str):
            raise UsageError(Message("A card has no text called {name}.", name=quoted(name)))
        if getattr(old, name) not in (expected, getattr(new, name)):
            message = Message(
                "Someone else changed the {name} while you were typing.",
                name=FIELD_WORDS[name] if name in ("title", "description") else name,
            )
            raise ConflictError(message, field=name, theirs=getattr(old, name))
    return save_edit(tx, old, new)


@writes("task.edit_many")
def edit_many(
    tx: "Transaction",
    cards: Sequence[str],
    assignee: str | None = None,
    priority: int | None = None,
    add_labels: Sequence[str] = (),
    remove_labels: Sequence[str] = (),
    parent: str | None = None,
) -> None:
    """Give several cards the same assignee, priority, labels or parent."""
    for old in map(tx.card, cards):
        labels = [label for label in (*old.labels, *add_labels) if label not in remove_labels]
        new = _with(tx, old, (), assignee=assignee, priority=priority, labels=labels, parent=parent)
        save_edit(tx, old, new)


@writes("task.set_parent", "task parent")
def set_parent(
    tx: "Transaction", card: Id, parent: Annotated[str, Help("the card that it is part of, or none")]
) -> Card:
    """Make a card part of another, or of none."""
    old = tx.card(card)
    return save_edit(tx, old, _with(tx, old, (), parent=parent))


@writes("task.models")
def set_models(tx: "Transaction", card: Id, models: Mapping[str, str], thinking: Mapping[str, str]) -> Card:
    """Set a card's own model and thinking level for these agents. A blank removes one."""

    def merged(old: tuple[tuple[str, str], ...], new: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        for agent, value in new.items():
            if agent not in ON_CARDS:
                raise UsageError(
                    Message(
                        "A card names models for {clis}, not for {agent}.",
                        clis=", ".join(ON_CARDS),
                        agent=quoted(agent),
                    )
                )
            if value.strip() and not is_argument(value.strip()):
                raise UsageError(
                    Message(
                        "{value} must be {argument_words}.",
                        value=quoted(value),
                        argument_words=ARGUMENT_WORDS,
                    )
                )
        return tuple(
            sorted((agent, value.strip()) for agent, value in {**dict(old), **new}.items() if value.strip())
        )

    old = tx.card(card)
    return tx.record(
        EventType.EDITED,
        replace(old, models=merged(per_cli(old.models), models), thinking=merged(old.thinking, thinking)),
    )


@writes("task.criterion")
def change_criterion(
    tx: "Transaction", card: Id, number: int, text: str, done: bool | None = None, to: str | None = None
) -> Card:
    """Tick, untick, reword or remove the criterion that reads `text`."""
    old = tx.card(card)
    section = criteria.changed(old.criteria, number, text, done=done, to=to)
    return save_edit(tx, old, replace(old, criteria=section, progress=-1))


def move_as_they_are(tx: "Transaction", names: Sequence[str], column: str, before: str | None) -> Card:
    target = tx.columns.named(column)
    cards = list({card.id: card for card in map(tx.card, names)}.values())
    if not cards:
        raise UsageError(Message("Name a card to move."))
    ids = [card.id for card in cards]
    for card in cards:
        if tx.columns.showing(card.column).on_hold:
            lease_rules.refuse_if_launched(tx)
        placement.check_entry(tx, card, target, ids)
    for card, position in zip(cards, placement.positions(tx, target, len(cards), before, ids), strict=True):
        if tx.columns.find(card.column) == target:
            tx.record(EventType.MOVED, replace(card, position=position))
        else:
            tx.record(
                EventType.MOVED,
                placement.entering(card, target, position),
                data=lease_rules.end_claim(tx, card),
            )
    return tx.card(ids[0])


def move_or_accept(
    tx: "Transaction", names: Sequence[str], column: str, before: str | None, *, force: bool = False
) -> Card:
    """A card with work to land is accepted instead, and enters Done when it has landed."""
    target, cards = tx.columns.named(column), list(map(tx.card, names))
    ids = [card.id for card in cards]
    landing = stacks.prerequisites_first([card for card in cards if placement.needs_landing(card, target)])
    for card in landing:
        placement.check_entry(tx, card, target, ids)
        placement.queue_for_landing(tx, card, target, forced=force)
    if not landing or (ids := [card.id for card in cards if card not in landing]):
        move_as_they_are(tx, ids, column, before)
    return tx.card(cards[0].id)


@writes("task.accept", "task accept")
def accept(
    tx: "Transaction",
    card: Id,
    force: Annotated[bool, Help("land it even if checks fail on the merged result", ("--force",))] = False,
    chain: Annotated[bool, Help("first land the cards in review that it builds on", ("--chain",))] = False,
) -> Card:
    """Land a card's work, and move it to Done."""
    if tx.actor.kind != ActorKind.PERSON:
        raise BoardError(Message("Only a person can accept a card."))
    first = placement.chain_under(tx, tx.card(card)) if chain else []
    return move_or_accept(tx, [card, *first], "done", None, force=force)


@writes("task.move", "task move")
def move(
    tx: "Transaction",
    card: Id,
    column: Annotated[str, Help("a column's id, title or role")],
    before: Annotated[str | None, Help("put it over this card, not at the bottom", ("--before",))] = None,
) -> Card:
    """Move a card to a column. Moving it to Done accepts it."""
    return move_or_accept(tx, [card], column, tx.card(before).id if before else None)


@writes("task.move_many")
def move_many(tx: "Transaction", cards: Sequence[str], column: str, before: str | None = None) -> Card:
    """Move cards to one place. If `before` has left the column meanwhile, they go to the bottom."""
    return move_or_accept(tx, cards, column, before)


@writes("task.dismiss")
def dismiss(tx: "Transaction", card: Id) -> Card:
    """Take the mark of a failed attempt, of a forced end or of its ticket off a card."""
    found = replace(work_state.with_stop(tx.card(card), None), forced="", ticket_waits_for=())
    return tx.record(EventType.DISMISSED, without_ticket(found) if found.ticket_loss else found)


@writes("task.rework")
def send_back(tx: "Transaction", cards: Sequence[str], reason: str) -> None:
    """Give reviewed cards back to AI, in Ready, with what is wrong.

    A parent is not implemented, so what is wrong with one becomes another child.
    """
    if not (reason := block(reason)):
        raise UsageError(Message("Say what should change."))
    for card in map(tx.card, cards):
        if lease := tx.lease(card.id):
            raise ConflictError(
                Message(
                    "{title} is held by {holder}. Send it a note instead.",
                    title=quoted(card.title),
                    holder=lease.holder,
                )
            )
        card = move_or_accept(
            tx, [card.id], (tx.columns.with_role(Role.READY) or tx.columns.showing(card.column)).id, None
        )
        entry = activity.entry(tx.now, Message("Sent back by {who}", who=who(tx.actor)), reason)
        card = replace(work_state.send_back(pull_request.outdate(card)), assignee=AI, progress=-1)
        tx.record(EventType.SENT_BACK, card, entry=entry, data={"text": reason})
        if not has_own_work(card) and family.child_ids(tx, card.id):
            add.function(tx, shortened(first_line(reason), 80), reason, assignee="ai", parent=card.id)


def _unworked(card: Card) -> Card:
    section = card.criteria
    for number, item in enumerate(criteria.listed(section), 1):
        section = criteria.changed(section, number, item.text, done=False)
    return replace(
        without_ticket(work_state.drop_work(card)),
        criteria=section,
        activity="",
        lands_on="",
        changed="",
        progress=-1,
        machine="",
        pull_request="",
        pull_request_state=None,
    )


@writes("task.duplicate")
def duplicate(tx: "Transaction", cards: Sequence[str]) -> None:
    """Copy cards, without their ticks and history. A copy of started work goes back to the first column."""
    originals = [tx.store.named(name) for name in cards]
    for original in originals:
        column = tx.columns.showing(original.card.column)
        column = tx.columns.all[0] if tx.columns.past_ready(column) else column
        copy = replace(_unworked(original.card), id=tx.unused_id(), title=f"{original.card.title} (copy)")
        copy = placement.at_end_of(tx, replace(copy, created_at=tx.now, updated_at=tx.now), column)
        tx.create(copy, like=original)


@writes("task.delete")
def delete(tx: "Transaction", cards: Sequence[str]) -> None:
    """Delete cards. Their journals stay, so they can be restored."""
    for card in {card.id: card for card in map(tx.card, cards)}.values():
        tx.delete(card, lease_rules.end_claim(tx, card))


@writes("task.restore")
def restore(tx: "Transaction", card: str) -> Card:
    """Bring back a deleted card from its journal."""
    return tx.restore(card, {})


@writes("task.separate")
def separate(tx: "Transaction", file: str) -> Card:
    """Give a new id to a file that carries the same id as another."""
    found = tx.store.read(file)
    carriers = [card for card in tx.store.carriers(found.card.id) if not card.broken]
    if len(carriers) < 2:
        raise BoardError(Message("No other file has the id of {file}.", file=file))
    if owner_of_id(carriers).file == file:
        found = tx.store.read(next(card.file for card in carriers if card.file != file))
    tx.discard(found.file)
    copy = replace(without_ticket(found.written), id=tx.unused_id(), lands_on="", machine="")
    return tx.create(replace(copy, pull_request="", pull_request_state=None), like=found)
