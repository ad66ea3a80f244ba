"""A plan's versions: read one, see how it differs from the one before, and write the next."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QDialog, QMenu, QWidget

from kanban_desktop.model import plans
from kanban_desktop.model.events import BOARD, Event
from kanban_desktop.model.plans import Plan
from kanban_desktop.model.text import cut, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops import plans as plan_ops
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.drawer.unsent_text import UnsentText
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    paragraph,
    pop_up,
    refill,
    row,
    scrolling,
    unmarked,
)
from kanban_desktop.ui.parts.dialogs import confirmed, finished
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.parts.markdown import MarkdownView
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.wording import actor_name

_TONES = {"+": Tone.GOOD, "-": Tone.BAD}


def _difference(old: Plan, new: Plan) -> list[QWidget]:
    lines, parts = plans.difference(old, new)[3:], list[QWidget]()
    for sign, run in groupby(lines[: plans.DIFF_LINES], key=lambda line: line[0]):
        lead = {"+": "+ ", "-": "− "}.get(sign, "")
        text = "⋯" if sign == "@" else "\n".join(lead + cut(line[1:], 2000) for line in run)
        words = row(paragraph(text, "" if sign in _TONES else "muted"), margins=(8, 4, 8, 4))
        parts.append(frame(words, "box", _TONES[sign]) if sign in _TONES else frame(words))
    if len(lines) > plans.DIFF_LINES:
        parts.append(
            paragraph(
                tr("Only the first {diff_lines} lines are shown.", diff_lines=plans.DIFF_LINES), "small"
            )
        )
    return parts or [paragraph(tr("Its text is the same as that of the version before."), "muted")]


class PlanView(QWidget):
    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self._session, self._owner = session, ""
        self._versions: list[Plan] = []
        self._in_force: Plan | None = None
        # 0 follows the version in force.
        self._chosen = 0
        self._compares = self._writes = False
        self._shown: object = None
        self.version = button("", self._offer_versions, "choice")
        self._state = label(look="chip", tone=Tone.GOOD)
        self._compare = button("", self._toggle_comparing, "link")
        self._attach = button(tr("Put it in force"), lambda: session.spawn(self._put_in_force()), "link")
        self._title, self._author = paragraph(look="strong"), paragraph(look="small")
        self.text, self._changes = MarkdownView(tr("Plan")), column(spacing=2)
        self.changes = frame(self._changes)
        head = row(self.version, self._state, self._attach, STRETCH, self._compare)
        self._reading = frame(
            column(head, column(self._title, self._author, spacing=2), self.text, self.changes)
        )
        self._empty = paragraph(
            tr("No plan yet. Agents get the plan in force, and every version is kept."), "muted"
        )
        self._begin = button("", self._begin_writing)
        self.fields = (
            TextField(tr("Plan's title"), tr("Title")),
            TextField(tr("Plan's text"), tr("The steps. Markdown works."), lines=8),
        )
        self.unsent = UnsentText(*self.fields)
        buttons = row(
            STRETCH,
            button(tr("Cancel"), self._end_writing),
            button(tr("Save the version"), self._send, "primary"),
        )
        self._writing = frame(column(*self.fields, buttons))
        for field in self.fields:
            field.submitted.connect(self._send)
        parts = (self._reading, self._empty, row(self._begin, STRETCH), self._writing, STRETCH)
        self.setLayout(column(*parts, spacing=10, margins=(18, 12, 18, 12)))

    def show_detail(self, detail: CardDetail) -> None:
        self.show_events(detail.card.id, detail.events)

    def show_events(self, owner: str, events: Sequence[Event]) -> None:
        if owner != self._owner:
            self.unsent.switch_to(owner)
            self._owner, self._chosen, self._writes = owner, 0, owner in self.unsent.cards()
        self._versions, self._in_force = plans.versions(events), plans.attached(events)
        self._show()

    def _plan(self) -> Plan | None:
        chosen = (plan for plan in self._versions if plan.version == self._chosen)
        return next(chosen, self._in_force or next(reversed(self._versions), None))

    def _show(self) -> None:
        plan = self._plan()
        self._reading.setVisible(bool(plan) and not self._writes)
        self._empty.setVisible(not (plan or self._writes))
        self._writing.setVisible(self._writes)
        self._begin.setVisible(not self._writes)
        self._begin.setText(tr("Write the next version") if plan else tr("Write a plan"))
        if not plan:
            return
        compares = self._compares and plan.version > 1
        self.version.setText(
            tr("Version {version} of {count}", version=plan.version, count=len(self._versions))
        )
        self._state.setText(tr("In force"))
        self._state.setVisible(plan == self._in_force)
        self._attach.setVisible(plan != self._in_force and bool(plan.card))
        self._compare.setText(tr("Show the text") if compares else tr("Show the changes"))
        self._compare.setVisible(plan.version > 1)
        self._title.setText(plan.title)
        self._author.setText(
            f"{actor_name(plan.event.actor, self._session.board.actor)} · {times.exact(plan.event.at)}"
        )
        self.text.setVisible(not compares)
        self.changes.setVisible(compares)
        if not compares:
            self.text.show_markdown(plan.body)
        elif self._shown != plan.event.id:
            self._shown = plan.event.id
            refill(self._changes, _difference(self._versions[plan.version - 2], plan))

    def _offer_versions(self) -> None:
        menu = QMenu(self)
        for plan in reversed(self._versions):
            entry = menu.addAction(
                unmarked(
                    tr("Version {version}: {title}", version=plan.version, title=shortened(plan.title, 50))
                )
            )
            entry.triggered.connect(partial(self._choose, plan.version))
        pop_up(menu, self.version)

    def _choose(self, version: int) -> None:
        self._chosen = version
        self._show()

    def _toggle_comparing(self) -> None:
        self._compares = not self._compares
        self._show()

    async def _put_in_force(self) -> None:
        if plan := self._plan():
            await self._session.call(plan_ops.attach, plan.id, plan.card)

    def _begin_writing(self) -> None:
        plan, self._writes = self._plan(), True
        for field, text in zip(self.fields, (plan.title, plan.body) if plan else ("", ""), strict=True):
            field.start_with(text)
        self._show()
        title, body = self.fields
        (body if plan else title).setFocus()

    def _end_writing(self) -> None:
        self._writes = False
        for field in self.fields:
            field.start_with("")
        self._show()

    def _send(self) -> None:
        self._session.spawn(self.unsent.send(self._save))

    async def _save(self, owner: str, title: str, body: str) -> None:
        await self._session.call(plan_ops.save, title, body, None if owner == BOARD else owner)
        events = await self._session.call(plan_ops.saved, None if owner == BOARD else owner)
        if owner == self._owner:
            self._chosen, self._writes = 0, False
            self.show_events(owner, events)


async def show_project_plan(parent: QWidget, session: BoardSession) -> None:
    events, dialog = await session.call(plan_ops.saved), QDialog(parent)
    dialog.setWindowTitle(tr("The project's plan"))
    dialog.resize(640, 560)
    (view := PlanView(session)).show_events(BOARD, events)
    layout = column(
        row(label(dialog.windowTitle(), "heading"), margins=(18, 0, 18, 0)), margins=(4, 22, 4, 22)
    )
    layout.addWidget(scrolling(column(view)), 1)
    layout.addLayout(row(STRETCH, button(tr("Close"), dialog.reject), margins=(18, 0, 18, 0)))
    dialog.setLayout(layout)
    await finished(dialog, delete=False)
    while view.unsent.cards() and not await confirmed(
        parent,
        tr("Discard what you typed?"),
        tr("That version of the plan has not been saved."),
        tr("Discard"),
    ):
        await finished(dialog, delete=False)
    dialog.deleteLater()
