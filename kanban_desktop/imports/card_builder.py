"""A draft as a card of this board. What fits no field goes into its Activity."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from kanban_desktop.imports import list_columns, status_names
from kanban_desktop.imports.drafts import CardDraft, DraftNote, StatusCategory
from kanban_desktop.imports.markdown_links import link
from kanban_desktop.model import activity, criteria
from kanban_desktop.model.card import DEFAULT_PRIORITY, Assignee, Card
from kanban_desktop.model.clock import read_moment
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, counted, one_line, printable, quoted, shortened, some
from kanban_desktop.model.vocabulary import AssigneeKind, Role
from kanban_desktop.ops import plans
from kanban_desktop.store.disk import MAX_FILE_BYTES
from kanban_desktop.store.header import MAX_HEADER_BYTES

_TITLE_LENGTH = 300
# What the other keys leave.
_HEADER_ROOM = MAX_HEADER_BYTES - 4096
_YEAR_3000 = 32_503_680_000_000


class BuiltCard(NamedTuple):
    card: Card
    plan: str


def _clean(text: str) -> str:
    return block(printable(block(text)))


def _line(text: str) -> str:
    return one_line(printable(one_line(text)))


def _moment(text: str) -> int:
    """Only an ISO date, which a reader makes of its source's. A bare number may count anything."""
    with suppress(UsageError):
        if "-" in text and 0 < (moment := read_moment(text.removesuffix(" UTC"))) < _YEAR_3000:
            return moment
    return 0


class CardBuilder:
    """Shapes one import's drafts, and gathers what a person should know of that."""

    def __init__(self, columns: Columns, source: str, now: int, origin: str = "") -> None:
        """`origin` is the heading of each card's last entry in Activity."""
        self._origin = origin or f"Imported from {source}"
        self._columns, self._source, self._now = columns, source, now
        self._own_column = cache(partial(list_columns.own_column, columns))
        self._default = columns.with_role(Role.BACKLOG) or columns.all[0]
        # What was not understood -> its values.
        self._odd: dict[str, list[str]] = defaultdict(list)

    def _place(self, draft: CardDraft) -> tuple[Column, str]:
        """With the source's word for why the card is cancelled, if it is."""
        own, done = self._own_column(draft.status), self._columns.with_role(Role.DONE)
        role = status_names.role_within(draft.status, draft.category)
        is_over = draft.is_archived or draft.category in (StatusCategory.DONE, StatusCategory.CANCELLED)
        is_dropped = draft.category is StatusCategory.CANCELLED
        if own and not is_dropped and (self._columns.is_at_rest(own) or not is_over):
            return own, ""
        if done and role == status_names.CANCELLED:
            return done, draft.cancelled_as or draft.status or "Cancelled"
        if done and is_over:
            return done, "" if role == Role.DONE else "Archived"
        column = own or self._columns.with_role(role)
        if draft.status and not column:
            self._odd["status"].append(draft.status)
        return column or self._default, ""

    def _title(self, draft: CardDraft, facts: list[tuple[str, str]]) -> str:
        if not (title := _line(draft.title)):
            title = shortened(_clean(draft.description).strip().partition("\n")[0], 80)
            self._odd["title"].append(title := title or _line(draft.key) or "Untitled")
        if len(title) > _TITLE_LENGTH:
            facts.append((Message("Title"), title))
        return shortened(title, _TITLE_LENGTH)

    def _priority(self, text: str, facts: list[tuple[str, str]]) -> int:
        if (priority := status_names.priority_of(text)) is None and text:
            self._odd["priority"].append(text)
            facts.append((Message("Priority"), text))
        return DEFAULT_PRIORITY if priority is None else priority

    def _date(self, name: str, text: str, facts: list[tuple[str, str]]) -> int:
        if not (moment := _moment(text)) and text:
            self._odd["date"].append(text)
            facts.append((name, text))
        return moment

    def _activity(self, facts: list[tuple[str, str]], notes: list[DraftNote]) -> str:
        listed = "\n".join(f"- {name}: " + value.replace("\n", "\n  ") for name, value in facts if value)
        return "\n\n".join(
            activity.entry(_moment(note.when) or self._now, _line(note.heading), _clean(note.text)).markdown
            for note in [*notes, DraftNote(self._origin, listed)]
        )

    def shape(self, draft: CardDraft, card_id: str, unlinked: list[tuple[str, str]]) -> BuiltCard:
        """`unlinked` are the dependencies and the parent that the card cannot have."""
        facts = [(Message("Id"), draft.key), (Message("Status"), draft.status), *unlinked, *draft.extras]
        (column, cancelled_as), notes, plan = self._place(draft), list(draft.notes), _clean(draft.plan)
        if draft.links:
            listed = "\n".join(f"- {link(_line(name), _line(address))}" for name, address in draft.links)
            notes.append(DraftNote(Message("Attachments"), listed))
        if len(plan.encode()) > plans.MAX_BYTES:
            notes, plan = [DraftNote(Message("Plan"), plan), *notes], ""
        created = self._date(Message("Created"), draft.created, facts) or self._now
        people = ", ".join(filter(None, (_line(name).removeprefix("@") for name in draft.assignees))).strip()
        checks = ((criteria.worded(_line(one.text)), "x" if one.done else " ") for one in draft.criteria)
        card = Card(
            card_id,
            self._title(draft, facts),
            column.id,
            assignee=Assignee(AssigneeKind.HUMAN, people) if people else None,
            created_at=created,
            updated_at=self._date(Message("Updated"), draft.updated, facts) or created,
            priority=self._priority(draft.priority, facts),
            labels=tuple(dict.fromkeys(filter(None, map(_line, draft.labels)))),
            cancelled=_line(f"{cancelled_as} in {self._source}") if cancelled_as else "",
            description=_clean(draft.description),
            criteria="\n".join(f"- [{tick}] {text}" for text, tick in checks if text),
        )
        card = replace(card, activity=self._activity(facts, notes))
        if len((card.description + card.criteria + card.activity).encode()) > MAX_FILE_BYTES:
            raise UsageError(
                Message("{title} is over the limit of 2 MB for a card.", title=quoted(card.title))
            )
        if len(json.dumps([card.labels, people, card.cancelled], ensure_ascii=False).encode()) > _HEADER_ROOM:
            raise UsageError(
                Message(
                    "The labels or assignees of {title} are over a header's 64 KB.", title=quoted(card.title)
                )
            )
        return BuiltCard(card, plan)

    def _warning(self, kind: str, values: list[str]) -> str:
        names, cards = (
            some([quoted(one) for one in dict.fromkeys(values)]),
            counted(len(values), "card", "cards"),
        )
        return {
            "status": Message(
                "No column fits the status {names}, so {title} takes {cards}.",
                names=names,
                title=self._default.title,
                cards=cards,
            ),
            "priority": Message(
                "The priority {names} is not known, so it is normal on {cards}.", names=names, cards=cards
            ),
            "date": Message(
                "{names} is no date that can be read, such as 2026-12-25, so it stays as text in Activity.",
                names=names,
            ),
            "title": Message(
                "For want of a title, the description or the id names {cards}: {names}.",
                cards=cards,
                names=names,
            ),
        }[kind]

    def warnings(self) -> list[str]:
        return [self._warning(kind, values) for kind, values in self._odd.items()]
