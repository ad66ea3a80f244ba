"""What the person has typed and the board does not have yet. It is kept until it is saved or given up."""

import asyncio
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from kanban_desktop.model import criteria
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.text import block, one_line
from kanban_desktop.ops import cards
from kanban_desktop.ops.declarations import Change
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.session import BoardSession

_PAUSE_MS = 700


class DraftField(StrEnum):
    TITLE = "title"
    DESCRIPTION = "description"
    CRITERION = "criterion"


_CHANGES = {
    DraftField.TITLE: tr("the change to the title"),
    DraftField.DESCRIPTION: tr("the change to the description"),
    DraftField.CRITERION: tr("the change to the criterion"),
}


class DraftKey(NamedTuple):
    card: str
    field: DraftField
    number: int = 0

    def stored(self, text: str) -> str:
        if self.field == DraftField.CRITERION:
            return criteria.worded(text)
        return block(text) if self.field == DraftField.DESCRIPTION else one_line(text)


@dataclass
class FieldDraft:
    # What the card said when the typing began.
    base: str
    text: str
    error: str = ""
    # What someone else has put there since, while the person has yet to choose.
    theirs: str | None = None


class Drafts(QObject):
    changed = Signal()
    saved = Signal(object, str)
    failed = Signal(object, str)

    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self.unsaved: dict[DraftKey, FieldDraft] = {}
        self._session = session
        self._saving = asyncio.Lock()
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.save_soon)
        session.changed.connect(self._retry)

    def _retry(self) -> None:
        """The card may be back, or readable again."""
        if any(draft.error for draft in self.unsaved.values()):
            self._timer.start()

    def typed(self, place: DraftKey, base: str, text: str) -> None:
        self.unsaved.setdefault(place, FieldDraft(base, text)).text = text
        self._timer.start()

    def save_soon(self) -> None:
        if self.unsaved:
            self._session.spawn(self.save())

    def drop(self, place: DraftKey) -> None:
        self.unsaved.pop(place, None)
        self.changed.emit()

    def drop_blank(self) -> None:
        """A title or criterion that was cleared and left so goes back to what it was."""
        for place, draft in list(self.unsaved.items()):
            if self._is_blank(place, draft):
                self.drop(place)

    def overrule(self, place: DraftKey, *, keep_theirs_too: bool = False) -> None:
        draft = self.unsaved[place]
        text = f"{draft.theirs}\n\n{draft.text}" if keep_theirs_too else draft.text
        self.unsaved[place] = FieldDraft(draft.theirs or "", text)
        self.changed.emit()
        self.save_soon()

    @staticmethod
    def _is_blank(place: DraftKey, draft: FieldDraft) -> bool:
        return place.field != DraftField.DESCRIPTION and not draft.text.strip()

    async def save(self) -> None:
        self._timer.stop()
        async with self._saving:
            for place, draft in list(self.unsaved.items()):
                if draft.theirs is None and not self._is_blank(place, draft):
                    await self._save_one(place, draft)

    async def _write(self, place: DraftKey, base: str, text: str) -> Change:
        call = self._session.call
        if place.field == DraftField.TITLE:
            return await call(cards.edit, place.card, title=text, unless_changed={"title": base})
        if place.field == DraftField.DESCRIPTION:
            return await call(cards.edit, place.card, description=text, unless_changed={"description": base})
        if base:
            return await call(cards.change_criterion, place.card, place.number, base, to=text)
        return await call(cards.edit, place.card, checks=[text])

    async def _save_one(self, place: DraftKey, draft: FieldDraft) -> None:
        text = draft.text
        try:
            if place.stored(text) != draft.base:
                change = await self._write(place, draft.base, text)
                self._session.remember(_CHANGES[place.field], change, typing=place)
        except BoardError as error:
            is_news, draft.error = draft.error != translate(str(error)), translate(str(error))
            if isinstance(error, ConflictError):
                draft.theirs = error.details.get("theirs", "")
            if is_news:
                self.failed.emit(place, draft.error)
        else:
            draft.base, draft.error = place.stored(text), ""
            self.saved.emit(place, draft.base)
            if draft.text == text and self.unsaved.get(place) is draft:
                del self.unsaved[place]
        self.changed.emit()
