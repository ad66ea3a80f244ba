"""Writing the journal out as files by day, and taking such files in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop.model import activity
from kanban_desktop.model.card import is_id
from kanban_desktop.model.clock import read_moment
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, OUTSIDE, Event, id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import WHOLE, replay
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import lease_rules
from kanban_desktop.ops.declarations import Conducting, Help, conducts, writes
from kanban_desktop.ops.history import agent_kanban, attachment_history, template_transfer
from kanban_desktop.store import columns_file, disk, journal, outside_edits
from kanban_desktop.store.folder import ATTACHMENTS, NAME, TEMPLATES, BoardFolder
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

_PROVISIONAL = "provisional"
MAX_IMPORT_BYTES = 200 * 1024 * 1024


def _values_in(path: Path) -> list[Any]:
    return [journal.values_in(line) for line in path.read_bytes().splitlines() if line.strip()]


def _all_events(store: Store, histories: Mapping[str, journal.History], now: int) -> list[Event]:
    """With provisional ones for what was done outside the app, and may yet be taken back there."""
    board = store.snapshot()
    pending = [
        event
        for card in filter(board.is_editable, board)
        for event in outside_edits.unjournaled(store, store.read(card.file), now)
    ]
    for card_id, history in histories.items():
        if not board.needed(card_id) and replay(events := history.events):
            pending.append(
                Event(card_id, EventType.DELETED, events[-1].at + 1, OUTSIDE, id=id_from(events[-1].id))
            )
    marked = (replace(event, data={**event.data, _PROVISIONAL: True}) for event in pending)
    return [*(event for history in histories.values() for event in history.events), *marked]


def _settled(theirs: Sequence[Event], own: Sequence[Event]) -> list[Event]:
    """A provisional event counts only while nothing has happened to its card since."""
    sure = [event for event in theirs if _PROVISIONAL not in event.data]
    latest = max((event.at for event in (*sure, *own)), default=0)
    pending = sorted(
        (one for one in theirs if _PROVISIONAL in one.data and one.at >= latest), key=lambda one: one.at
    )
    last = {event.type: event for event in pending}.values()
    return [
        *sure,
        *(
            replace(one, data={key: value for key, value in one.data.items() if key != _PROVISIONAL})
            for one in last
        ),
    ]


@conducts("board.export", "export")
def export(
    at: Conducting,
    out: Annotated[str | None, Help(f"the folder; else {NAME}/local/export", ("--out",))] = None,
    since: Annotated[str | None, Help("only from this date, or epoch milliseconds", ("--since",))] = None,
) -> dict[str, Any]:
    """Write the board's events as one file for each day. A file that is there only gains lines."""
    store, start = at.store, read_moment(since) if since else 0
    target = disk.typed_path(out) if out else store.folder.local / "export"
    if target.is_relative_to(store.folder.root) and not target.is_relative_to(store.folder.local):
        raise UsageError(f"An export cannot go among the board's own files in {store.folder.name}.")
    with store.locked():
        histories = journal.read_all(store.folder)
        events, board = _all_events(store, histories, at.now), store.snapshot()
    days = defaultdict(list)
    for event in sorted((event for event in events if event.at >= start), key=lambda event: event.at):
        days[target / f"events-{activity.iso(event.at)[:10].replace('-', '')}.jsonl"].append(event)
    templates = template_transfer.copy([store.folder.templates], target / TEMPLATES, overwrite=True)
    with disk.saving("the export"):
        target.mkdir(parents=True, exist_ok=True)
        for path, of_day in days.items():
            there = (
                set(map(journal.line, filter(None, map(_ours, _values_in(path))))) if path.exists() else ()
            )
            disk.append_text(path, "".join(line for line in map(journal.line, of_day) if line not in there))
        if templates.added and not journals_in(target):
            # An import knows an export by these files.
            (target / "events.jsonl").touch()
        disk.replace_text(target / "columns.json", columns_file.render(board.columns))
    exported = (event for of_day in days.values() for event in of_day)
    copied = attachment_history.copy(exported, [store.folder.attachments], target / ATTACHMENTS)
    left_out = [card.file for card in board if not board.is_editable(card)]
    return {
        "path": str(target),
        "files": [path.name for path in days],
        "events": sum(map(len, days.values())),
        "unreadable": left_out,
        "oversized": journal.refusals_in(histories),
        "attachments": copied.added,
        "missing_attachments": copied.missing,
        "templates": templates.added,
        "templates_left_out": templates.left_out,
    }


def journals_in(folder: Path) -> list[Path]:
    """Those of an export, a snapshot, or either tool's project folder."""
    places = (folder, *(folder / inner / "journal" for inner in (".", BoardFolder(folder).name, ".kanban")))
    return next(filter(None, (sorted(one.glob("*.jsonl")) for one in places)), [])


def _files_in(source: Path) -> list[Path]:
    found = [source] if source.is_file() else journals_in(source)
    if not found:
        raise UsageError(f"There is no .jsonl file in {source}, and nothing else to import.")
    if sum(map(disk.size_of, (path.resolve() for path in found))) > MAX_IMPORT_BYTES:
        raise UsageError("The import is over the limit of 200 MB.")
    return [path for path in found if path.is_file()]


