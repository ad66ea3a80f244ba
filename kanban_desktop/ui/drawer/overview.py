"""The Overview tab: the card's properties, description, children, criteria, dependencies and Activity."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLabel, QLayout, QMenu, QPushButton, QWidget

from kanban_desktop.model import questions, rework, spending
from kanban_desktop.model.card import PRIORITIES, Summary, labelled_values, short_id, spellings
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import is_met
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import Role, Tone
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.attachments.intake import FileIntake
from kanban_desktop.ui.attachments.strip import AttachmentStrip
from kanban_desktop.ui.board import property_menus
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.card_fields import with_files_and_mentions
from kanban_desktop.ui.drawer.activity_text import activity_markdown
from kanban_desktop.ui.drawer.child_list import ChildList
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.drawer.criteria_list import CriteriaList
from kanban_desktop.ui.drawer.drafts import DraftField, DraftKey
from kanban_desktop.ui.drawer.saved_field import SavedField
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    column,
    frame,
    label,
    order_tabs,
    pairs,
    paragraph,
    pop_up,
    refill,
    row,
    unmarked,
)
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.review import criterion_menu
from kanban_desktop.ui.review.criterion_evidence import EvidenceText
from kanban_desktop.ui.review.question_box import QuestionBox
from kanban_desktop.ui.review.waiver_boxes import WaiverBoxes
from kanban_desktop.ui.settings import card_models
from kanban_desktop.ui.wording import assignee_name

# So that plain text lines up with the text of the buttons above it.
_CHOICE_PADDING = 7


def _section(title: str, *beside: QWidget) -> tuple[QLabel, QWidget]:
    heading = label(title, "section")
    return heading, frame(row(heading, STRETCH, *beside, margins=(6, 12, 2, 0)))


def _group(*parts: QWidget | QLayout) -> QWidget:
    return frame(column(*parts, spacing=4))


class Overview(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._context, drafts = context, context.drafts
        self._card: Summary | None = None
        self._detail: CardDetail | None = None
        self._needs_shown: object = None
        self._editing = False
        self.values: dict[str, QPushButton] = {}
        grid = self._properties = pairs(0, (6, 0, 0, 0))
        # Of the fields that are declared with a label: the name and the value.
        self._labelled_rows: dict[str, tuple[QLabel, ElidedLabel]] = {}
        runs: dict[str, Callable[[], None]] = {
            name: partial(self._offer, name, fill) for name, fill in property_menus.CARD_PROPERTIES.items()
        }
        for place, (name, run) in enumerate({**runs, Message("Models"): self._edit_models}.items()):
            self.values[name] = value = button("", run, "choice")
            value.setMinimumWidth(60)
            grid.addWidget(label(translate(name), "muted"), place, 0)
            grid.addWidget(value, place, 1)

        self.switch = button("", self._toggle_editing, "link")
        self.rendered = CardText(context.session, tr("Description"))
        self.description = SavedField(
            drafts, TextField(tr("Description"), tr("What is wanted, and why? Markdown works."), lines=4)
        )
        self.rendered.clicked.connect(self._toggle_editing)
        self.description.edit.typed.connect(self._keep_editing)
        self.description.edit.submitted.connect(self._toggle_editing)
        with_files_and_mentions(self.description.edit, context.session, lambda: self.description.place.card)
        intake = FileIntake(self, context.session, lambda: self._card.id if self._card else "")
        self.attach = button(tr("Attach…"), intake.pick, "link")
        self.attachments = AttachmentStrip(context.session)
        self._no_attachments = paragraph(tr("Paste or drop files, up to 10 MB each."), "muted")
        self.criteria = CriteriaList(context.session, drafts, partial(criterion_menu.offer, self, context))
        self._criteria_heading, criteria_section = _section("")
        self.waivers = WaiverBoxes(context.waivers)
        self.add_need = button(tr("Add…"), self._add_dependency, "link")
        self._needs = column(spacing=0)
        self.activity = CardText(context.session, tr("Activity"))
        self.refused = paragraph(tone=Tone.WARNING)
        self._refused_box = _group(
            _section(tr("The agent was refused"))[1], row(self.refused, margins=(6, 0, 0, 0))
        )
        self.question = QuestionBox(context.session, context.work.questions)
        self._question_box = _group(
            _section(tr("Ask the agent"))[1], row(self.question, margins=(6, 0, 2, 0))
        )
        self.report = CardText(context.session, tr("Summary of the work"))
        self._report_box = _group(
            row(label(tr("Summary of the work"), "section"), margins=(6, 0, 0, 0)), self.report
        )
        self.child_list = ChildList(context)
        self.child_list.setContentsMargins(0, 12, 0, 0)
        properties = _group(grid, self.child_list)
        description = _group(
            _section(tr("Description"), self.switch)[1],
            self.rendered,
            self.description,
            _section(tr("Attachments"), self.attach)[1],
            column(self.attachments, self._no_attachments, margins=(6, 2, 0, 0)),
        )
        outcome = _group(criteria_section, self.criteria, self._question_box, self._refused_box)
        # By whether the card is in review.
        self._orders = {False: (properties, description, outcome), True: (outcome, description, properties)}
        self._is_in_review = False
        self._top = column(*self._orders[False], spacing=4)
        self.setLayout(
            column(
                self._report_box,
                self._top,
                _section(tr("What the proof need not show"))[1],
                row(self.waivers, margins=(6, 2, 0, 0)),
                _section(tr("Waits for"), self.add_need)[1],
                self._needs,
                _section(tr("Activity"))[1],
                self.activity,
                STRETCH,
                spacing=4,
                margins=(12, 10, 12, 12),
            )
        )

    def _show_report(self, detail: CardDetail) -> None:
        """A card in review opens on what was done and the evidence for it."""
        is_in_verify = detail.columns.showing(detail.card.column).acts_as == Role.VERIFY
        report = questions.last_report(detail.events) if is_in_verify else None
        summary = translate(report.data.get("text", "")) if report else ""
        self.report.show_text(summary, detail)
        self._report_box.setVisible(bool(summary))
        if self._is_in_review != bool(report):
            self._is_in_review = bool(report)
            self._properties.setContentsMargins(6, 12 if report else 0, 0, 0)
            for place, group in enumerate(self._orders[self._is_in_review]):
                self._top.insertWidget(place, group)
            order_tabs(self._orders[self._is_in_review])

    def _offer(self, name: str, fill: Callable[[QMenu, CardCommands, list[Summary]], None]) -> None:
        if self._card:
            fill(menu := QMenu(self), self._context.cards, [self._card])
            pop_up(menu, self.values[name])

    def _edit_models(self) -> None:
        self._context.actions.run("card.models", [self._card] if self._card else [])

    def _add_dependency(self) -> None:
        if self._card:
            self._context.session.spawn(self._context.cards.add_dependency(self._card))

    def _keep_editing(self) -> None:
        self._editing = True
        self._show_description()

    def _toggle_editing(self) -> None:
        self._editing = not self._editing
        self._show_description()
        if self._editing:
            self.description.edit.setFocus()
            self.description.edit.moveCursor(QTextCursor.MoveOperation.End)

    def _show_description(self) -> None:
        text, draft = self.description.edit.text(), self.description.draft
        editing = self._editing or not text or bool(draft and draft.error)
        if not editing and self._detail:
            self.rendered.show_text(text, self._detail)
        self.rendered.setVisible(not editing)
        self.description.setVisible(editing)
        self.switch.setText(tr("Preview") if editing else tr("Edit"))
        self.switch.setVisible(bool(text))

    def show_detail(self, detail: CardDetail, backings: Mapping[str, EvidenceText]) -> None:
        card = detail.card
        if not self._card or self._card.id != card.id:
            self._editing = False
        self._editing |= self.description.edit.hasFocus() and self.description.place.card == card.id
        self._card, self._detail = detail.summary, detail
        texts = {
            Message("Column"): detail.columns.showing(card.column).title,
            Message("Assignee"): assignee_name(card.assignee) if card.assignee else tr("Nobody yet"),
            Message(
                "Priority"
            ): f"P{card.priority} · {translate(PRIORITIES[card.priority % len(PRIORITIES)])}",
            Message("Labels"): ", ".join(card.labels) or tr("None"),
            Message("Parent"): detail.ancestors[0].title
            if detail.ancestors
            else short_id(card.parent) or tr("None"),
            Message("Models"): card_models.summary_of(card),
        }
        for name, text in texts.items():
            self.values[name].setText(unmarked(shortened(text, 60)))
            self.values[name].setAccessibleName(f"{translate(name)}: {text}")
        spent = spending.spent_in(detail.events)
        used: dict[str, str] = {Message("Agents used"): spent.in_words()} if spent.is_known else {}
        self._show_labelled({**dict(labelled_values(card)), **used})
        refusals = rework.refusals(detail.events)
        self.refused.setText("\n".join(map(translate, refusals)))
        self._refused_box.setVisible(bool(refusals))
        self.description.show_value(DraftKey(card.id, DraftField.DESCRIPTION), card.description)
        self._show_description()
        self.attachments.show_detail(detail)
        self._no_attachments.setVisible(not card.attachments)
        self._show_report(detail)
        count = tr("{ticked} of {criteria}", ticked=detail.summary.ticked, criteria=detail.summary.criteria)
        self._criteria_heading.setText(
            tr("Acceptance criteria") + (f" · {count}" if detail.summary.criteria else "")
        )
        self.criteria.show_card(card, detail.events, backings)
        self._question_box.setVisible(questions.has_work_to_ask_about(detail.events))
        self.question.show_card(card.id)
        self.waivers.show_detail(detail)
        self._show_needs(detail)
        self.child_list.show_card(detail.summary)
        self.activity.show_text(
            activity_markdown(card, detail.events)
            or tr("*Nothing yet. Notes and the agents' reports appear here.*"),
            detail,
        )

    def _show_labelled(self, values: Mapping[str, str]) -> None:
        for name in values:
            if name not in self._labelled_rows:
                heading, value = self._labelled_rows[name] = label(translate(name), "muted"), ElidedLabel()
                value.setContentsMargins(_CHOICE_PADDING, 4, 0, 4)
                self._properties.addWidget(heading, place := self._properties.rowCount(), 0)
                self._properties.addWidget(value, place, 1)
        for name, (heading, value) in self._labelled_rows.items():
            value.setText(translate(values.get(name, "")))
            heading.setVisible(name in values)
            value.setVisible(name in values)

    def _show_needs(self, detail: CardDetail) -> None:
        if (
            shown := (detail.card.id, detail.card.depends_on, detail.needs, detail.columns)
        ) == self._needs_shown:
            return
        self._needs_shown, known = shown, {other.id: other for other in detail.needs}
        rows: list[QWidget] = []
        for card_id in detail.card.depends_on:
            rest = [other for other in detail.card.depends_on if other != card_id]
            drop = partial(self._context.cards.set_dependencies, detail.summary, rest)
            name: QWidget = label(f"  {shortened(short_id(card_id), 30)}", "muted")
            state = label(tr("Not on the board"), "chip")
            if other := next(filter(None, map(known.get, spellings(card_id))), None):
                name = button(
                    shortened(other.title, 80),
                    partial(self._context.navigator.open_card, other.file),
                    "value",
                )
                tone = Tone.GOOD if is_met(other, detail.columns) else Tone.WARNING
                state = label(shortened(detail.columns.showing(other.column).title, 20), "chip", tone)
            name.setMinimumWidth(60)
            rows.append(
                frame(
                    row(name, state, IconButton("close", tr("Remove this dependency"), drop, 22), spacing=4)
                )
            )
        refill(self._needs, rows or [frame(row(label(tr("No other card."), "muted"), margins=(6, 2, 0, 2)))])
