"""The Models page: a model and a thinking level for each stage and CLI."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QTabBar, QWidget

from kanban_desktop.agents import probes
from kanban_desktop.agents.acp_agents import AcpDriver
from kanban_desktop.agents.driver import Driver
from kanban_desktop.model.agent_names import NATIVE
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
    named,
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
        levels = self._pending.agents[self._agent].driver.levels
        inherited, about = inherited_text(self._axis, found, levels)
        rest = ", ".join((self._pending.own(self._key) or [])[1:]) if not self._stage else ""
        if own and is_applied(self._axis, levels):
            about = tr("{own}, set here.", own=own)
            if rest:
                about += " " + tr("Reset also removes the rest of its list: {rest}.", rest=rest)
        self._bound.show(own, inherited, about)


class _ModelGrid(QWidget):
    def __init__(
        self,
        pending: PendingSettings,
        tasks: Tasks,
        locate: Callable[[str], object],
        drivers: Sequence[Driver],
    ) -> None:
        super().__init__()
        self._pending, self._tasks, self._locate = pending, tasks, locate
        self._cells: list[_Cell] = []
        self._asked: set[str] = set()
        self._states = {driver.name: label(look="small") for driver in drivers}
        self._links = {
            driver.name: button("", partial(self._follow_link, driver.name), "link") for driver in drivers
        }
        self.news = paragraph(look="small")
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(11)
        for place, driver in enumerate(drivers, 1):
            state = row(self._states[driver.name], self._links[driver.name], STRETCH, spacing=6)
            grid.addLayout(column(ElidedLabel(translate(driver.label), "strong"), state, spacing=0), 0, place)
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
            for place, driver in enumerate(drivers, 1):
                pair = [
                    _Cell(pending, axis, stage, driver.name)
                    for axis in (model_resolution.MODEL, model_resolution.THINKING)
                ]
                grid.addLayout(column(*(cell.field for cell in pair), spacing=4), line, place)
                self._cells += pair
        self.setLayout(column(grid, self.news, STRETCH))
        pending.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        # A custom agent's command has just been emptied, and this grid is about to be replaced.
        if not self._states.keys() <= self._pending.agents.keys():
            return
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

    def ask_the_unasked(self) -> None:
        for name in self._states.keys() - self._asked:
            if self._pending.agents[name].command:
                self._asked.add(name)
                self._start_asking(name)

    def _start_asking(self, name: str) -> None:
        self._tasks.spawn_for(self, self._ask(name))

    def _follow_link(self, name: str) -> None:
        if self._pending.agents[name].command:
            self._start_asking(name)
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


class ModelsPage(QWidget):
    """The agents do not fit side by side, so the ones that speak ACP have a tab of their own."""

    def __init__(self, pending: PendingSettings, tasks: Tasks, locate: Callable[[str], object]) -> None:
        super().__init__()
        self._pending, self._make_grid = pending, partial(_ModelGrid, pending, tasks, locate)
        self._native = self._make_grid([pending.agents[name].driver for name in NATIVE])
        self._acp_names, self._acp = list[str](), self._make_grid([])
        self._grids = QStackedWidget()
        self.tabs = named(QTabBar(expanding=False, drawBase=False), tr("Agents"))
        for grid, title in (
            (self._native, tr("Copilot, Codex, Claude and Cursor")),
            (self._acp, tr("ACP agents")),
        ):
            self._grids.addWidget(grid)
            self.tabs.addTab(title)
        self.setLayout(column(row(self.tabs, STRETCH), self._grids))
        pending.changed.connect(self._show)
        self._show()
        found = [name for name, agent in pending.agents.items() if agent.command]
        if set(found).isdisjoint(NATIVE) and not set(found).isdisjoint(self._acp_names):
            self.tabs.setCurrentIndex(1)
        self.tabs.currentChanged.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        drivers = [one.driver for one in self._pending.agents.values() if isinstance(one.driver, AcpDriver)]
        if (names := [driver.name for driver in drivers]) != self._acp_names:
            self._grids.removeWidget(self._acp)
            self._acp.deleteLater()
            self._acp_names, self._acp = names, self._make_grid(drivers)
            self._grids.addWidget(self._acp)
        self._grids.setCurrentIndex(self.tabs.currentIndex())
        # Only while they are on show, since it starts each of them.
        if self.isVisible() and self._grids.currentWidget() is self._acp:
            self._acp.ask_the_unasked()
