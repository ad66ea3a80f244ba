"""One card as its file and its journal tell it together."""

import os
import re
import zlib
from dataclasses import replace
from typing import NamedTuple

from kanban_desktop.model import handoff, old_marks, plans, recorded_work, task_metrics, work_state
from kanban_desktop.model.card import UNPLACED, Card, Summary, summarize
from kanban_desktop.model.errors import ConflictMarksError, UnreadableError
from kanban_desktop.model.events import replay
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line
from kanban_desktop.store import disk, journal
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


def interpret(folder: BoardFolder, file: str, source: str) -> StoredCard:
    # Imported here: a command that the index can answer should not pay for YAML.
    from kanban_desktop.store import card_file

    written, unsure, preamble = card_file.parse(source, file)
    has_journal = os.access(folder.journal_path(written.id), os.F_OK)
    history = journal.read(folder.journal(written.id)) if has_journal else journal.History()
    card, known = written, replay(history.events)
    if known:
        card = replace(written, **{name: getattr(known, name) for name in unsure})
        if card.cancelled and card.cancelled == known.cancelled:
            # The journal's text is a Message where the app wrote it.
            card = replace(card, cancelled=known.cancelled)
    card = old_marks.as_meant(card, known)
    if known:
        card = work_state.edit_outside(known, card)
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
