"""Which card a draft is. Its id follows from its source and its key, so a second import finds it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from kanban_desktop.imports.drafts import CardDraft, ImportBatch, folded
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, id_from
from kanban_desktop.store import journal
from kanban_desktop.store.folder import BoardFolder

_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
# Longer than a random id, which can be drawn again if it is taken.
_ID_LENGTH = 10


class LinkKind(StrEnum):
    PARENT = "parent"
    NEEDS = "needs"
    BLOCKS = "blocks"


class NamedLink(NamedTuple):
    """A card's link to an issue, as its source names that."""

    card: str
    # Of the card's issue. An alias counts only within it, since every site numbers from the same start.
    project: str
    kind: LinkKind
    name: str


class ImportRecord(NamedTuple):
    """The data of an `imported` event in the board's own journal."""

    source: str
    scope: str
    # The id of each card that was added, with its row's marks.
    cards: dict[str, str]
    # The ids of the columns that were added.
    columns: tuple[str, ...] = ()
    # These three are for a tracker's export, which may come in parts. (project, alias, card id):
    aliases: tuple[tuple[str, str, str], ...] = ()
    # The links whose other end had not been imported.
    open_links: tuple[NamedLink, ...] = ()
    # The ids of the earlier cards that got a link to one of `cards`.
    linked: tuple[str, ...] = ()


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else ()


def _rows(value: Any, length: int) -> list[list[str]]:
    return [list(map(str, row)) for row in _listed(value) if len(_listed(row)) == length]


def records(folder: BoardFolder) -> list[ImportRecord]:
    found = (
        event.data for event in journal.read(folder.journal(BOARD)).events if event.type == EventType.IMPORTED
    )
    return [
        ImportRecord(
            str(data.get("source")),
            str(data.get("scope")),
            {key: str(marks) for key, marks in cards.items()},
            tuple(map(str, _listed(data.get("columns")))),
            tuple((project, alias, card) for project, alias, card in _rows(data.get("aliases"), 3)),
            tuple(
                NamedLink(card, project, LinkKind(kind), name)
                for card, project, kind, name in _rows(data.get("open_links"), 4)
                if kind in tuple(LinkKind)
            ),
            tuple(map(str, _listed(data.get("linked")))),
        )
        for data in found
        if isinstance(cards := data.get("cards"), dict)
    ]


def card_id(scope: str, key: str) -> str:
    number = int(id_from(scope, key), 16)
    return "card-" + "".join(_ALPHABET[number // 36**place % 36] for place in range(_ID_LENGTH))


def plain_key(key: str) -> str:
    """As it compares: `#7` is `7`, and so is the `007` or `7.0` that a spreadsheet may make of it."""
    key = " ".join(key.casefold().split()).removeprefix("#")
    return (number.lstrip("0") or "0") if (number := key.removesuffix(".0")).isdecimal() else key


def project_of(key: str) -> str:
    """The `shop` of `SHOP-12`. Empty for what is not a tracker's key."""
    return found[1] if (found := re.fullmatch(r"(\w+)-\d+", plain_key(key))) else ""


def keys_of(drafts: Sequence[CardDraft]) -> list[str]:
    """A row with no id goes by its title. Repeats are counted, so that each stays a card of its own."""
    seen: Counter[str] = Counter()
    keys = []
    for draft in drafts:
        key = plain_key(draft.key) or "\n" + " ".join(draft.title.casefold().split())
        seen[key] += 1
        keys.append(key if seen[key] == 1 else f"{key}\n{seen[key]}")
    return keys


def marks_of(draft: CardDraft, source: str) -> str:
    """Digests of what, besides its key, shows that a row is the same one. Any one of them will do."""
    if not draft.key:
        signs = [folded(draft.description), source]
    else:
        signs = [folded(draft.title)]
        # Many rows share a day, but hardly a second.
        if draft.created.count(":") > 1 and "00:00:00" not in draft.created:
            signs.append(draft.created)
    return " ".join(id_from(place, sign)[:8] for place, sign in enumerate(signs))


def scope_of(
    batch: ImportBatch, keys: Sequence[str], marks: Sequence[str], earlier: Sequence[ImportRecord]
) -> str:
    """A file is an earlier one if most of the keys that both have stand for the same rows.

    Its name only breaks a tie: exports are renamed, and unrelated ones are all called issues.csv.
    A tracker's keys name their project, so its exports that share no key are parts of one source.
    """
    if batch.scope:
        return batch.scope
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for record in (record for record in earlier if record.scope.startswith(f"{batch.kind}:")):
        rows[record.scope] |= record.cards
    named = {record.scope for record in earlier if record.source == batch.name}
    # An issue that moves while the parts are exported can be in one of them twice.
    is_keyed = batch.tracker and all(project_of(draft.key) for draft in batch.drafts)
    start = f"{batch.kind}:{batch.tracker}:" if is_keyed else f"{batch.kind}:"
    best, most = start + id_from(sorted(zip(keys, marks, strict=True))), 0
    for scope, known in rows.items():
        pairs = ((known.get(card_id(scope, key)), mark) for key, mark in zip(keys, marks, strict=True))
        alike = [not set(old.split()).isdisjoint(new.split()) for old, new in pairs if old]
        if 2 * sum(alike) + (scope in named) > len(alike) and sum(alike) > most:
            best, most = scope, sum(alike)
        elif is_keyed and scope.startswith(start) and not (alike or most):
            best = scope
    return best
