"""The Notices page: the addresses that a run's news goes to."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.notices import addresses
from kanban_desktop.notices.addresses import NoticeAddress
from kanban_desktop.notices.phone_notice import KIND_NAMES
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    refill,
    row,
)
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.settings.immediate_page import ImmediatePage
from kanban_desktop.ui.tasks import Tasks


def _send_test(address: NoticeAddress) -> str:
    if problem := addresses.send(address):
        raise BoardError(problem)
    return Message("A test was sent to {name}.", name=address.name)


def _remove(address: NoticeAddress) -> str:
    addresses.remove(address.name)
    return Message("{name} is removed, from the keyring too.", name=address.name)


class NoticesPage(ImmediatePage):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.url = LineField(tr("Address"), tr("An apprise address, such as ntfys://ntfy.sh/TOPIC"))
        self.url.setEchoMode(QLineEdit.EchoMode.Password)
        self.name = LineField(tr("Name of the address"), tr("Name (optional)"))
        self.name.setFixedWidth(160)
        self.kinds = {kind: QCheckBox(translate(words)) for kind, words in KIND_NAMES.items()}
        for box in self.kinds.values():
            box.setChecked(True)
        for field in (self.url, self.name):
            field.submitted.connect(self._add)
        about = tr(
            "The address stays in your keyring and is never shown again. "
            "The service gets the titles of cards, and what agents ask and report."
        )
        self._form.addWidget(label(tr("Add an address"), "section"))
        self._form.addLayout(row(self.url, self.name, button(tr("Add"), self._add)))
        self._form.addLayout(row(*self.kinds.values(), STRETCH, spacing=16))
        self._form.addWidget(paragraph(about, "small"))
        tasks.spawn(self._load())

    def _add(self) -> None:
        url, name = self.url.text(), self.name.text().strip()
        kinds = [kind for kind, box in self.kinds.items() if box.isChecked()]

        def add() -> str:
            return Message("{name} is in your keyring.", name=addresses.add(url, name, kinds).name)

        self._change(tr("Waiting for the keyring…"), add, self._clear)

    def _clear(self) -> None:
        # Unlike `clear`, this leaves nothing for Undo to bring back.
        self.url.setText("")
        self.name.clear()

    def _box(self, address: NoticeAddress) -> QWidget:
        test = button(tr("Send a test"), partial(self._change, tr("Sending…"), partial(_send_test, address)))
        remove = button(
            tr("Remove"),
            partial(self._change, tr("Waiting for the keyring…"), partial(_remove, address)),
            "danger",
        )
        named(test, tr("Send a test to {name}", name=address.name))
        named(remove, tr("Remove {name}", name=address.name))
        words = column(
            row(label(address.name, "strong"), label(address.service, "chip"), STRETCH),
            paragraph(translate(joined(" · ", [KIND_NAMES[kind] for kind in address.kinds])), "muted"),
            spacing=4,
        )
        if address.problem:
            failed = tr("The last notice did not arrive: {cause}", cause=translate(address.problem))
            words.addWidget(paragraph(failed, tone=Tone.BAD))
        parts = row(words, test, remove, margins=(14, 12, 14, 12))
        parts.setStretch(0, 1)
        return frame(parts, "box")

    async def _load(self) -> None:
        boxes = list(map(self._box, await asyncio.to_thread(addresses.listed)))
        refill(self._list, boxes or [paragraph(tr("There is no address, so nothing is sent."), "muted")])
