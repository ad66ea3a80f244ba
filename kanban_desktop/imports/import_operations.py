"""The operations: what an import would add, adding it, and taking it back."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from kanban_desktop.imports import card_ids, list_columns
from kanban_desktop.imports.card_builder import BuiltCard, CardBuilder
from kanban_desktop.imports.card_ids import ImportRecord
from kanban_desktop.imports.draft_relations import DraftRelations, LateLinks
from kanban_desktop.imports.drafts import CardDraft, ImportBatch, ImportKind, StatusCategory
from kanban_desktop.model import plans
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.errors import BoardError, ConflictError, UsageError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, one_line, quoted, some
from kanban_desktop.ops import columns, lease_rules, placement, undo
from kanban_desktop.ops.declarations import Reading, reads, writes
from kanban_desktop.store import journal
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import MAX_CARDS

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


class ImportPreview(NamedTuple):
    new: list[BuiltCard]
    # The titles, in the source, of the cards that an earlier import brought.
    known: list[str]
    warnings: list[str]
    # The board's, with those that the import adds.
    columns: Columns
    record: ImportRecord
    late_links: list[LateLinks]

    @property
    def added_columns(self) -> list[str]:
        """Their titles."""
        return [self.columns.named(column).title for column in self.record.columns]


def _was_deleted(folder: BoardFolder, card_id: str) -> bool:
    """On purpose, and not by taking an import back."""
    last = journal.read(folder.journal(card_id)).events[-1:]
    return any(event.type == EventType.DELETED and "undoes" not in event.data for event in last)


def _repeated(drafts: list[CardDraft]) -> list[str]:
    counts = Counter(draft.key for draft in drafts if draft.key)
    names = [quoted(key) for key, count in counts.items() if count > 1]
    if not names:
        return []
    return [
        Message(
            "Several cards have the id {names}. Each is imported; a link means the first.", names=some(names)
        )
    ]


def _preview(batch: ImportBatch, board: Snapshot, folder: BoardFolder, now: int) -> ImportPreview:
    keys, earlier = card_ids.keys_of(batch.drafts), card_ids.records(folder)
    row_marks = [card_ids.marks_of(draft, batch.name) for draft in batch.drafts]
    scope = card_ids.scope_of(batch, keys, row_marks, earlier)
    ids = [card_ids.card_id(scope, key) for key in keys]
    drafts, marks = dict(zip(ids, batch.drafts, strict=True)), dict(zip(ids, row_marks, strict=True))
    present = {card_id for card_id in ids if board.needed(card_id)}
    # With none of its cards left, the source starts afresh.
    deleted = {
        card_id for card_id in ids if present and card_id not in present and _was_deleted(folder, card_id)
    }
    new = [card_id for card_id in ids if card_id not in present and card_id not in deleted]
    if len(board.files) + len(new) > MAX_CARDS:
        raise UsageError(
            Message(
                "With this import the board would be over the limit of {count} cards.",
                count=f"{MAX_CARDS:,}",
            )
        )

    parts = [record for record in earlier if record.scope == scope]
    relations = DraftRelations(drafts, new, scope, board, parts if batch.tracker else None)
    open_drafts = (drafts[card_id] for card_id in new if not drafts[card_id].is_archived)
    filled = {draft.status for draft in open_drafts if draft.category is not StatusCategory.DONE}
    all_columns = list_columns.with_lists(board.columns, batch.lists, filled)
    builder = CardBuilder(all_columns, one_line(batch.name), now)
    built = []
    for card_id in new:
        card, plan = builder.shape(drafts[card_id], card_id, relations.unlinked[card_id])
        card = replace(card, depends_on=relations.needs[card_id], parent="".join(relations.parents[card_id]))
        built.append(BuiltCard(card, plan))

    warnings = [*batch.warnings, *_repeated(batch.drafts), *builder.warnings(), *relations.warnings()]
    then = {key: mark for part in parts for key, mark in part.cards.items()}
    if batch.kind is not ImportKind.TEXT and (
        changed := [
            quoted(drafts[card_id].title)
            for card_id in ids
            if card_id in present
            and then.get(card_id, marks[card_id]).split()[:1] != marks[card_id].split()[:1]
        ]
    ):
        warnings.append(
            Message(
                "An import changes no card, so these keep their earlier words: {titles}.",
                titles=some(changed),
            )
        )
    if deleted:
        titles = some([quoted(drafts[card_id].title) for card_id in ids if card_id in deleted])
        warnings.append(
            Message(
                "What was deleted from the board stays deleted, and can be restored: {titles}.", titles=titles
            )
        )
    known = [one_line(drafts[card_id].title) for card_id in ids if card_id in present or card_id in deleted]
    added = tuple(column.id for column in all_columns if not board.columns.find(column.id))
    record = ImportRecord(
        one_line(batch.name),
        scope,
        {card_id: marks[card_id] for card_id in new},
        added,
        relations.aliases,
        tuple(relations.open_links),
        tuple(links.card for links in relations.late),
    )
    return ImportPreview(built, known, warnings, all_columns, record, relations.late)


@reads("import.preview")
def preview(reading: Reading, batch: ImportBatch) -> ImportPreview:
    """Show what an import would add."""
    return _preview(batch, reading.snapshot(), reading.store.folder, reading.now)


@writes("import.add")
def add(tx: "Transaction", batch: ImportBatch) -> None:
    """Add the cards that the board does not have yet, at the bottom of their columns."""
    lease_rules.refuse_if_launched(tx)
    found = _preview(batch, tx.store.snapshot(), tx.store.folder, tx.now)
    if found.record.columns:
        columns.set_columns(tx, found.columns.all)
    counts = Counter(built.card.column for built in found.new)
    places = {
        name: iter(placement.positions(tx, tx.columns.named(name), count)) for name, count in counts.items()
    }
    for card, plan in found.new:
        if (tx.store.folder.cards / f"{card.id}.md").exists():
            raise BoardError(Message("{card}.md is another card's file.", card=card.id))
        card = tx.create(replace(card, position=next(places[card.column])))
        # An import that was taken back has left its plan in the journal.
        if plan and not ((kept := plans.attached(tx.history(card.id))) and kept.body == plan):
            tx.record(
                EventType.PLAN,
                card,
                data={"title": "Imported plan", "body": plan, "text": Message("Imported plan")},
            )
    for links in found.late_links:
        card = tx.card(links.card)
        needs = tuple(dict.fromkeys((*card.depends_on, *links.needs)))
        tx.record(EventType.EDITED, replace(card, parent=links.parent or card.parent, depends_on=needs))
    if found.new:
        text = Message(
            "{cards} from {source}",
            cards=counted(len(found.new), "card", "cards"),
            source=found.record.source,
        )
        tx.record_on_board(EventType.IMPORTED, {**found.record._asdict(), "text": text})


def _last(board: Snapshot, folder: BoardFolder) -> ImportRecord:
    for record in reversed(card_ids.records(folder)):
        if cards := {key: mark for key, mark in record.cards.items() if board.needed(key)}:
            return record._replace(cards=cards)
    raise BoardError(Message("There is no import to take back."), reason="no_import")


@reads("import.last")
def last(reading: Reading) -> ImportRecord:
    """The latest import that still has cards on the board, with those cards."""
    return _last(reading.snapshot(), reading.store.folder)


def _unlink(tx: "Transaction", record: ImportRecord) -> None:
    for card in filter(None, map(tx.maybe, record.linked)):
        needs = tuple(other for other in card.depends_on if other not in record.cards)
        parent = "" if card.parent in record.cards else card.parent
        tx.record(EventType.EDITED, replace(card, parent=parent, depends_on=needs))


@writes("import.undo")
def take_back(tx: "Transaction", record: ImportRecord) -> None:
    """Delete an import's cards, unless one has been changed since, and its columns that are then empty."""
    lease_rules.refuse_if_launched(tx)
    steps = []
    for card_id in record.cards:
        if not (made := [event.id for event in tx.history(card_id) if event.type == EventType.CREATED]):
            raise ConflictError(
                Message("The journal no longer has the import of {card_id}.", card_id=card_id)
            )
        steps.append((card_id, made[-1]))
    emptied = [
        column
        for column in tx.columns
        if column.id in record.columns and record.cards.keys() >= set(columns.card_ids_in(tx, column))
    ]
    _unlink(tx, record)
    try:
        undo.undo.function(tx, steps)
    except ConflictError as error:
        raise ConflictError(
            Message("The import from {source} was not taken back. {error}", source=record.source, error=error)
        ) from error
    if emptied and (kept := tuple(column for column in tx.columns if column not in emptied)):
        columns.set_columns(tx, kept)
