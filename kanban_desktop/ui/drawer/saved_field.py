"""A field of a card that saves by itself, follows other people's edits, and asks when the two clash."""

from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.drawer.drafts import DraftField, DraftKey, Drafts, FieldDraft
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, paragraph, refill, row
from kanban_desktop.ui.parts.fields import TextField


class SavedField(QWidget):
    def __init__(self, drafts: Drafts, edit: TextField) -> None:
        super().__init__()
        self.edit = edit
        self.place = DraftKey("", DraftField.TITLE)
        self._drafts = drafts
        self._base = ""
        self._asked: tuple[DraftKey, str, str | None] | None = None
        self._trouble = column()
        self.setLayout(column(edit, self._trouble, spacing=0))
        edit.typed.connect(self._typed)
        edit.submitted.connect(drafts.save_soon)
        drafts.changed.connect(self._refresh)
        drafts.saved.connect(self._saved)

    @property
    def draft(self) -> FieldDraft | None:
        return self._drafts.unsaved.get(self.place)

    @property
    def stored_text(self) -> str:
        """What the card has, also just after a save that the drawer has not read back yet."""
        return self._base

    def show_value(self, place: DraftKey, value: str) -> None:
        if place != self.place:
            self.place = place
            self.edit.start_with(self.draft.text if self.draft else value)
        # Half-composed characters are typing too, though the text does not hold them yet.
        if not self.edit.composing:
            self._base = value
        if self.draft and self.draft.theirs is not None and place.field != DraftField.CRITERION:
            self.draft.theirs = value
        self._refresh()

    def _typed(self) -> None:
        self._drafts.typed(self.place, self._base, self.edit.text())

    def _saved(self, place: DraftKey, value: str) -> None:
        if place == self.place:
            self._base = value

    def _refresh(self) -> None:
        draft = self.draft
        if draft and draft.text != self.edit.text():
            self.edit.change_to(draft.text)
        # Compared in its stored shape: the space or line break just typed is not yet worth saving.
        elif not draft and self.place.stored(self.edit.text()) != self.place.stored(self._base):
            self.edit.change_to(self._base)
        asked = (self.place, draft.error, draft.theirs) if draft and draft.error else None
        if asked != self._asked:
            self._asked = asked
            refill(self._trouble, [self._question(draft)] if draft and asked else [])
            self._trouble.setContentsMargins(0, 6 if asked else 0, 0, 0)

    def _take_theirs(self) -> None:
        self._drafts.drop(self.place)

    def _question(self, draft: FieldDraft) -> QWidget:
        if draft.theirs is None:
            choices = [
                button(tr("Try again"), self._drafts.save_soon),
                button(tr("Discard my text"), self._take_theirs),
            ]
            return frame(column(paragraph(draft.error), row(*choices, STRETCH), margins=10), "box", Tone.BAD)
        overrule = partial(self._drafts.overrule, self.place)
        choices = [button(tr("Keep mine"), overrule), button(tr("Take theirs"), self._take_theirs)]
        if self.place.field == DraftField.DESCRIPTION:
            choices.append(button(tr("Keep both"), partial(overrule, keep_theirs_too=True)))
        theirs = (
            [paragraph(tr("Theirs: {theirs}", theirs=shortened(draft.theirs, 400)), "muted")]
            if draft.theirs
            else []
        )
        return frame(
            column(paragraph(draft.error), *theirs, row(*choices, STRETCH), margins=10), "box", Tone.WARNING
        )
