"""Copies of the whole board, and trimming the journal once one has been made."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from kanban_desktop import held_files
from kanban_desktop.model import activity
from kanban_desktop.model.card import new_id
from kanban_desktop.model.clock import DAY_MS
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import APP, BOARD, Actor, Event, id_from
from kanban_desktop.model.reducer import WHOLE, last_state, whole
from kanban_desktop.model.snapshot import Snapshot, is_closed, status_of
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops.declarations import Conducting, Help, conducts
from kanban_desktop.ops.history import attachment_history
from kanban_desktop.settings import user_folders
from kanban_desktop.store import disk, journal
from kanban_desktop.store.folder import NAME

_EVENTS_KEPT = 1000


def _overview(board: Snapshot) -> Iterator[str]:
    for column in board.columns:
        yield f"## {column.title}\n"
        yield from (
            f"- {card.id} ({status_of(card, board.columns)}): {card.title}" for card in board.lane(column)
        )
        yield ""


@conducts("board.snapshot", "snapshot")
def take(
    at: Conducting,
    out: Annotated[str | None, Help("the folder to put it in; else your data folder", ("--out",))] = None,
) -> dict[str, Any]:
    """Copy the board, with all its history, into a new folder that opens as a board."""
    folder = at.store.folder
    own = (
        user_folders.data_folder()
        / "snapshots"
        / f"{folder.project.name}-{id_from(str(folder.project))[:12]}"
    )
    home = disk.typed_path(out) if out else own
    if home.is_relative_to(folder.root):
        raise UsageError(f"A snapshot cannot be kept inside {folder.name}.")
    target = home / new_id(activity.iso(at.now)[:19].replace(":", ""))
    with at.store.locked(), disk.saving("the snapshot"):
        board = at.store.snapshot()
        # Copying one could fill the disk, and the snapshot's board could not read it.
        too_large = [one for one in folder.journals.glob("*.jsonl") if disk.size_of(one) > journal.MAX_BYTES]
        left_out = {folder.root: [folder.local.name], folder.journals: [one.name for one in too_large]}
        try:
            shutil.copytree(
                folder.root,
                target / NAME,
                symlinks=True,
                ignore=lambda where, _names: left_out.get(Path(where), []),
            )
            if folder.name != NAME and folder.profile.is_file():
                shutil.copy2(folder.profile, target / NAME / folder.profile.name, follow_symlinks=False)
            disk.replace_text(target / "board.md", "\n".join(_overview(board)))
        except BaseException:
            held_files.discard_folder(target)
            raise
    return {
        "path": str(target),
        "tasks": len(board.files),
        "created_at": at.now,
        "oversized": [str(journal.oversized(one.stem)) for one in too_large],
    }


def _compacted(events: Sequence[Event]) -> list[Event]:
    """Its lasting events, its moves, and one event with the whole card in place of the rest."""
    end = [events[-1]] if events[-1].type == EventType.DELETED else []
    past, card = events[: len(events) - len(end)], last_state(events)
    # Later than all that it stands for, should a merge bring those back.
    if not (card and past) or any(one.at <= past[-1].at + 1 for one in end):
        return list(events)
    sources = [one.data["source"] for one in past if one.type in WHOLE and one.data.get("source")]
    data = {"card": whole(card)} | ({"source": sources[-1]} if sources else {})
    kept = [
        one
        for one in past
        if one.type != EventType.COMPACTED
        and (one.type in types_with(Trait.WHOLE_CARD | Trait.OUTLASTS_COMPACTION) or "column" in one.changes)
    ]
    return [
        *kept,
        Event(card.id, EventType.COMPACTED, past[-1].at + 1, Actor(ActorKind.LOOP, APP), data=data),
        *end,
    ]


@conducts("board.compact", "compact")
def compact(
    at: Conducting,
    keep_days: Annotated[
        int, Help("keep every event of this many days; 30 by default", ("--keep-days",))
    ] = 30,
) -> dict[str, Any]:
    """Take a snapshot, then trim the journals of cards that were closed long ago."""
    if keep_days < 0:
        raise UsageError("--keep-days takes a number from 0.")
    folder, trimmed, removed = at.store.folder, [], 0
    with at.store.locked():
        snapshot, board, histories = take.function(at), at.store.snapshot(), journal.read_all(folder)
        moments = sorted(event.at for history in histories.values() for event in history.events)
        before = min([at.now - keep_days * DAY_MS, *moments[-_EVENTS_KEPT:]])
        unused = attachment_history.remove_unused(at.store, histories, at.now - keep_days * DAY_MS)
        for card_id, history in histories.items():
            events, skipped = history.events, history.skipped
            card = board.card(card_id) or board.files.get(f"{card_id}.md")
            is_over = not card or (is_closed(card, board.columns) and not (card.broken or card.lands_on))
            # A line that cannot be read may be a later version's.
            if card_id == BOARD or not is_over or skipped or not events or events[-1].at >= before:
                continue
            if len(kept := _compacted(events)) < len(events):
                disk.replace_text(folder.journal(card_id), "".join(map(journal.line, kept)))
                at.store.guard.forget(card_id)
                trimmed.append(card_id)
                removed += len(events) - len(kept)
    return {
        "snapshot": snapshot["path"],
        "tasks": trimmed,
        "removed_events": removed,
        "kept_events": len(moments) - removed,
        "removed_attachments": unused,
    }
