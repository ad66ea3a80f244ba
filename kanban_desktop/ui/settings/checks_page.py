"""The Checks page: the board's check profile, as rows of commands and of criteria."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.settings import value_kinds
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    IconButton,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    refill,
    row,
    tooltip,
)
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.review import approval
from kanban_desktop.ui.tasks import Tasks
from kanban_desktop.workspace import approvals, check_profile
from kanban_desktop.workspace.check_profile import CheckCommand, CriterionMapping, Profile


class _Row(QWidget):
    def __init__(
        self, fields: dict[LineField, int], box: QCheckBox, removal: str, edited: Callable[[], None]
    ) -> None:
        super().__init__()
        self.is_removed = False

        def remove() -> None:
            self.is_removed = True
            self.hide()
            edited()

        layout = row()
        for field, stretch in fields.items():
            field.setCursorPosition(0)
            field.textEdited.connect(edited)
            layout.addWidget(field, stretch)
        box.clicked.connect(edited)
        layout.addWidget(box)
        layout.addWidget(IconButton("close", removal, remove, 22))
        self.setLayout(layout)


def _field(name: str, placeholder: str, text: str) -> LineField:
    (field := LineField(name, placeholder)).setText(text)
    return field


def _box(text: str, checked: bool) -> QCheckBox:
    (box := QCheckBox(text)).setChecked(checked)
    return box


class CommandRow(_Row):
    def __init__(self, command: CheckCommand | None, is_default: bool, edited: Callable[[], None]) -> None:
        self._old = command
        self.id = _field(tr("Check's name"), tr("Name"), command.id if command else "")
        self.words = _field(
            tr("Check's command"),
            tr("Command, such as npm test"),
            command.line if command else "",
        )
        self.cwd = _field(tr("Check's folder"), tr("Folder"), command.cwd if command else "")
        self.junit = _field(tr("Check's JUnit file"), tr("JUnit file"), command.junit if command else "")
        self.junit.setToolTip(
            tooltip(tr("For a test runner that the app does not know: the report that the command writes."))
        )
        self.default = named(_box(tr("Default"), is_default), tr("One of the default checks"))
        self.default.setToolTip(
            tooltip(
                tr("All checks run. In MWNN Kanban the default ones prove any criterion that names none.")
            )
        )
        super().__init__(
            {self.id: 2, self.words: 7, self.cwd: 2, self.junit: 2},
            self.default,
            tr("Remove this check"),
            edited,
        )

    def value(self) -> dict[str, Any] | None:
        name, text = self.id.text().strip(), self.words.text().strip()
        if self.is_removed or not (name or text):
            return None
        if not (name and text):
            raise UsageError(tr("A check needs a name and a command."))
        values = self._old.model_dump(by_alias=True) if self._old else {}
        # A command that was not touched is kept word for word, and so stays approved.
        if not self._old or text != self._old.line:
            values |= CheckCommand.typed(name, text).model_dump(include={"command", "args", "env"})
        return values | {"id": name, "cwd": self.cwd.text().strip(), "junit": self.junit.text().strip()}


class CriterionMappingRow(_Row):
    def __init__(self, mapped: CriterionMapping | None, edited: Callable[[], None]) -> None:
        self._old = mapped
        self.text = _field(
            tr("Criterion's text"), tr("The criterion, word for word"), mapped.text if mapped else ""
        )
        self.checks = _field(
            tr("Criterion's checks"), tr("Checks' names"), ", ".join(mapped.checks) if mapped else ""
        )
        self.human = _box(tr("A person"), bool(mapped and mapped.human))
        super().__init__({self.text: 7, self.checks: 4}, self.human, tr("Remove this criterion"), edited)

    def value(self) -> dict[str, Any] | None:
        if self.is_removed or not self.text.text().strip():
            return None
        own = {
            "text": self.text.text(),
            "checks": value_kinds.AGENTS.parse(self.checks.text()),
            "human": self.human.isChecked(),
        }
        return (self._old.model_dump(by_alias=True) if self._old else {}) | own


class ChecksPage(QWidget):
    changed = Signal()

    def __init__(self, folder: BoardFolder, tasks: Tasks) -> None:
        super().__init__()
        self._folder = folder
        self._saved: Profile | None = None
        self._is_edited = False
        # Why what is typed cannot be saved.
        self.problem = ""
        self.commands: list[CommandRow] = []
        self.criteria: list[CriterionMappingRow] = []
        self._commands, self._criteria = column(spacing=6), column(spacing=6)
        self._fault = paragraph(tone=Tone.BAD)
        propose = button(tr("Propose from the project"), lambda: tasks.spawn(self._propose()), "link")
        self._body = frame(
            column(
                label(tr("Commands"), "strong"),
                paragraph(
                    tr("Type each as in a terminal. They all run for each card."),
                    "small",
                ),
                self._commands,
                row(
                    button(tr("Add a check"), lambda: self._add_command(None, True).id.setFocus(), "link"),
                    propose,
                    STRETCH,
                    spacing=18,
                    margins=(0, 0, 0, 12),
                ),
                label(tr("Criteria with checks of their own"), "strong"),
                paragraph(
                    tr("For a criterion that only certain checks, or only a person, can prove."), "small"
                ),
                self._criteria,
                row(
                    button(tr("Add a criterion"), lambda: self._add_criterion(None).text.setFocus(), "link"),
                    STRETCH,
                ),
                spacing=6,
            )
        )
        self.setLayout(column(self._fault, self._body))

    def _add_command(self, command: CheckCommand | None, is_default: bool) -> CommandRow:
        self.commands.append(added := CommandRow(command, is_default, self._edited))
        self._commands.addWidget(added)
        return added

    def _add_criterion(self, mapped: CriterionMapping | None) -> CriterionMappingRow:
        self.criteria.append(added := CriterionMappingRow(mapped, self._edited))
        self._criteria.addWidget(added)
        return added

    async def reload(self) -> None:
        try:
            found, fault = await asyncio.to_thread(check_profile.read, self._folder), ""
        except UnreadableError as error:
            found, fault = (
                None,
                tr("{error} It is left as it is; mend the file to edit it here.", error=str(error)),
            )
        if self._is_edited:
            return
        self._fault.setText(fault)
        self._fault.setVisible(bool(fault))
        self._body.setEnabled(not fault)
        if found != self._saved:
            self._saved, self.commands, self.criteria = found, [], []
            refill(self._commands, [])
            refill(self._criteria, [])
            for command in found.to_run() if found else ():
                self._add_command(command, bool(found and command.id in found.default_checks))
            for mapped in found.criteria if found else ():
                self._add_criterion(mapped)

    async def _propose(self) -> None:
        for command in (await approval.proposed(self._folder)).to_run():
            if command.id not in [one.id.text() for one in self.commands if not one.is_removed]:
                self._add_command(command, True)
        self._edited()

    def _typed(self) -> Profile:
        commands = [(one.value(), one.default.isChecked()) for one in self.commands]
        values = {
            "commands": [value for value, _ in commands if value],
            "defaultChecks": [value["id"] for value, is_default in commands if value and is_default],
            "criteria": list(filter(None, (one.value() for one in self.criteria))),
            # The rows have its files, in the command that runs them.
            "focusedTests": [],
        }
        typed = check_profile.parse(json.dumps((self._saved or Profile()).model_dump(by_alias=True) | values))
        typed.refuse_if_unfit()
        return typed

    def _edited(self, *_what: object) -> None:
        self._is_edited, self.problem = True, ""
        try:
            self._typed()
        except UsageError as error:
            self.problem = tr("Checks: {error}", error=str(error))
        self.changed.emit()

    def _write(self, typed: Profile) -> None:
        if check_profile.read(self._folder) != self._saved:
            raise BoardError(
                tr("Someone else has changed the checks meanwhile. Cancel, and open Settings again.")
            )
        check_profile.write(self._folder, typed)
        # The person has all of it before their eyes.
        approvals.grant(self._folder, approvals.ApprovalRequest(typed.to_run(), typed))

    async def save(self) -> None:
        if self._is_edited:
            await asyncio.to_thread(self._write, typed := self._typed())
            self._saved, self._is_edited = typed, False
