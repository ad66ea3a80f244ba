"""One card as its file and its journal tell it together."""

import os
import re
import zlib
from dataclasses import replace
from typing import NamedTuple

from kanban_desktop.model import handoff, old_marks, plans, recorded_work, task_metrics, work_state
from kanban_desktop.model.card import UNPLACED, Card, Summary, summarize
from kanban_desktop.model.errors import BoardError, ConflictMarksError, UnreadableError
from kanban_desktop.model.events import replay
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line
from kanban_desktop.store import columns_file, disk, journal
from kanban_desktop.store.folder import BoardFolder


class StoredCard(NamedTuple):
    file: str
    source: str
    # What the file says by itself.
    written: Card
    # What holds: the file, and the journal's values for the keys that were stripped from it.
    card: Card
    history: journal.History
    # The card after the journal's last event.
    known: Card | None
    preamble: str

    @property
    def summary(self) -> Summary:
        events = self.history.events
        found = summarize(self.card, self.file, zlib.crc32(self.source.encode(), len(events)))
        if not events:
            return found
        # A move by another program has yet to reach the journal.
        is_as_known = self.known is not None and self.known.column == self.card.column
        return found._replace(
            has_unread_handoff=bool(handoff.unread(events)),
            has_plan=bool(plans.versions(events)),
            moved_at=(is_as_known and task_metrics.moved_at(events)) or found.moved_at,
            commit=recorded_work.commit_in(events) if found.lands_on or found.changed else "",
            stacked_on=recorded_work.layers_in(events) if found.lands_on else (),
        )


def _changed_words(known: Card, card: Card) -> list[str]:
    return [name for name in ("title", "assignee") if getattr(card, name) != getattr(known, name)]


def _moved(folder: BoardFolder, known: Card, card: Card) -> Card:
    if not (card.cancelled or card.forced or card.blocked):
        return card
    try:
        columns = columns_file.read(folder.columns)
    except BoardError:
        return card
    left, entered = columns.find(known.column), columns.find(card.column)
    # A column has several names, and one that does not exist says nothing.
    return work_state.move_outside(known, card, entered.role) if entered and entered != left else card


def interpret(folder: BoardFolder, file: str, source: str) -> StoredCard:
    # Imported here: a command that the index can answer should not pay for YAML.
    from kanban_desktop.store import card_file

    written, _, preamble = parsed = card_file.parse(source, file)
    has_journal = os.access(folder.journal_path(written.id), os.F_OK)
    history = journal.read(folder.journal(written.id)) if has_journal else journal.History()
    card, known = written, replay(history.events)
    if known:
        card = parsed.completed(known)
        if card.updated_at == known.updated_at and (names := _changed_words(known, card)):
            # An edit in MWNN Kanban would have raised `updatedAt`.
            typed = card_file.parse(source, file, by_hand=True).card
            card = replace(card, **{name: getattr(typed, name) for name in names})
        if card.cancelled and card.cancelled == known.cancelled:
            # The journal's text is a Message where the app wrote it.
            card = replace(card, cancelled=known.cancelled)
    card = old_marks.as_meant(card, known)
    if known:
        card = work_state.edit_outside(known, card)
        if card.column != known.column:
            card = _moved(folder, known, card)
    return StoredCard(file, source, written, card, history, known, preamble)


def load(folder: BoardFolder, file: str) -> StoredCard:
    """Raises FileNotFoundError or UnreadableError."""
    return interpret(folder, file, disk.read_text(folder.card_path(file)))


def broken(folder: BoardFolder, file: str, error: UnreadableError) -> Summary:
    """An unreadable file, shown under its title and in its column where those can be made out."""
    try:
        source = disk.read_text(folder.cards / file)
    except (FileNotFoundError, UnreadableError):
        source = ""

    def guess(key: str) -> str:
        found = re.search(rf"^{key}:(.*)", source, re.MULTILINE)
        return one_line(found[1][:300]).strip('"') if found else ""

    name = file[: -len(".md")]
    return Summary(
        file,
        0,
        name,
        guess("title") or file,
        guess("column"),
        -UNPLACED,
        parent=guess("parent"),
        broken=Message("{cause}.", cause=error),
        is_conflicted=isinstance(error, ConflictMarksError),
    )
