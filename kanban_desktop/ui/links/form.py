"""The dialog that sets up a link, or changes one. Its fields come from the source's spec."""

import os
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, assert_never

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.link import Link
from kanban_desktop.links.spec import (
    ChoiceOption,
    LinkOption,
    ListOption,
    StatesOption,
    SwitchOption,
    TextOption,
)
from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.errors import AuthError, BoardError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, label, named, pairs, paragraph, row
from kanban_desktop.ui.parts.dialogs import Form, ends_with
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.tasks import Tasks

_MISSING_SHOWN = 8


class LinkForm(Form):
    def __init__(
        self, parent: QWidget, tasks: Tasks, folder: BoardFolder, link: Link, *, is_new: bool
    ) -> None:
        self._folder, self._link, self._is_new = folder, link, is_new
        self._tasks, self._is_saving = tasks, False
        self._verb = tr("Link") if is_new else tr("Save")
        spec, self._preparation = link.spec, link.spec.abilities.preparation
        # What the person has been shown that the source lacks.
        self._told: set[str] = set()
        # Lines of text are above the token, and the other fields below it.
        self._grid, self._choices = pairs(8, (0, 0, 0, 0)), column(spacing=12)
        self._name = self._ask(tr("Name"), link.name)
        self._url = self._ask(tr("Address"), link.url)
        self._name.setEnabled(is_new)
        self._url.setEnabled(is_new)
        self._readers = {option.key: self._add_field(option) for option in spec.fields}
        if link.has_token:
            hint = tr("Kept as it is")
        elif spec.auth.is_required:
            hint = tr("Goes to your keyring")
        else:
            hint = tr("If the server asks for one. Goes to your keyring")
        self._token = self._ask(tr("Token"), "", hint)
        self._token.setEchoMode(QLineEdit.EchoMode.Password)
        self._variable = self._ask(tr("Or its variable"), link.token_variable, spec.auth.variable)
        self.prepare = QCheckBox(translate(self._preparation.label) if self._preparation else "")
        self.outcome = paragraph(tone=Tone.GOOD)
        self.missing = paragraph(tone=Tone.WARNING)
        super().__init__(
            parent,
            tr("Link to {link}", link=link.label),
            paragraph(translate(spec.about), "muted"),
            self._grid,
            self._choices,
            self.outcome,
            self.missing,
            self.prepare,
            accept=self._verb,
            spawn=self._start,
        )
        self.test = button(tr("Test connection"), lambda: self._start(self._test()))
        self.buttons.insertWidget(0, self.test)
        self.setMinimumWidth(620)
        self.outcome.hide()
        self.missing.hide()
        self.prepare.hide()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        ends_with(self, self._tasks.spawn(work))

    def done(self, result: int) -> None:
        """Cancel ends what waits for the server, unless the link is being written."""
        if not self._is_saving:
            super().done(result)

    def _line(self, name: str, value: str, hint: str) -> LineField:
        field = LineField(name, hint)
        field.setText(value)
        field.submitted.connect(lambda: self.go_ahead.click())
        return field

    def _ask(self, name: str, value: str, hint: str = "") -> LineField:
        field = self._line(name, value, hint)
        self._grid.addWidget(label(name, "muted"), place := self._grid.rowCount(), 0)
        self._grid.addWidget(field, place, 1)
        return field

    def _add_field(self, option: LinkOption) -> Callable[[], Any]:
        """Returns what reads its value."""
        value = self._link.value_of(option)
        match option:
            case TextOption():
                line = self._ask(translate(option.label), value, translate(option.hint))
                line.setEnabled(self._is_new or not option.is_fixed)
                return line.text
            case ListOption():
                line = self._ask(translate(option.label), ", ".join(value), translate(option.hint))
                return lambda: line.text().split(",")
            case SwitchOption():
                box = QCheckBox(translate(option.label))
                box.setChecked(value)
                self._choices.addWidget(box)
                return box.isChecked
            case ChoiceOption():
                return self._add_choice(option, value)
            case StatesOption():
                return self._add_states(option, value)
            case _:
                assert_never(option)

    def _add_choice(self, option: ChoiceOption, value: str) -> Callable[[], str]:
        box = named(QComboBox(), name := translate(option.label))
        for place, choice in enumerate(option.choices):
            box.addItem(translate(choice.label))
            if choice.value == value:
                box.setCurrentIndex(place)
        self._choices.addLayout(row(label(name, "muted"), box, STRETCH))
        return lambda: option.choices[box.currentIndex()].value

    def _add_states(self, option: StatesOption, value: dict[str, str]) -> Callable[[], dict[str, str]]:
        # Side by side, or the form would outgrow a low screen once it has something to say.
        side_by_side, lines = row(), {}
        for state in option.states:
            name = translate(state.label)
            lines[state.status] = line = self._line(name, value.get(state.status, ""), state.usual_name)
            side_by_side.addLayout(column(label(name, "small"), line, spacing=3), 1)
        self._choices.addLayout(side_by_side)
        # Those of single projects are set with the command, and stay.
        return lambda: value | {status: line.text() for status, line in lines.items()}

    async def _typed(self) -> tuple[Link, str]:
        auth, typed_token = self._link.spec.auth, links.as_token(self._token.text())
        link = replace(
            self._link,
            name=self._name.text().strip(),
            url=self._url.text().strip(),
            token_variable="" if typed_token else self._variable.text().strip(),
        ).with_values({key: read() for key, read in self._readers.items()})
        if self._is_new and any(old.name == link.name for old in links.all_of(self._folder)):
            raise BoardError(tr("This board has a link of that name already."))
        if not (typed_token or link.token_variable or link.has_token):
            link = replace(link, token_variable=auth.variable if os.environ.get(auth.variable) else "")
        token = typed_token or await abandonable(partial(links.token_of, self._folder, link))
        if not token and auth.is_required:
            raise AuthError(auth.where_to_get)
        return link, token

    def _show(self, tested: syncing.LinkTestResult) -> None:
        missing = tested.missing
        self._told = set(missing)
        shown = ", ".join(missing[:_MISSING_SHOWN]) + (
            f" (+{len(missing) - _MISSING_SHOWN})" if len(missing) > _MISSING_SHOWN else ""
        )
        self.outcome.setText(translate(tested.words))
        self.outcome.show()
        if self._preparation:
            self.missing.setText(translate(self._preparation.missing(shown)))
        self.missing.setVisible(bool(missing))
        self.prepare.setVisible(bool(missing))

    async def _test(self) -> None:
        self.test.setEnabled(False)
        self.test.setText(tr("Connecting…"))
        self.problem.hide()
        self.outcome.hide()
        try:
            self._show(await abandonable(partial(syncing.test, *await self._typed())))
        except BoardError as error:
            self.problem.setText(translate(str(error)))
            self.problem.show()
        self.test.setText(tr("Test connection"))
        self.test.setEnabled(True)

    async def save(self) -> None:
        self.go_ahead.setText(tr("Connecting…"))
        self.problem.hide()
        self.outcome.hide()
        try:
            await self._add(*await self._typed())
        except BoardError:
            self.go_ahead.setText(self._verb)
            raise

    async def _add(self, link: Link, token: str) -> None:
        told = self._told
        self._show(await abandonable(partial(syncing.test, link, token)))
        if self._preparation and self._told - told:
            raise BoardError(self._preparation.form_advice(self._verb))
        create, self._is_saving = self.prepare.isChecked(), True
        try:
            await abandonable(partial(syncing.add, self._folder, link, token, prepare=create))
        finally:
            self._is_saving = False
