"""The list of templates, from which a card is added, and a template is repeated or removed."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops import recurring, templates
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, paragraph, row
from kanban_desktop.ui.parts.dialogs import confirmed, finished
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.parts.times import day_of
from kanban_desktop.ui.ports import CardNavigator
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.templates.forms import (
    CardFromTemplateForm,
    RepeatForm,
    SaveTemplateForm,
    TemplateRecord,
    rule_in_words,
)

_BUILT_IN = {
    "bug": tr("Steps to reproduce, and a test that shows the fix"),
    "feature": tr("Who needs it, what it does and what it leaves out"),
    "chore": tr("Upkeep that changes no behaviour"),
}


def _row(template: TemplateRecord) -> Row:
    if template["built_in"]:
        return Row(template["name"], None, _BUILT_IN[template["name"]], tr("Built in"))
    if not template["repeat"]:
        return Row(template["name"], None, template["title"] or template["description"])
    if template["waits_for"]:
        when = tr("its last card is still open")
    else:
        when = tr("next {day}", day=day_of(date.fromisoformat(template["next"])))
    return Row(template["name"], None, template["title"], f"{rule_in_words(template)} · {when}", Tone.ACCENT)


class _TemplateList(RowList):
    """A click only selects, since the buttons under it act on the selection."""

    def __init__(self, name: str, on_chosen: Callable[[], None]) -> None:
        super().__init__(name, on_chosen=lambda _row: on_chosen())
        self.clicked.disconnect()
        self.doubleClicked.connect(lambda _index: on_chosen())


class TemplatesDialog(QDialog):
    def __init__(self, parent: QWidget, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self._usable: list[TemplateRecord] = []
        self._broken: list[TemplateRecord] = []
        self.setWindowTitle(tr("Templates"))
        self.resize(620, 460)
        self.list = _TemplateList(tr("Templates"), self._use)
        self.problem = paragraph(tone=Tone.BAD)
        self._using = button(tr("New card…"), self._use, "primary")
        self._repeating = button(tr("Repeat…"), lambda: session.spawn_for(self, self._repeat()))
        self._removing = button(tr("Remove…"), lambda: session.spawn_for(self, self._remove()), "danger")
        how = paragraph(tr("To add your own, choose Save as a template in a card's menu."), "muted")
        layout = column(label(tr("Templates"), "heading"), how, spacing=12, margins=22)
        layout.addWidget(frame(column(self.list, margins=(1, 6, 1, 6)), "panel"), 1)
        layout.addWidget(self.problem)
        layout.addLayout(
            row(self._repeating, self._removing, STRETCH, button(tr("Close"), self.reject), self._using)
        )
        self.setLayout(layout)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().currentChanged.connect(self._show_choice)
        self.list.setFocus()

    @property
    def chosen(self) -> TemplateRecord:
        return [*self._usable, *self._broken][max(0, self.list.currentIndex().row())]

    async def load(self) -> None:
        found, place = await self._session.call(templates.listed), self.list.currentIndex().row()
        self._usable, self._broken = found["templates"], found["unreadable"]
        broken = (
            Row(one["file"], None, translate(one["message"]), tr("Cannot be read"), Tone.BAD)
            for one in self._broken
        )
        self.list.show_rows([*map(_row, self._usable), *broken])
        self.list.select_row(place)
        self._show_choice()

    def _show_choice(self) -> None:
        is_usable = self.chosen in self._usable
        self._using.setEnabled(is_usable)
        self._repeating.setEnabled(is_usable and bool(self.chosen["title"]))
        self._removing.setEnabled(bool(self.chosen["file"]))
        self.problem.setText("" if is_usable else translate(self.chosen["message"]))
        self.problem.setVisible(not is_usable)

    def _use(self) -> None:
        if self.chosen in self._usable:
            self.accept()

    async def _repeat(self) -> None:
        if await finished(RepeatForm(self, self._session, self.chosen)):
            await self._session.call(recurring.make_due)
            await self.load()

    async def _remove(self) -> None:
        file, title = self.chosen["file"], tr("Remove the template {name}?", name=quoted(self.chosen["name"]))
        if await confirmed(self, title, tr("The cards that were made from it stay."), tr("Remove")):
            await self._session.call(templates.remove, file)
            await self.load()


async def show_templates(parent: QWidget, session: BoardSession, navigator: CardNavigator) -> None:
    dialog = TemplatesDialog(parent, session)
    try:
        await dialog.load()
    except BaseException:
        dialog.deleteLater()
        raise
    if await finished(dialog):
        form = CardFromTemplateForm(parent, session, dialog.chosen)
        if await finished(form) and form.added:
            navigator.open_card(f"{form.added.id}.md")


async def save_as_template(parent: QWidget, session: BoardSession, card: Summary) -> None:
    form = SaveTemplateForm(parent, session, card)
    if await finished(form) and (saved := form.saved):
        session.notices.tell(tr("Saved the template {name}.", name=quoted(saved["name"])))
        await session.call(recurring.make_due)
