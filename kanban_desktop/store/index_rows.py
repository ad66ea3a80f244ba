"""What the index holds for a card file."""

import json

from kanban_desktop.model import changed_files, state_history, task_metrics
from kanban_desktop.model.card import LISTED_FIELDS, Card, Summary
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.journal_facts import NO_FACTS
from kanban_desktop.model.reducer import outside_edit
from kanban_desktop.store import disk, scan, stored_card
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import Index, IndexRow
from kanban_desktop.store.stored_card import StoredCard

_ASCII = bytes(range(128))
# In place of a stamp.
_ALWAYS_STALE = "broken"


def _folded(text: str) -> bytes:
    """As `text.casefold().encode()`, which is slow for a whole card once a single letter is not ASCII."""
    data = text.encode()
    others = data.translate(None, _ASCII).decode()
    return data.lower() if others == others.casefold() else text.casefold().encode()


def _history(found: StoredCard, known: Card, stamp: str) -> str:
    events = found.events()
    saved_at = max(found.digest.last_at, int(stamp.partition(" ")[0] or 0) // 1_000_000)
    edits = filter(None, [outside_edit(known, found.card, saved_at)])
    return json.dumps(state_history.of(found.card.id, (*events, *edits)))


def metrics_without_file(card: Summary) -> str:
    return task_metrics.as_text(Card(**{name: getattr(card, name) for name in LISTED_FIELDS}), NO_FACTS)


def row_of(folder: BoardFolder, index: Index, file: str, wanted: scan.Wanted) -> IndexRow | None:
    try:
        source, stamp = disk.read_stamped(folder.card_path(file))
        digests = None if wanted is scan.Wanted.WHOLE_JOURNAL else index
        found = stored_card.interpret(folder, file, source, digests)
    except FileNotFoundError:
        return None
    except UnreadableError as error:
        return IndexRow(stored_card.broken(folder, file, error), _ALWAYS_STALE, _folded(file))
    card, digest = found.card, found.digest
    if wanted is scan.Wanted.TO_SHOW and not digest.size:
        return IndexRow(found.summary, f"{stamp} 0")
    # A linked card shows its ticket's key in place of its id.
    names = card.id, card.link.partition(":")[2]
    texts = found.preamble, card.description, card.criteria, card.activity
    files = changed_files.search_words(digest.facts.files, index.fact)
    words = _folded("\n".join([*names, card.title, *card.labels, *texts, *files]))
    is_hurried = wanted in (scan.Wanted.QUICKLY, scan.Wanted.TO_SHOW)
    metrics = "" if is_hurried else task_metrics.as_text(card, digest.facts)
    if not digest.known:
        return IndexRow(found.summary, f"{stamp} {digest.size}", words, source, metrics)
    history = _history(found, digest.known, stamp) if found.read_history else None
    return IndexRow(found.summary, f"{stamp} {digest.size}", words, "", metrics, history)
