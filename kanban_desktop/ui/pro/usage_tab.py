"""What is left of each CLI's allowance, and what past runs dispatched."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from kanban_desktop.agents import probes
from kanban_desktop.agents.discovery import Agent, find_agents
from kanban_desktop.loop import morning_brief
from kanban_desktop.model.agent_names import CLIS
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.dock import HEADLINES
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import STRETCH, button, column
from kanban_desktop.ui.parts.panel import Panel
from kanban_desktop.ui.parts.table import Table
from kanban_desktop.ui.tasks import Tasks


async def _allowance(agent: Agent) -> list[str]:
    if not agent.command:
        return [agent.label, tr("Not found on this computer."), "", ""]
    try:
        usage = await probes.usage(agent)
    except probes.ProbeError as error:
        return [agent.label, translate(str(error)), "", ""]
    if not usage:
        return [agent.label, tr("It gives no figure."), "", ""]
    return [
        agent.label,
        "",
        f"{usage.remaining:.0f}%",
        times.exact(usage.resets_at) if usage.resets_at else "",
    ]


def _runs(projects: list[Path]) -> list[list[str]]:
    reports = [
        (report, project) for project in projects for report in morning_brief.past(BoardFolder(project))
    ]

    def on(one: dict[str, object]) -> str:
        return " ".join(str(part) for part in (one["agent"], one["model"], f"× {one['dispatches']}") if part)

    return [
        [
            project.name,
            ", ".join(map(on, report["by_model"])),
            times.exact(report["started_at"]),
            HEADLINES.get(report["ended"], ("",))[0],
            f"{report['dispatches']:,}",
        ]
        for report, project in sorted(reports, key=lambda pair: -pair[0]["started_at"])
    ]


class UsageTab(QWidget):
    def __init__(self, tasks: Tasks, projects: Callable[[], list[Path]]) -> None:
        super().__init__()
        self._tasks, self._projects = tasks, projects
        self.allowances = Table(tr("Allowances"), (tr("Agent"), "", tr("Left"), tr("Resets")), names=2)
        self.runs = Table(
            tr("Past runs"), (tr("Board"), tr("Agents"), tr("Started"), tr("End"), tr("Dispatches")), names=2
        )
        self._again = button(tr("Ask again"), self._refresh, "link")
        self._left, self._past = (
            Panel(tr("Allowances"), self.allowances, self._again),
            Panel(tr("Past runs"), self.runs),
        )
        self.setLayout(column(self._left, self._past, STRETCH, spacing=12))
        self.allowances.hide()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if self._again.isEnabled():
            self._again.setEnabled(False)
            self._tasks.spawn(self._load())

    async def _load(self) -> None:
        try:
            self._left.summary.setText(tr("Asking the CLIs…"))
            self.runs.show_rows(await asyncio.to_thread(_runs, self._projects()))
            self._past.summary.setText(
                tr("Up to 100 for each board.")
                if self.runs.rows
                else tr("No loop has run on this computer yet.")
            )
            agents = await asyncio.to_thread(lambda: find_agents(files.load()))
            self.allowances.show_rows(await asyncio.gather(*(_allowance(agents[name]) for name in CLIS)))
            self._left.summary.setText(tr("As each CLI tells it. Asking spends nothing."))
        finally:
            self._again.setEnabled(True)
