"""Operations that only look. What a list does not need is imported where it is used."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

from kanban_desktop.model.card import Card, Summary, short_id, spellings
from kanban_desktop.model.card_filter import CardFilter
from kanban_desktop.model.columns import STATUSES, Columns
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.events import BOARD, Event
from kanban_desktop.model.journal_facts import NO_FACTS, JournalFacts
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot, is_closed, status_of
from kanban_desktop.model.text import one_line, quoted
from kanban_desktop.ops.declarations import Help, Id, Reading, reads
from kanban_desktop.store import card_search, leases, scan

Limit = Annotated[int, Help("show at most this many; 0 shows all", ("--limit",))]
_SORTS: dict[str, Callable[[Summary], Any]] = {
    "priority": lambda card: card.priority,
    "created": lambda card: card.created_at,
    "updated": lambda card: -card.updated_at,
    "id": lambda card: card.id,
}
Sort = Annotated[str | None, Help(f"by one of {', '.join(_SORTS)}", ("--sort",))]
Labelled = Annotated[Sequence[str], Help("with one of these labels", ("-l", "--label"), commas=True)]
PartOf = Annotated[str | None, Help("the parts of this card", ("--parent",))]
Mine = Annotated[bool, Help("only those that you hold", ("-m", "--mine"))]


class CardDetail(NamedTuple):
    card: Card
    summary: Summary
    columns: Columns
    lease: Lease | None
    # The cards that it waits for and that still exist.
    needs: tuple[Summary, ...]
    # Ends with the outside edit that has yet to reach the journal, if there is one.
    events: tuple[Event, ...]
    skipped_events: int
    preamble: str
    # The SHA-256 of each attachment whose content the board lacks.
    missing_contents: tuple[str, ...] = ()
    # The nearest few, its parent first.
    ancestors: tuple[Card, ...] = ()
    children: tuple[Summary, ...] = ()
    # Of all its events, even if `events` has only the last.
    facts: JournalFacts = NO_FACTS


class CardListing(NamedTuple):
    board: Snapshot
    cards: Sequence[Summary]
    # Before the limit.
    total: int
    # Of some of the cards, as `Store.metrics` gives them. A list for a person needs none.
    metrics: Callable[[Sequence[Summary]], dict[str, bytes]]


@reads("task.get", "task show")
def show(reading: Reading, card: Id, last_events: int | None = None) -> CardDetail:
    """Show one card."""
    from kanban_desktop.ops import family
    from kanban_desktop.store import attached_files, journal, outside_edits

    # A caller that needs few of its events, or none, says so: there may be thousands.
    if last_events is not None and last_events < 0:
        raise UsageError(Message("The limit cannot be negative."))
    store = reading.store
    found = store.named(card)
    needs = filter(None, map(store.needed, found.card.depends_on))
    edit = outside_edits.pending(store, found, reading.now)
    events, facts = found.events(last_events), found.digest.facts
    if edit:
        facts = found.digest.after(journal.History((edit,))).facts
        events = () if last_events == 0 else (*events, edit)[-(last_events or 0) :]
    lease = leases.read(store.folder, found.card.id)
    home = store.folder.attachments
    children = store.index.with_parent((found.card.id, short_id(found.card.id)))
    return CardDetail(
        found.card,
        found.summary,
        store.columns(),
        lease,
        tuple(needs),
        events,
        found.digest.skipped,
        found.preamble,
        tuple(one.sha256 for one in found.card.attachments if not attached_files.is_there(home, one)),
        family.ancestors(store, found.card),
        tuple(one for one in children if one.id != found.card.id),
        facts,
    )


def _listing(reading: Reading, board: Snapshot, cards: Iterable[Summary], limit: int) -> CardListing:
    if limit < 0:
        raise UsageError(Message("The limit cannot be negative."))
    found = [card for card in cards if not card.broken]
    shown, store = found[: limit or None], reading.store
    return CardListing(
        board, shown, len(found), lambda some: store.despite_index(lambda: store.metrics(some))
    )


@reads("task.list", "task list")
def list_cards(
    reading: Reading,
    status: Annotated[Sequence[str], Help(", ".join(STATUSES), ("-s", "--status"), commas=True)] = (),
    labels: Labelled = (),
    parent: PartOf = None,
    ready: Annotated[bool, Help("only those in Ready that wait for nothing", ("--ready",))] = False,
    closed: Annotated[bool, Help("include done and cancelled cards", ("-a", "--all"))] = False,
    sort: Sort = None,
    limit: Limit = 200,
    mine: Mine = False,
) -> CardListing:
    """List the open cards."""
    for name, allowed in [*((name, STATUSES) for name in status), *([(sort, tuple(_SORTS))] if sort else [])]:
        if name not in allowed:
            raise UsageError(
                Message("{name} is not one of {allowed}.", name=quoted(name), allowed=", ".join(allowed))
            )
    board = reading.snapshot()
    parent_id = reading.store.named(parent).card.id if parent else None
    by_label = CardFilter(labels=frozenset(label.casefold() for label in labels))
    cards = by_label.among(board, list(board))
    if status:
        cards = [card for card in cards if status_of(card, board.columns) in status]
    elif not closed:
        cards = [card for card in cards if not is_closed(card, board.columns)]
    if parent_id:
        cards = [card for card in cards if parent_id in spellings(card.parent)]
    if ready:
        cards = list(filter(board.is_claimable, cards))
    if mine:
        cards = [card for card in cards if board.is_held_by(card, reading.actor)]
    return _listing(reading, board, sorted(cards, key=_SORTS[sort]) if sort else cards, limit)


@reads("task.ready", "task ready")
def ready_cards(
    reading: Reading,
    labels: Labelled = (),
    parent: PartOf = None,
    sort: Sort = "priority",
    limit: Limit = 200,
) -> CardListing:
    """List the cards that can be claimed, most urgent first."""
    found: CardListing = list_cards.function(reading, (), labels, parent, ready=True, sort=sort, limit=limit)
    return found


@reads("task.search", "task search")
def search(
    reading: Reading,
    text: Annotated[
        str,
        Help(
            "words that a card must all have; also label:, parent:, assignee:, state:, file:, since:, before:"
        ),
    ],
    limit: Limit = 200,
) -> CardListing:
    """Find cards, closed ones too, by any of their text or a file that they changed."""
    board, wanted = reading.snapshot(), CardFilter.parse(one_line(text))
    if wanted.fault or not wanted:
        raise UsageError(wanted.fault or Message("Say what to search for."))
    with_words = card_search.files_with(reading.store, wanted.words, reading.now) if wanted.words else set()
    return _listing(reading, board, wanted.among(board, list(board), with_words), limit)


@reads("task.files_with")
def files_with(reading: Reading, words: Sequence[str]) -> set[str]:
    """The card files whose text has all these words, which are in folded case."""
    return card_search.files_with(reading.store, list(map(one_line, words)), reading.now, again=True)


@reads("task.deleted")
def deleted(reading: Reading) -> list[Card]:
    """The cards that have a journal and no file, latest first."""
    from kanban_desktop.model.reducer import last_state
    from kanban_desktop.store import journal

    board, folder = reading.snapshot(), reading.store.folder
    present = {BOARD, *(card.id for card in board.files.values())}
    ids = (name.removesuffix(".jsonl") for name in scan.names_in(folder.journals))
    histories = (journal.events_or_none(folder.journal(one)) for one in ids if one not in present)
    latest_first = sorted(filter(None, histories), key=lambda events: -events[-1].at)
    return list(filter(None, map(last_state, latest_first)))


@reads("lease.list")
def held(reading: Reading) -> dict[str, Lease]:
    """Every lease, by its card's id."""
    return leases.read_all(reading.store.folder)
