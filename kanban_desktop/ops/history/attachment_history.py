"""Attachments as the journal's tools need them: carried along with events, looked for, and cleared out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model import attachments
from kanban_desktop.model.attachments import Attachment
from kanban_desktop.model.events import Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.reducer import WHOLE, last_state, replay
from kanban_desktop.store import attached_files, disk
from kanban_desktop.store.journal import History
from kanban_desktop.store.store import Store


class CopiedAttachments(NamedTuple):
    added: int
    # The names of those that a card still lists, and whose content neither side has.
    missing: list[str]


def _lists_in(event: Event) -> Iterator[tuple[Attachment, ...]]:
    """The card's attachments before and after the event, in that order, where it gives them."""
    whole = [event.data["card"].get("attachments", [])] if event.type in WHOLE else []
    for value in (*event.changes.get("attachments", ()), *whole):
        with suppress(TypeError, ValueError):
            yield decode("attachments", value)


def named_in(events: Iterable[Event]) -> dict[str, Attachment]:
    """By SHA-256. Those that were taken off are among them, since that can be undone."""
    return {one.sha256: one for event in events for listed in _lists_in(event) for one in listed}


def _still_listed(events: Iterable[Event]) -> set[str]:
    latest = {event.card: listed for event in events for listed in _lists_in(event)}
    return {one.sha256 for listed in latest.values() for one in listed}


def copy(
    events: Iterable[Event], sources: Iterable[Path], target: Path, *, dry_run: bool = False
) -> CopiedAttachments:
    added, missing, sources, events = 0, [], list(sources), list(events)
    still_listed = _still_listed(events)
    for one in named_in(events).values():
        if attached_files.content_of(target, one):
            continue
        if content := next(filter(None, (attached_files.content_of(home, one) for home in sources)), None):
            added += 1
            if not dry_run:
                attached_files.save(target, content)
        elif one.sha256 in still_listed:
            missing.append(one.name)
    return CopiedAttachments(added, missing)


def missing_from(
    store: Store, histories: Mapping[str, History], *, deep: bool
) -> Iterator[tuple[str, Attachment]]:
    """With each one's card. Only `deep` reads them."""
    is_sound = attached_files.content_of if deep else attached_files.is_there
    for card_id, history in histories.items():
        if named_in(history.events) and (card := replay(history.events)):
            listed = attachments.distinct(card.attachments)
            yield from ((card_id, one) for one in listed if not is_sound(store.folder.attachments, one))


def remove_unused(store: Store, histories: Mapping[str, History], before: int) -> int:
    """The contents that were taken off their last card before then. Gives how many."""
    events = [event for history in histories.values() for event in history.events]
    unused = named_in(events).keys() - named_in(event for event in events if event.at >= before).keys()
    home, files = store.folder.attachments, store.snapshot().files
    # What cannot be read may still list one.
    is_in_doubt = any(card.broken for card in files.values()) or any(
        one.skipped or one.refusal for one in histories.values()
    )
    if not unused or is_in_doubt or home.is_symlink():
        return 0
    # A deleted card can be restored.
    cards = [last_state(history.events) for history in histories.values()]
    cards += [store.read(file).card for file in files]
    unused -= {one.sha256 for card in cards if card for one in card.attachments}
    paths = [home / sha256 for sha256 in unused if (home / sha256).is_file()]
    with disk.saving("the change"):
        for path in paths:
            held_files.remove(path)
    return len(paths)
