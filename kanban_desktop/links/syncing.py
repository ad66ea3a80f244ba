"""What the loop, the window and the commands ask of a board's links. All of it blocks."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from filelock import FileLock

from kanban_desktop.links import card_mapping, engine
from kanban_desktop.links import link as links
from kanban_desktop.links.connectors import KINDS, connected
from kanban_desktop.links.engine import SyncAction, SyncRound
from kanban_desktop.links.link import Link
from kanban_desktop.links.plane.connector import PlaneConnector
from kanban_desktop.links.sync_state import SyncRecord, SyncState
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.links.viking.connector import VikingConnector
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

_CLASHES_KEPT = 20
_NEVER = threading.Event()


class SyncResult(NamedTuple):
    link: Link
    actions: list[SyncAction]
    # What ended the round early.
    error: BoardError | None = None
    whole: bool = False


class SyncConflict(NamedTuple):
    at: int
    card: str


class LinkTestResult(NamedTuple):
    words: str
    # For Plane: the states that a project lacks, as "GAR: Blocked".
    missing_states: list[str]


def _ledger_of(folder: BoardFolder, name: str) -> SyncState:
    return SyncState(links.home_of(folder, name))


@contextmanager
def _alone(folder: BoardFolder, link: Link, stop: threading.Event) -> Iterator[SyncState]:
    lock = FileLock(links.home_of(folder) / f"{link.name}.lock")
    with disk.saving(Message("the link's lock")):
        while not lock.is_locked:
            if stop.is_set():
                raise OfflineError(Message("The sync was stopped."))
            with suppress(TimeoutError):
                lock.acquire(timeout=0.2)
    try:
        yield _ledger_of(folder, link.name)
    finally:
        lock.release()


@contextmanager
def _understood(link: Link) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        raise OfflineError(
            Message(
                "{link} sent a reply of a shape that is not known: {error}.",
                link=link.label,
                error=f"{error!r}",
            )
        ) from error


@contextmanager
def _round(board: Board, link: Link, stop: threading.Event, *, dry_run: bool = False) -> Iterator[SyncRound]:
    with _alone(board.folder, link, stop) as ledger:
        # It may have been removed while this waited.
        token = links.token_of(board.folder, links.named(board.folder, link.name))
        actions: list[SyncAction] = []
        try:
            with connected(link, token, ledger, stop) as source, _understood(link):
                yield SyncRound(board, link, source, ledger, dry_run, actions)
        finally:
            # A window tells of them, whichever process synced.
            new = [
                SyncConflict(board.clock(), one.card)
                for one in actions
                if one.what == "clash" and not dry_run
            ]
            ledger.memory["clashes"] = [*ledger.memory.get("clashes", ()), *new][-_CLASHES_KEPT:]
            ledger.save_memory()


def _note_outcome(board: Board, link: Link, synced: SyncResult, stop: threading.Event) -> None:
    problem = str(synced.error or next((one.detail for one in synced.actions if one.what == "failed"), ""))
    with suppress(BoardError), _alone(board.folder, link, stop) as ledger:
        links.named(board.folder, link.name)
        ledger.memory |= {"problem": problem} | ({} if synced.error else {"synced_at": board.clock()})
        ledger.save_memory()


def clashes_of(folder: BoardFolder, link: Link) -> list[SyncConflict]:
    return [SyncConflict(*one) for one in _ledger_of(folder, link.name).memory.get("clashes", ())]


def sync(
    board: Board, link: Link, stop: threading.Event = _NEVER, *, whole: bool = True, dry_run: bool = False
) -> SyncResult:
    """Without `whole`, it only sends what waits."""
    board.wait_until_loaded()
    actions: list[SyncAction] = []
    try:
        if not (whole or standing_of(board, link)["waiting"]):
            return SyncResult(link, [])
        with _round(board, link, stop, dry_run=dry_run) as one:
            actions = one.actions
            one.whole() if whole else one.outgoing()
            one.tend()
        synced = SyncResult(link, actions, whole=whole)
    except BoardError as error:
        synced = SyncResult(link, actions, error)
    if not dry_run:
        _note_outcome(board, link, synced, stop)
    return synced


def standing_of(board: Board, link: Link) -> dict[str, Any]:
    """Without the network. The keys are public."""
    ledger, kind = _ledger_of(board.folder, link.name), KINDS[link.kind]
    records = engine.waiting_records(board, ledger, kind)
    return {
        "name": link.name,
        "kind": link.kind,
        "url": link.url,
        "cards": len(ledger.records),
        "waiting": [{"task_id": one.card, "changes": engine.waiting_in(board, one, kind)} for one in records],
        "synced_at": ledger.memory.get("synced_at"),
        "problem": ledger.memory.get("problem") or None,
    }


def link_of(folder: BoardFolder, card: Summary) -> Link:
    return links.named(folder, card.link.partition(":")[0])


def claim(board: Board, card: Summary, stop: threading.Event) -> None:
    """Raises BoardError unless the ticket is now ours at its source."""
    with _round(board, link_of(board.folder, card), stop) as one:
        if not (record := one.ledger.records.get(card.id)) or record.is_gone:
            raise ConflictError(Message("Its ticket is not among yours in {link}.", link=one.link.label))
        one.claim(record)


def url_of(folder: BoardFolder, card: Summary) -> str:
    record = _ledger_of(folder, link_of(folder, card).name).records.get(card.id)
    return record.url if record else ""


def test(folder: BoardFolder, link: Link, token: str, *, create_states: bool = False) -> LinkTestResult:
    with (
        connected(links.checked(link), token, _ledger_of(folder, ".new"), _NEVER) as source,
        _understood(link),
    ):
        words = source.test()
        return LinkTestResult(
            words, source.missing_states(create=create_states) if isinstance(source, PlaneConnector) else []
        )


def add(folder: BoardFolder, link: Link, token: str, *, create_states: bool = False) -> LinkTestResult:
    """With the name of one that is there, it gives that a new token or mapping."""
    link = links.checked(link)
    for old in (old for old in links.all_of(folder) if old.name == link.name):
        if (old.kind, old.url, old.workspace) != (link.kind, link.url, link.workspace):
            raise BoardError(
                Message(
                    "The link {link} leads elsewhere. Remove it, or give this one another name.",
                    link=link.name,
                )
            )
    tested = test(folder, link, token, create_states=create_states)
    links.save(folder, link, token)
    return tested


def remove(board: Board, link: Link) -> int:
    """Its cards stay, as ordinary ones. Returns how many."""
    with _alone(board.folder, link, _NEVER):
        ids = [card.id for card in board.snapshot() if card.link.startswith(f"{link.name}:")]
        # The cards first: if this is cut off, the link is still there to be removed again.
        board.call(card_mapping.set_link, ids, "")
        links.forget(board.folder, link)
    return len(ids)


def places_of(board: Board, link: Link) -> list[str]:
    with _round(board, link, _NEVER) as one:
        return one.source.places()


def create_ticket(board: Board, link: Link, name: str, where: str) -> SyncResult:
    """It is queued first, so that it is made once even if this is cut off."""
    card = board.call(queries.show, name).card
    if card.link:
        raise BoardError(
            Message("{title} has a ticket already: {link}.", title=quoted(card.title), link=card.link)
        )
    places: list[str] = []
    with suppress(OfflineError):
        places = places_of(board, link)
        # A board of OpenViking's is only a folder.
        fits = where.casefold() in map(str.casefold, places) or (
            where and link.kind == links.OPENVIKING and not link.boards
        )
        if not fits and (where or len(places) != 1):
            raise BoardError(
                Message(
                    "Say where the ticket goes: {places}.", places=", ".join(places) or Message("give a name")
                ),
                places=places,
            )
        where = where or places[0]
    if not where or "/" in where or where.startswith("."):
        raise BoardError(Message("Say which project or board the ticket goes to."))
    with _alone(board.folder, link, _NEVER) as ledger:
        record = ledger.records.get(card.id) or SyncRecord(card.id, where=where, since=board.clock())
        # A try that was cut off may have made the ticket, but not in a place that does not exist.
        if places and record.where.casefold() not in map(str.casefold, places):
            record.where = where
        ledger.save(record)
    return sync(board, link, whole=False)


def related(board: Board, card: Summary) -> list[dict[str, Any]]:
    """OpenViking's tasks that are most like this card, on any of its boards."""
    for link in (link for link in links.all_of(board.folder) if link.kind == links.OPENVIKING):
        with _round(board, link, _NEVER) as one:
            assert isinstance(one.source, VikingConnector)
            cards = {record.ticket: record.card for record in one.ledger.records.values()}
            found = one.source.related(
                f"{card.title}\n{board.call(queries.show, card.id).card.description[:1000]}"
            )
            return [
                task | {"task_id": cards.get(task["key"])}
                for task in found
                if cards.get(task["key"]) != card.id
            ]
    raise BoardError(Message("Related tasks come from OpenViking, and this board has no link to it."))
