"""The forms that add a card from a template, save a card as one, and say when one recurs."""

from typing import Any

from PySide6.QtWidgets import QComboBox, QWidget

from kanban_desktop.model.card import Card, Summary
from kanban_desktop.model.card_template import is_blank_form
from kanban_desktop.model.clock import local
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.recurrence import LAST_DAY, Recurrence, RepeatPeriod, read_recurrence
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import templates
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import column, label, named, paragraph
from kanban_desktop.ui.parts.dialogs import Form
from kanban_desktop.ui.parts.fields import LineField, TextField
from kanban_desktop.ui.session import BoardSession

# As `template.list` gives it.
TemplateRecord = dict[str, Any]
_RULES = (
    Recurrence(RepeatPeriod.DAILY),
    Recurrence(RepeatPeriod.WEEKDAYS),
    *(Recurrence(RepeatPeriod.WEEKLY, day) for day in range(7)),
    *(Recurrence(RepeatPeriod.MONTHLY, day) for day in range(1, LAST_DAY + 1)),
)


def _titled(title: str, *fields: QWidget) -> QWidget:
    made = QWidget()
    made.setLayout(column(label(title, "section"), *fields, spacing=5))
    return made


def _rule_choice(rule: str) -> tuple[QComboBox, QWidget]:
    choice = named(QComboBox(), tr("Repeat"))
    choice.addItem(tr("Never"), "never")
    for one in _RULES:
        choice.addItem(translate(one.in_words), one.rule)
    choice.setCurrentIndex(max(0, choice.findData(rule)))
    note = paragraph(tr("A new card is made only once the one before it is finished."), "small")
    return choice, _titled(tr("Repeat"), choice, note)


def rule_in_words(template: TemplateRecord) -> str:
    rule = read_recurrence(template["repeat"] or "")
    return translate(rule.in_words) if rule else ""


class CardFromTemplateForm(Form):
    def __init__(self, parent: QWidget, session: BoardSession, template: TemplateRecord) -> None:
        self._session, self._name = session, template["name"]
        self.added: Card | None = None
        today = local(session.board.clock()).date().isoformat()
        self.title = LineField(tr("Title"), tr("Title"))
        self.title.setText(template["title"].replace("{date}", today))
        self.description = TextField(tr("Description"), lines=8)
        self.description.start_with(template["description"].replace("{date}", today))
        self.description.most_height = 220
        self.hold_note = paragraph(tr("With only headings here, the card is put on hold."), "small")
        checks = "\n".join(f"☐ {text}" for text in template["criteria"][:8])
        super().__init__(
            parent,
            tr("New card from {name}", name=quoted(self._name)),
            _titled(tr("Title"), self.title),
            _titled(tr("Description"), self.description, self.hold_note),
            *([_titled(tr("Acceptance criteria"), paragraph(checks))] if checks else []),
            accept=tr("Add the card"),
            spawn=session.spawn,
        )
        self.setMinimumWidth(540)
        self.description.textChanged.connect(self._show_hold_note)
        self.description.submitted.connect(self.go_ahead.click)
        self._show_hold_note()
        self.title.setFocus()

    def _show_hold_note(self) -> None:
        self.hold_note.setVisible(is_blank_form(self.description.text()))

    async def save(self) -> None:
        title, description = self.title.text(), self.description.text()
        words = tr("adding {title}", title=quoted(title))
        self.added = (await self._session.edit(words, templates.use, self._name, title, description)).card


class SaveTemplateForm(Form):
    def __init__(self, parent: QWidget, session: BoardSession, card: Summary) -> None:
        self._session, self._card = session, card
        # The name that was refused as taken. Saving under it again replaces that template.
        self._taken: str | None = None
        self.saved: TemplateRecord | None = None
        self.name = LineField(tr("Name"), tr("Such as release or weekly-update"))
        self.rule, repeat = _rule_choice("")
        super().__init__(
            parent,
            tr("Save {title} as a template", title=quoted(card.title)),
            _titled(tr("Name"), self.name),
            repeat,
            accept=tr("Save"),
            spawn=session.spawn,
        )
        self.name.textChanged.connect(self._forget_taken)
        self.name.setFocus()

    def _forget_taken(self) -> None:
        self._taken = None
        self.go_ahead.setText(tr("Save"))

    async def save(self) -> None:
        name = self.name.text()
        try:
            self.saved = await self._session.call(
                templates.save, self._card.id, name, self.rule.currentData(), overwrite=name == self._taken
            )
        except BoardError as error:
            if error.details.get("reason") == "template_exists" and not self._is_closed:
                self._taken = name
                self.go_ahead.setText(tr("Replace it"))
            raise


class RepeatForm(Form):
    def __init__(self, parent: QWidget, session: BoardSession, template: TemplateRecord) -> None:
        self._session, self._name = session, template["name"]
        self.rule, repeat = _rule_choice(template["repeat"] or "")
        title = tr("When does {name} recur?", name=quoted(self._name))
        super().__init__(parent, title, repeat, accept=tr("Save"), spawn=session.spawn)

    async def save(self) -> None:
        await self._session.call(templates.set_repeat, self._name, self.rule.currentData())
