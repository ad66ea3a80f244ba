"""The Models page: a model and a thinking level for each stage and CLI."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from kanban_desktop.agents import probes
from kanban_desktop.agents.discovery import BUILT_IN
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import AGENT_STAGES, Tone
from kanban_desktop.settings import model_resolution
from kanban_desktop.settings.files import SettingScope, key_of
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    label,
    paragraph,
    row,
    styled,
)
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.setting_row import BoundEditor, suggestions
from kanban_desktop.ui.settings.value_field import ValueField
from kanban_desktop.ui.tasks import Tasks
from kanban_desktop.ui.wording import stage_title

_SCOPE_WORDS: dict[str, str] = {
    SettingScope.USER: tr("user"),
    SettingScope.BOARD: tr("board"),
    SettingScope.DEFAULT: tr("default"),
}


def is_applied(axis: model_resolution.Axis, levels: tuple[str, ...] | None) -> bool:
    return axis is not model_resolution.THINKING or levels != ()


def inherited_text(
    axis: model_resolution.Axis, found: model_resolution.Resolved, levels: tuple[str, ...] | None
) -> tuple[str, str]:
    """What an empty field shows, and its explanation."""
    if not is_applied(axis, levels):
        return tr("not applied"), tr(
            "This CLI takes no thinking level: its effort is part of the model's name."
        )
    if not found.value:
        return tr("CLI default"), tr("Nothing is set, so the CLI chooses.")
    scope = _SCOPE_WORDS.get(found.scope, found.scope)
    return f"{found.value} · {scope}", tr("Inherited from {origin}.", origin=found.origin)


def _heading(stage: str) -> str:
    return stage_title(stage) if stage else tr("Default")


class _Cell:
    def __init__(self, pending: PendingSettings, axis: model_resolution.Axis, stage: str, agent: str) -> None:
        """With no stage, it is the agent's default."""
        self._pending, self._axis, self._stage, self._agent = pending, axis, stage, agent
        self._key = (
            key_of(axis.of_stage, stage=stage, agent=agent) if stage else key_of(axis.listed, agent=agent)
        )
        name = (
            tr("{heading} model of {agent}", heading=_heading(stage), agent=agent)
            if axis is model_resolution.MODEL
            else tr("{heading} thinking of {agent}", heading=_heading(stage), agent=agent)
        )
        self.field = ValueField(name, self._suggest)
        self._bound = BoundEditor(
            pending, self._key, self.field, pending.typed if stage else pending.typed_first
        )

    def _resolved(self, axis: model_resolution.Axis) -> model_resolution.Resolved:
        settings = self._pending.in_scope
        if self._stage:
            return model_resolution.of_stage(axis, self._stage, self._agent, settings)
        return model_resolution.default_of(axis, self._agent, settings)

    def _suggest(self) -> list[str]:
        pending, model = self._pending, self._resolved(model_resolution.MODEL).value
        return suggestions(
            self._axis, pending.agents[self._agent], pending.both, pending.offered.get(self._agent, {}), model
        )

    def show(self) -> None:
        found = self._resolved(self._axis)
        own = found.value if self._pending.own(self._key) else ""
        levels = self._pending.agents[self._agent].adapter.levels
        inherited, about = inherited_text(self._axis, found, levels)
        rest = ", ".join((self._pending.own(self._key) or [])[1:]) if not self._stage else ""
        if own and is_applied(self._axis, levels):
            about = tr("{own}, set here.", own=own)
            if rest:
                about += " " + tr("Reset also removes the rest of its list: {rest}.", rest=rest)
        self._bound.show(own, inherited, about)


class ModelsPage(QWidget):
    def __init__(self, pending: PendingSettings, tasks: Tasks, locate: Callable[[str], object]) -> None:
        super().__init__()
        self._pending, self._tasks, self._locate = pending, tasks, locate
        self._cells: list[_Cell] = []
        self._states = {adapter.name: label(look="small") for adapter in BUILT_IN}
        self._links = {
            adapter.name: button("", partial(self._follow_link, adapter.name), "link") for adapter in BUILT_IN
        }
        self.news = paragraph(look="small")
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(11)
        for place, adapter in enumerate(BUILT_IN, 1):
            state = row(self._states[adapter.name], self._links[adapter.name], STRETCH, spacing=6)
            grid.addLayout(
                column(ElidedLabel(translate(adapter.label), "strong"), state, spacing=0), 0, place
            )
            grid.setColumnStretch(place, 1)
        for line, stage in enumerate(("", *AGENT_STAGES), 1):
            heading = label(_heading(stage), "strong")
            grid.addLayout(
                column(
                    STRETCH,
                    heading,
                    label(tr("model, thinking"), "small"),
                    STRETCH,
                    spacing=0,
                    margins=(0, 0, 10, 0),
                ),
                line,
                0,
            )
            for place, adapter in enumerate(BUILT_IN, 1):
                pair = [
                    _Cell(pending, axis, stage, adapter.name)
                    for axis in (model_resolution.MODEL, model_resolution.THINKING)
                ]
                grid.addLayout(column(*(cell.field for cell in pair), spacing=4), line, place)
                self._cells += pair
        self.setLayout(column(grid, self.news, STRETCH))
        pending.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        for name, state in self._states.items():
            found = bool(self._pending.agents[name].command)
            styled(state, "small", Tone.GOOD if found else "").setText(
                tr("● Found") if found else tr("Not found")
            )
            self._links[name].setText(tr("List models") if found else tr("Locate…"))
            self._links[name].setAccessibleName(
                tr("List the models of {name}", name=name) if found else tr("Locate {name}", name=name)
            )
        for cell in self._cells:
            cell.show()

    def _follow_link(self, name: str) -> None:
        if self._pending.agents[name].command:
            self._tasks.spawn(self._ask(name))
        else:
            self._locate(name)

    async def _ask(self, name: str) -> None:
        agent = self._pending.agents[name]
        styled(self.news, "small").setText(tr("Asking {agent}…", agent=agent.label))
        try:
            self._pending.offered[name] = found = await probes.models(agent)
        except probes.ProbeError as error:
            styled(self.news, "small", Tone.BAD).setText(
                tr("{agent} listed no models. {error}", agent=agent.label, error=str(error))
            )
        else:
            self.news.setText(
                tr(
                    "{agent} lists {models}. They are now among its suggestions.",
                    agent=agent.label,
                    models=counted(len(found), "model", "models"),
                )
            )
