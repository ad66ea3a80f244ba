"""The Links page of the settings. What is done here takes effect at once, with no Save."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.connectors import SPECS
from kanban_desktop.links.link import Link
from kanban_desktop.links.spec import ConnectorSpec
from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.links.control import LinkControl
from kanban_desktop.ui.links.form import LinkForm
from kanban_desktop.ui.links.wording import in_full
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
)
from kanban_desktop.ui.parts.dialogs import confirmed, finished
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.tasks import Tasks

_WAITING_SHOWN = 8


class LinksPage(QWidget):
    def __init__(self, session: BoardSession, control: LinkControl, tasks: Tasks) -> None:
        super().__init__()
        self._session, self._control, self._tasks = session, control, tasks
        self._list = column(spacing=10)
        self._shown: object = None
        self.add = {
            kind: button(tr("Link to {name}…", name=spec.label), partial(self._add, spec))
            for kind, spec in SPECS.items()
        }
        self.setLayout(
            column(self._list, row(*self.add.values(), STRETCH), spacing=12, margins=(0, 0, 0, 14))
        )
        self._control.changed.connect(self._show)
        self._show()
        tasks.spawn(self._control.refresh())

    def _box(self, link: Link, status: dict[str, Any]) -> QWidget:
        head = row(label(link.name, "strong"), spacing=8)
        head.addWidget(ElidedLabel(link.destination, "muted"), 1)
        sync = button(
            tr("Syncing…") if status["is_syncing"] else tr("Sync now"),
            lambda: self._session.spawn(self._control.sync()),
        )
        sync.setEnabled(not status["is_syncing"])
        for one in (
            sync,
            button(tr("Edit…"), lambda: self._tasks.spawn(self._edit(link, is_new=False))),
            button(tr("Remove"), lambda: self._tasks.spawn(self._remove(link, status["waiting"])), "danger"),
        ):
            head.addWidget(one)
        lines = column(head, paragraph(in_full(status), "muted"), spacing=6, margins=14)
        if status["problem"]:
            lines.addWidget(paragraph(translate(status["problem"]), tone=Tone.BAD))
        if waiting := status["waiting"]:
            lines.addWidget(
                label(
                    tr("Waiting to be sent: {cards}", cards=counted(len(waiting), "card", "cards")), "section"
                )
            )
        for card in filter(
            None, (self._session.snapshot.card(one["task_id"]) for one in waiting[:_WAITING_SHOWN])
        ):
            lines.addWidget(ElidedLabel(card.title))
        return frame(lines, "box")

    def _show(self) -> None:
        if self._shown != (now := list(zip(self._control.links, self._control.statuses, strict=True))):
            self._shown = now
            empty = paragraph(tr("This board has no link."), "muted")
            refill(self._list, [self._box(*pair) for pair in now] or [empty])

    def _add(self, spec: ConnectorSpec) -> None:
        self._tasks.spawn(self._edit(links.new(spec), is_new=True))

    async def _edit(self, link: Link, *, is_new: bool) -> None:
        if await finished(LinkForm(self, self._tasks, self._session.board.folder, link, is_new=is_new)):
            self._session.spawn(self._control.sync())

    async def _remove(self, link: Link, waiting: list[object]) -> None:
        text = [tr("Its cards stay, as ordinary ones. Nothing is deleted in {link}.", link=link.label)]
        if waiting:
            text.append(
                tr("Changes to {cards} will never be sent.", cards=counted(len(waiting), "card", "cards"))
            )
        if await confirmed(self, tr("Remove this link?"), "\n\n".join(text), tr("Remove")):
            await abandonable(partial(syncing.remove, self._session.board, link))
            await self._control.refresh()
