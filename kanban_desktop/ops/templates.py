"""Operations on templates: listing, saving and removing them, and making a card from one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop import held_files
from kanban_desktop.model import criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.card_template import (
    BrokenTemplate,
    CardTemplate,
    is_blank_form,
    template_name,
    unticked,
)
from kanban_desktop.model.clock import local
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.lease import AgentLease
from kanban_desktop.model.message import Message
from kanban_desktop.model.recurrence import read_day, read_recurrence
from kanban_desktop.model.text import block, one_line, quoted
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import cards, placement, recurring
from kanban_desktop.ops.declarations import Conducting, Help, Id, Reading, conducts, reads, writes
from kanban_desktop.store import disk, intent_log, leases, template_folder
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

Name = Annotated[str, Help("the template's name")]
_RULES = "daily, weekdays, weekly on DAY, monthly on NUMBER, or never"
Starts = Annotated[str | None, Help("make no card for a day before this; else today", ("--starts",))]


def _named(store: Store, name: str) -> CardTemplate | BrokenTemplate:
    found = template_folder.all_templates(store.folder.templates, store.columns())
    if by_file := next((one for one in found if one.file and one.file == name), None):
        return by_file
    wanted = template_name(name)
    if by_name := next((one for one in found if one.name == wanted), None):
        return by_name
    names = ", ".join(one.name for one in found if isinstance(one, CardTemplate))
    raise UsageError(
        Message("There is no template {name}. The templates are {names}.", name=quoted(name), names=names),
        reason="template_not_found",
    )


def _usable(store: Store, name: str) -> CardTemplate:
    if isinstance(found := _named(store, name), BrokenTemplate):
        raise UnreadableError(found.words, reason="template_unreadable")
    return found


def _record(template: CardTemplate, schedule: recurring.SeriesState | None) -> dict[str, Any]:
    return {
        "name": template.name,
        "built_in": not template.file,
        "file": template.file or None,
        "title": template.title,
        "column": template.column or None,
        "assignee": template.assignee._asdict() if template.assignee else None,
        "priority": template.priority,
        "labels": list(template.labels),
        "estimate_ms": template.estimate_ms,
        "on_hold": template.on_hold,
        "description": template.description,
        "criteria": [item.text for item in criteria.listed(template.criteria)],
        "repeat": template.repeat.rule if template.repeat else None,
        "next": schedule.next_day.isoformat() if schedule else None,
        "waits_for": schedule.unfinished[0].id if schedule and schedule.unfinished else None,
    }


@reads("template.list", "template list")
def listed(reading: Reading) -> dict[str, Any]:
    """List the templates, and when each recurs next."""
    store = reading.store
    found = template_folder.all_templates(store.folder.templates, store.columns())
    usable = [one for one in found if isinstance(one, CardTemplate)]
    states = {one.template.name: one for one in recurring.series_of(store, usable, reading.now)}
    return {
        "templates": [_record(one, states.get(one.name)) for one in usable],
        "unreadable": [
            {"name": one.name, "file": one.file, "message": one.words}
            for one in found
            if isinstance(one, BrokenTemplate)
        ],
    }


@writes("template.use", "template use")
def use(
    tx: "Transaction",
    name: Name,
    title: Annotated[str | None, Help("the card's title; else the template's")] = None,
    description: cards.Description = None,
    checks: cards.Checks = (),
    assignee: cards.Who = None,
    priority: cards.Priority = None,
    labels: Annotated[Sequence[str] | None, Help("more labels", ("--label",), commas=True)] = None,
    column: Annotated[str | None, Help("put it in this column", ("--column",))] = None,
) -> Card:
    """Add a card from a template."""
    template = _usable(tx.store, name)
    card = template.card(tx.unused_id(), local(tx.now).date())
    if not (title := one_line(title or "") or card.title):
        raise UsageError(Message("A card needs a title."))
    card = replace(card, title=title, column=tx.columns.all[0].id, created_at=tx.now, updated_at=tx.now)
    card = cards._with(
        tx,
        card,
        checks,
        description=description,
        assignee=assignee,
        priority=priority,
        labels=[*card.labels, *(labels or ())],
    )
    target = tx.columns.named(column) if column else template.column_in(tx.columns)
    placement.check_entry(tx, card, target)
    card = replace(card, on_hold=card.on_hold or is_blank_form(card.description))
    return tx.create(placement.at_end_of(tx, card, target))


def _refuse_if_launched(at: Conducting) -> None:
    """A recurring card would give the agent work on every night to come."""
    held = leases.read_all(at.store.folder).values()
    if any(isinstance(one, AgentLease) and one.session == at.board.actor.session for one in held):
        raise BoardError(
            Message("An agent that the loop started cannot change templates."), reason="launched_by_loop"
        )


def _repeating(template: CardTemplate, rule: str, starts: str | None, now: int) -> CardTemplate:
    if not (repeat := read_recurrence(rule)):
        if starts:
            raise UsageError(Message("Only a template that recurs has a day on which it starts."))
        return replace(template, repeat=None, starts=None)
    if not template.title:
        raise UsageError(Message("A template needs a title to recur. Save a card as one, and repeat that."))
    if repeat == template.repeat and not starts:
        return template
    return replace(template, repeat=repeat, starts=read_day(starts) if starts else local(now).date())


def _written(at: Conducting, template: CardTemplate, text: str) -> dict[str, Any]:
    with disk.saving(Message("the change")), intent_log.writing(at.store.folder):
        template_folder.write(at.store.folder.templates, template.file, text)
    return _record(template, next(iter(recurring.series_of(at.store, [template], at.now)), None))


@conducts("template.save", "template save")
def save(
    at: Conducting,
    card: Id,
    name: Name,
    repeat: Annotated[str, Help(_RULES, ("--repeat",))] = "",
    starts: Starts = None,
    overwrite: Annotated[bool, Help("replace the template of that name", ("--replace",))] = False,
) -> dict[str, Any]:
    """Save a card as a template, without its ticks, its history or what it waits for."""
    from kanban_desktop.store import template_file

    name = template_name(name)
    if name == "readme":
        raise UsageError(Message("README.md is for the folder's own notes. Choose another name."))
    with at.store.locked():
        _refuse_if_launched(at)
        source = at.store.named(card).card
        own = template_folder.own_templates(at.store.folder.templates)
        old = next((one for one in own if one.name == name), None)
        if old and not overwrite:
            raise BoardError(
                Message("There is a template {name} already. Choose another name.", name=quoted(name)),
                reason="template_exists",
                hint=Message("`--replace` replaces it."),
            )
        is_in_backlog = at.store.columns().showing(source.column).role == Role.BACKLOG
        template = CardTemplate(
            name,
            source.title,
            Role.BACKLOG.value if is_in_backlog else "",
            source.assignee,
            source.priority,
            source.labels,
            source.estimate_ms,
            description=block(source.description),
            criteria=unticked(source.criteria),
            file=old.file if old else f"{name}.md",
        )
        template = _repeating(template, repeat, starts, at.now)
        return _written(at, template, template_file.render(template))


@conducts("template.repeat", "template repeat")
def set_repeat(
    at: Conducting, name: Name, rule: Annotated[str, Help(_RULES)], starts: Starts = None
) -> dict[str, Any]:
    """Have a template recur, or no longer."""
    from kanban_desktop.store import template_file

    with at.store.locked():
        _refuse_if_launched(at)
        if not (old := _usable(at.store, name)).file:
            raise UsageError(
                Message("A template needs a title to recur. Save a card as one, and repeat that.")
            )
        new = _repeating(old, rule, starts, at.now)
        source = disk.read_text(at.store.folder.templates / old.file)
        return _written(at, new, template_file.with_schedule(source, new))


@conducts("template.remove", "template remove")
def remove(at: Conducting, name: Name) -> dict[str, Any]:
    """Remove one of the board's templates. The cards that were made from it stay."""
    folder = at.store.folder
    with at.store.locked(), disk.saving(Message("the change")):
        _refuse_if_launched(at)
        if not (found := _named(at.store, name)).file:
            raise UsageError(
                Message(
                    "{name} comes with the app. Save a card under that name to replace it.",
                    name=quoted(found.name),
                )
            )
        template_folder.refuse_link(folder.templates)
        # It has no journal, and may never have been committed.
        (kept := folder.local / "removed-templates").mkdir(exist_ok=True)
        copy = held_files.replace(folder.templates / found.file, kept / f"{at.now}-{found.file}")
    return {"name": found.name, "removed": True, "kept_as": copy.relative_to(folder.project).as_posix()}
