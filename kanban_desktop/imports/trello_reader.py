"""Reading a Trello board's JSON export."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from kanban_desktop.imports import described_criteria, source_files
from kanban_desktop.imports.drafts import (
    CardDraft,
    DraftNote,
    ImportBatch,
    ImportKind,
    StatusCategory,
    check_count,
    folded,
)
from kanban_desktop.model.activity import iso
from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, counted


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Trello writes null for an unset value in some years' exports, and leaves it out in others."""
        return (
            {key: one for key, one in given.items() if one is not None} if isinstance(given, dict) else given
        )


class _Named(_Part):
    id: str = ""
    name: str = ""
    pos: float = 0


class _List(_Named):
    closed: bool = False


class _Label(_Named):
    color: str = ""


class _Attachment(_Named):
    url: str = ""


class _CheckItem(_Named):
    state: str = ""


class _Checklist(_Named):
    id_card: str = ""
    check_items: list[_CheckItem] = []


class _Member(_Part):
    id: str = ""
    full_name: str = ""
    username: str = ""

    @property
    def name(self) -> str:
        return self.full_name or self.username


class _Value(_Part):
    """A custom field's value on a card, or one of the choices that the field offers."""

    id: str = ""
    id_custom_field: str = ""
    id_value: str = ""
    value: dict[str, Any] = {}

    @property
    def text(self) -> str:
        return ", ".join(map(str, self.value.values()))


class _CustomField(_Named):
    options: list[_Value] = []


class _Badges(_Part):
    comments: int = 0


class _Card(_List):
    id_list: str
    desc: str = ""
    short_url: str = ""
    date_last_activity: str = ""
    start: str = ""
    due: str = ""
    due_complete: bool = False
    card_role: str = ""
    id_members: list[str] = []
    id_labels: list[str] = []
    labels: list[_Label] = []
    attachments: list[_Attachment] = []
    checklists: list[_Checklist] = []
    custom_field_items: list[_Value] = []
    badges: _Badges = _Badges()


class _CommentData(_Part):
    text: str = ""
    card: _Named = _Named()


class _Comment(_Part):
    date: str = ""
    data: _CommentData
    member_creator: _Member = _Member()


class _Board(_Named):
    cards: list[_Card]
    lists: list[_List]
    labels: list[_Label] = []
    members: list[_Member] = []
    checklists: list[_Checklist] = []
    custom_fields: list[_CustomField] = []
    actions: list[_Comment] = []

    @model_validator(mode="before")
    @classmethod
    def _with_only_comments(cls, given: Any) -> Any:
        """The other actions have a hundred shapes, and none is needed."""
        if isinstance(given, dict) and isinstance(actions := given.get("actions"), list):
            kinds = ("commentCard", "copyCommentCard")
            return given | {
                "actions": [one for one in actions if isinstance(one, dict) and one.get("type") in kinds]
            }
        return given


def _parsed(content: source_files.SourceContent) -> _Board:
    try:
        return _Board.model_validate(json.loads(content.text(source_files.AS_TEXT)))
    except json.JSONDecodeError as error:
        cause = Message("its JSON is damaged or cut off at line {line}", line=f"{error.lineno:,}")
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "cards"
        cause = Message("`{key}` is missing, or is not as Trello writes it", key=place)
    except (RecursionError, ValueError):
        cause = Message("its JSON cannot be read")
    raise UsageError(
        Message("{name} is not the export of a Trello board: {cause}.", name=content.name, cause=cause),
        hint="In the board's menu, choose “Print, export, and share”, and save what “Export as JSON” shows.",
    )


def _created(card_id: str) -> str:
    """An id begins with the second in which it was made. The export has that date nowhere else."""
    return iso(int(card_id[:8], 16) * 1000) if re.fullmatch("[0-9a-f]{24}", card_id) else ""


