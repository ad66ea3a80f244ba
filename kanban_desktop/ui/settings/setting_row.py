"""One declared setting: its title and help, its editor, and where its value comes from."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.model import agent_names
from kanban_desktop.settings import declared, model_resolution, value_kinds
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import Key, Settings, SettingScope, key_of
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, named, paragraph, row
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.value_field import ValueField
from kanban_desktop.ui.wording import stage_title

# The kinds that are shown as a box to tick, each with its values for off and on.
_SWITCH_VALUES: dict[value_kinds.SettingKind, tuple[object, ...]] = {
    value_kinds.FLAG: (False, True),
    declared.SANDBOX_MODE.kind: (declared.OFF, declared.ON),
}


def suggestions(
    axis: model_resolution.Axis,
    agent: Agent,
    settings: Settings,
    offered: dict[str, list[str]],
    model: str = "",
) -> list[str]:
    """From this CLI's configured lists, and from the CLI itself if it has been asked."""
    listed = key_of(axis.listed, agent=agent.name)
    configured = [*settings.board.get(listed, ()), *settings.user.get(listed, ())]
    if axis is model_resolution.THINKING:
        every = [level for levels in offered.values() for level in levels]
        return [*configured, *(offered.get(model) or every or agent.driver.levels or ())]
    if agent.name.startswith("cursor"):
        return [*configured, *(name for name in offered if (name == "auto") == (agent.name == "cursor"))]
    return [*configured, *offered]


class BoundEditor:
    """Keeps a field and one pending key in step."""

    def __init__(
        self, pending: PendingSettings, key: Key, field: ValueField, enter: Callable[[Key, str], None]
    ) -> None:
        self._pending, self._key, self._field, self._enter = pending, key, field, enter
        self._typing = False
        field.entered.connect(self._entered)

    def _entered(self, text: str) -> None:
        self._typing = True
        self._enter(self._key, text)
        self._typing = False

    def show(self, own: str, inherited: str, about: str) -> None:
        typed, reason = self._pending.invalid.get((self._pending.scope, self._key), (own, ""))
        self._field.show_value(
            typed, inherited, translate(reason) or about, invalid=bool(reason), replace=not self._typing
        )


class SettingRow(QWidget):
    def __init__(
        self, pending: PendingSettings, setting: Setting[Any], agent: str = "", stage: str = ""
    ) -> None:
        super().__init__()
        self._pending, self._setting, self._agent = pending, setting, agent
        self._stage, self.key = stage, key_of(setting, agent=agent, stage=stage)
        title = stage_title(stage) if stage else translate(setting.title)
        # In this order it is not the "%1 of %2" of a count, which translates differently.
        name = tr("{title} of {agent}", agent=agent, title=title) if agent else title
        name = tr("Agent for {stage}", stage=title) if stage else name
        self.source = label(look="small")
        self.box, self.field = (
            named(QCheckBox(), name),
            ValueField(name, self._suggester(), is_list=setting.kind.show == ", ".join),
        )
        self._no_value = tr("None")
        if setting in (declared.VERIFIER, declared.STAGE_AGENT):
            self._no_value = tr("The loop's own agent")
            self.field.no_value = self._no_value, self._empty
        self._reset = button(tr("Reset"), lambda: pending.put(self.key, None), "link")
        self._choose = button(tr("Choose…"), self._browse, "link")
        self._bound = BoundEditor(pending, self.key, self.field, pending.typed)
        self._switch_values = _SWITCH_VALUES.get(setting.kind, ())
        self.box.clicked.connect(lambda on: pending.put(self.key, self._switch_values[on]))
        editor = frame(
            column(
                self.field, row(self.box, self.source, self._reset, STRETCH, self._choose), STRETCH, spacing=3
            )
        )
        editor.setFixedWidth(340)
        (self.field if self._switch_values else self.box).hide()
        # The manual has the same words, as Markdown.
        about = paragraph(re.sub("`(.+?)`", r"“\1”", translate(setting.help)), "small")
        layout = row(spacing=24)
        layout.addLayout(column(label(title, "strong"), about, STRETCH, spacing=2), 1)
        layout.addWidget(editor, 0, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        pending.changed.connect(self._show)
        self._show()

    def _empty(self) -> None:
        """A board has to say so, where it would otherwise inherit the user's value."""
        pending = self._pending
        pending.put(
            self.key, "" if pending.scope == SettingScope.BOARD and pending.both.user.get(self.key) else None
        )

    def _browse(self) -> None:
        picker = QFileDialog(self, translate(self._setting.title), str(Path.home()))
        modes = QFileDialog.FileMode
        picker.setFileMode(
            modes.Directory if self._setting.kind is value_kinds.FOLDER else modes.ExistingFile
        )
        # A CLI's link stays good across its updates, and what it points to does not.
        picker.setOption(QFileDialog.Option.DontResolveSymlinks)
        picker.fileSelected.connect(lambda path: self._pending.typed(self.key, path))
        picker.finished.connect(picker.deleteLater)
        picker.open()

    def _suggester(self) -> Callable[[], Sequence[str]] | None:
        kind, pending = self._setting.kind, self._pending
        if kind.choices:
            return lambda: list(filter(None, kind.choices))
        if kind in (value_kinds.AGENT, value_kinds.AGENTS):
            return lambda: [
                *pending.both.agents(),
                *(agent_names.RESERVED if self._setting is declared.AGENT else ()),
            ]
        if kind is value_kinds.NAMES and (agent := pending.agents.get(self._agent)):
            axis = model_resolution.THINKING if self._setting is declared.THINKING else model_resolution.MODEL
            return lambda: suggestions(axis, agent, pending.both, pending.offered.get(agent.name, {}))
        return None

    def _show(self) -> None:
        pending, setting = self._pending, self._setting
        own, scope = pending.own(self.key), pending.in_scope.scope_of(self.key)
        value = pending.in_scope.get(setting, agent=self._agent, stage=self._stage)
        locked = setting.user_only and pending.scope == SettingScope.BOARD
        source = {
            SettingScope.DEFAULT: tr("Default"),
            SettingScope.USER: tr("From your user settings"),
            pending.scope: tr("Set here"),
        }[scope]
        if pending.scope == SettingScope.USER and self.key in pending.both.board:
            source += " · " + tr("this board overrides it")
        source = tr("Only in your user settings") if locked else source
        is_flag = bool(self._switch_values)
        is_on = is_flag and value == self._switch_values[True]
        self.source.setText((tr("On") if is_on else tr("Off")) + f" · {source}" if is_flag else source)
        self.box.setChecked(is_on)
        # An empty list is a value too, and a field cannot show the difference.
        self._reset.setVisible(own is not None and (is_flag or not own))
        self.field.setEnabled(not locked)
        self.box.setEnabled(not locked)
        self._choose.setVisible(
            not locked and (setting is declared.PATH or setting.kind is value_kinds.FOLDER)
        )
        self._bound.show(
            "" if own is None else setting.kind.show(own), setting.kind.show(value) or self._no_value, source
        )
