"""Mending a card that has git's conflict marks, by merging its two sides field by field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.card_merge import FieldConflict, Side
from kanban_desktop.model.errors import (
    BoardError,
    MissingCardError,
    UnreadableError,
    UnreadableJournalError,
    UsageError,
)
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.reducer import changes_between, replay
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.ops.declarations import Conducting, Help, conducts
from kanban_desktop.store import disk, git_queries, journal, scan
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.conflicts import MergedCard

_SHOWN = 300
_MARK = re.compile(rb"^(?:<{7}|\|{7}|={7}|>{7})[^\n]*\n?", re.MULTILINE)


def _git(store: Store, *arguments: str) -> str:
    return "" if store.is_served else git_queries.ask(store.folder, *arguments)


def tried(store: Store, file: str, choices: Mapping[str, Side]) -> "MergedCard":
    """Writes nothing."""
    from kanban_desktop.store import card_file, conflicts

    try:
        source = disk.read_text(store.folder.cards / file)
        versions = conflicts.versions_in(source)
        versions = versions._replace(
            base=_git(store, "cat-file", "blob", f":1:./cards/{file}") or versions.base
        )
        events = journal.read(store.folder.journal(card_file.parse(versions.ours, file).card.id)).events
        merged = conflicts.merge(versions, file, events, choices, like=source)
    except FileNotFoundError:
        raise MissingCardError(Message("The card file {file} is gone.", file=file)) from None
    except UnreadableJournalError:
        raise
    except UnreadableError as error:
        raise UnreadableError(
            Message(
                "{file} has a merge conflict, and one side cannot be read: {error}. Mend it in an editor.",
                file=file,
                error=error,
            )
        ) from error
    return merged


def question(store: Store, card: Summary, clashes: Sequence[FieldConflict]) -> str:
    def shown(clash: FieldConflict, value: str) -> str:
        # Of a long text, the lines that differ.
        shared = set(clash.ours.split("\n")) & set(clash.theirs.split("\n"))
        value = "\n".join(line for line in value.split("\n") if line not in shared)
        column = store.columns().find(value) if clash.field == "column" else None
        return f"“{shortened(column.title if column else value, _SHOWN)}”"

    listed = joined(
        "; ",
        (
            Message(
                "{field} is {ours} in ours and {theirs} in theirs",
                field=one.field,
                ours=shown(one, one.ours),
                theirs=shown(one, one.theirs),
            )
            for one in clashes
        ),
    )
    return Message(
        "Both sides of a merge changed {title}: {listed}. Choose with `kanban task merge "
        "{card} --ours {field}`, or with --theirs.",
        title=quoted(card.title),
        listed=listed,
        card=short_id(card.id),
        field=clashes[0].field,
    )


def _level_journal(at: Conducting, merged: "MergedCard", choices: Mapping[str, Side]) -> None:
    """So that replay gives the merged card, and the timeline keeps each value that lost."""
    path = at.store.folder.journal(merged.card.id)
    # A board that lacked the union rule has marks in its journal too.
    if _MARK.search(lines := journal.content_of(path)):
        disk.replace_text(path, _MARK.sub(b"", lines).decode("utf-8", "replace"))
    events = journal.read(path).events
    known = replay(events) or merged.card
    changes = changes_between(known, replace(merged.card, updated_at=known.updated_at))
    lost = joined(
        "\n",
        (
            Message(
                "Not kept, for {field}: {theirs}",
                field=one.field,
                theirs=one.theirs if choices[one.field] == Side.OURS else one.ours,
            )
            for one in merged.clashes
        ),
    )
    if changes or lost:
        # Not now: a rebase may still bring later changes, which must come after this one.
        moment = events[-1].at if events else at.now
        event = Event(known.id, EventType.MERGED, moment, at.board.actor, changes, data={"text": lost})
        at.store.folder.prepare_journals()
        disk.append_text(path, journal.line(event))


def _conflicted(store: Store, name: str) -> Summary:
    cards = [card for card in store.snapshot() if card.is_conflicted]
    found = [card for card in cards if name in (card.id, card.file)]
    found = found or [card for card in cards if card.id.casefold().endswith(name.casefold())]
    if len(found) > 1:
        raise UsageError(Message("Several ids end in {name}. Give more of it.", name=quoted(name)))
    if not found:
        raise BoardError(
            Message("No card {name} has a merge conflict.", name=quoted(name)), reason="no_conflict"
        )
    return found[0]


def write(at: Conducting, card: Summary, choices: Mapping[str, Side]) -> "MergedCard":
    """With the board's lock held."""
    store, merged = at.store, tried(at.store, card.file, choices)
    if unsettled := [one for one in merged.clashes if one.field not in choices]:
        clashes = [one._asdict() for one in unsettled]
        raise BoardError(question(store, card, unsettled), reason="clash", clashes=clashes)
    with disk.saving(Message("the merge")):
        _level_journal(at, merged, choices)
    disk.replace_text(store.folder.cards / card.file, merged.text)
    scan.reread(store.folder, store.index, [card.file])
    # Git goes on with its merge or rebase only once the files are marked as resolved.
    paths = [f"cards/{card.file}", f"journal/{merged.card.id}.jsonl"]
    if _git(store, "ls-files", "--unmerged", "--", *paths):
        _git(store, "add", "--", *(path for path in paths if (store.folder.root / path).exists()))
    return merged


@conducts("task.merge", "task merge")
def merge(
    at: Conducting,
    card: Annotated[str, Help("a card's id, or any unique ending of it")],
    ours: Annotated[Sequence[str], Help("fields that keep our value", ("--ours",), commas=True)] = (),
    theirs: Annotated[Sequence[str], Help("fields that take their value", ("--theirs",), commas=True)] = (),
) -> dict[str, Any]:
    """Merge the two sides of a card that has git's conflict marks, field by field."""
    if both := set(ours) & set(theirs):
        raise UsageError(
            Message("Give {both} to --ours or to --theirs, not to both.", both=quoted(min(both)))
        )
    choices = dict.fromkeys(ours, Side.OURS) | dict.fromkeys(theirs, Side.THEIRS)
    with at.store.locked():
        merged = write(at, _conflicted(at.store, card), choices).card
    return {"id": merged.id, "title": merged.title, "merged": True}