def _ours(values: Any) -> Event | None:
    card_id = values.get("card") if isinstance(values, dict) else None
    if not (isinstance(card_id, str) and (card_id == BOARD or is_id(card_id))):
        return None
    if not (event := journal.event_in(values, card_id)) or "id" in event.changes:
        return None
    with suppress(UnicodeEncodeError):
        journal.line(event).encode()
        return event if event.type not in WHOLE or event.data["card"].get("id") == card_id else None
    return None


def _new(at: Conducting, events: Iterable[Event]) -> dict[str, list[Event]]:
    by_card = defaultdict(list)
    # A board keeps its own columns.
    for event in (
        event
        for event in events
        if event.card != BOARD or event.type in (EventType.PLAN, EventType.PLAN_ATTACHED)
    ):
        by_card[event.card].append(event)
    found = {}
    for card_id, theirs in by_card.items():
        own = list(journal.read(at.store.folder.journal(card_id)).events)
        with suppress(UnreadableError):
            if card := at.store.with_id(card_id):
                own += outside_edits.unjournaled(at.store, card, at.now)
        known = {event.id for event in own}
        compacted = max((event.at for event in own if event.type == EventType.COMPACTED), default=0)
        distinct = {event.id: event for event in _settled(theirs, own)}.values()
        new = [event for event in distinct if event.id not in known and event.at >= compacted]
        if new and (own or card_id == BOARD or any(event.type in WHOLE for event in new)):
            found[card_id] = new
    return found


def _like(columns: Columns, theirs: Column) -> Column | None:
    by_role = columns.with_role(theirs.acts_as) if theirs.acts_as != Role.CUSTOM else None
    return columns.find(theirs.title) or by_role


@writes("journal.take_in")
def take_in(tx: "Transaction", events: Mapping[str, Sequence[Event]], columns: Columns | None) -> None:
    """`columns` are those of the board that the events come from."""
    lease_rules.refuse_if_launched(tx)
    for card_id, new in events.items():
        if card_id == BOARD:
            tx.events += new
            continue
        tx.take_in(card_id, new)
        card = tx.maybe(card_id)
        if card and columns and not tx.columns.find(card.column) and (theirs := columns.find(card.column)):
            if like := _like(tx.columns, theirs):
                tx.record(EventType.MOVED, replace(card, column=like.id))
            else:
                tx.set_columns(Columns((*tx.columns, theirs)))


@conducts("board.import")
def import_events(
    at: Conducting, source: str, dry_run: bool = False, keep_project: bool = False
) -> dict[str, Any]:
    """Merge another journal into this board's. What the board has already is not added again."""
    try:
        paths = _files_in(disk.typed_path(source))
        lines = [values for path in paths for values in _values_in(path)]
    except OSError as error:
        raise UsageError(
            Message("{path} cannot be read: {error}.", path=source, error=error.strerror)
        ) from error
    described = (folder / "columns.json" for folder in paths[0].resolve().parents[:2])
    columns = next((columns_file.read(path) for path in described if path.exists()), None)
    ours, foreign = list(filter(None, map(_ours, lines))), list(filter(agent_kanban.is_line, lines))
    torn = len(lines) - len(ours) - len(foreign)
    home = paths[0].resolve().parents[1]
    is_board = BoardFolder.at(home).root == home
    if is_board and disk.typed_path(source).is_dir():
        # A whole board, whose files may be ahead of its journal.
        with closing(Store(BoardFolder.at(home))) as other:
            theirs = _all_events(other, journal.read_all(other.folder), at.now)
            ours += [event for event in theirs if _PROVISIONAL in event.data]
    their_templates = [
        paths[0].resolve().parent / TEMPLATES,
        *([home / TEMPLATES] if is_board else []),
    ]
    if not (ours or foreign) and (lines or not any(map(Path.is_dir, their_templates))):
        raise BoardError(f"No line in {source} is an event of this app's or of agent-kanban's, in UTF-8.")
    with at.store.locked():
        at.store.refresh()
        translation = agent_kanban.Translation(at.store.columns(), keep_project=keep_project)
        translation.take(foreign)
        new = _new(at, events := [*ours, *translation.events])
        # Of known events too, so that importing again brings a content that was missing.
        beside = [folder / ATTACHMENTS for folder in paths[0].resolve().parents[:2]]
        copied = attachment_history.copy(ours, beside, at.store.folder.attachments, dry_run=dry_run)
        if new and not dry_run:
            at.board.call(take_in, new, columns)
        templates = template_transfer.copy(
            their_templates, at.store.folder.templates, overwrite=False, dry_run=dry_run
        )
    added = sum(map(len, new.values()))
    return {
        "imported": added,
        "tasks": sorted(new.keys() - {BOARD}),
        "not_added": len(events) - added,
        "skipped_lines": torn + translation.skipped,
        "unknown_types": sorted(translation.unknown_types | journal.History(tuple(ours)).unknown_types),
        "attachments": copied.added,
        "missing_attachments": copied.missing,
        "templates": templates.added,
        "templates_left_out": templates.left_out,
        "dry_run": dry_run,
    }