class _Drafter:
    def __init__(self, board: _Board) -> None:
        self.lists = {one.id: one for one in board.lists}
        self._labels = {one.id: one for one in board.labels}
        members = [*(one.member_creator for one in board.actions), *board.members]
        self._people = {one.id: one.name for one in members}
        self._fields = {one.id: one.name for one in board.custom_fields}
        self._choices = {one.id: one.text for field in board.custom_fields for one in field.options}
        self._checklists: dict[str, list[_Checklist]] = defaultdict(list)
        for checklist in board.checklists:
            self._checklists[checklist.id_card].append(checklist)
        self._comments: dict[str, list[DraftNote]] = defaultdict(list)
        for comment in sorted(board.actions, key=lambda one: one.date):
            who = comment.member_creator.name
            heading = Message("Comment by {who}", who=who) if who else Message("Comment")
            self._comments[comment.data.card.id].append(DraftNote(heading, comment.data.text, comment.date))

    def list_of(self, card: _Card) -> _List:
        return self.lists.get(card.id_list) or _List(name=card.id_list)

    def is_archived(self, card: _Card) -> bool:
        return card.closed or self.list_of(card).closed

    def _criteria(self, card: _Card) -> Iterator[Criterion]:
        checklists = [one for one in self._checklists[card.id] or card.checklists if one.check_items]
        for checklist in sorted(checklists, key=lambda one: one.pos):
            name = f"{checklist.name}: " if len(checklists) > 1 and checklist.name else ""
            for item in sorted(checklist.check_items, key=lambda one: one.pos):
                yield Criterion(name + item.name, item.state == "complete")

    def draft(self, card: _Card) -> CardDraft:
        labels = card.labels or [self._labels[one] for one in card.id_labels if one in self._labels]
        draft = CardDraft(
            key=card.id,
            title=card.name,
            description=block(card.desc),
            status=self.list_of(card).name,
            category=StatusCategory.DONE if card.due_complete else None,
            is_archived=self.is_archived(card),
            labels=[label.name or label.color for label in labels],
            assignees=[self._people.get(one, "") for one in card.id_members],
            created=_created(card.id),
            updated=card.date_last_activity,
            notes=self._comments[card.id],
            links=[(one.name, one.url) for one in card.attachments if one.url],
            extras=[("Address", card.short_url), ("Start", card.start), ("Due", card.due)],
        )
        for item in card.custom_field_items:
            name, text = (
                self._fields.get(item.id_custom_field, ""),
                self._choices.get(item.id_value, item.text),
            )
            if folded(name) == "priority":
                draft.priority = text
            else:
                draft.extras.append((name or item.id_custom_field, text))
        described_criteria.take(draft)
        draft.criteria += self._criteria(card)
        return draft


def read(content: source_files.SourceContent, *, archived: bool) -> ImportBatch:
    board = _parsed(content)
    check_count(len(board.cards))
    drafter = _Drafter(board)
    # A separator is a line that is drawn between cards.
    cards = [card for card in board.cards if card.card_role != "separator"]
    wanted = [card for card in cards if archived or not drafter.is_archived(card)]
    wanted.sort(key=lambda card: (drafter.list_of(card).pos, card.id_list, card.pos))
    batch = ImportBatch(ImportKind.TRELLO, content.name, list(map(drafter.draft, wanted)))
    batch.scope = f"trello:{board.id}"
    batch.lists = [one.name for one in sorted(board.lists, key=lambda one: one.pos) if not one.closed]
    if left := len(cards) - len(wanted):
        batch.warnings.append(
            Message(
                "What is archived in Trello is left out: {cards}. "
                "“Archived cards too”, or --closed, brings it.",
                cards=counted(left, "card", "cards"),
            )
        )
    pairs = zip(wanted, batch.drafts, strict=True)
    if lost := sum(max(0, card.badges.comments - len(draft.notes)) for card, draft in pairs):
        batch.warnings.append(
            Message(
                "The file lacks {comments}, since Trello exports only a board's latest 1,000 actions.",
                comments=counted(lost, "older comment", "older comments"),
            )
        )
    return batch
