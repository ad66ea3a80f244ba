"""Showing which agents were found, and asking which one to run."""

from collections.abc import Iterable, Mapping

from PySide6.QtWidgets import QCheckBox, QLabel, QRadioButton, QWidget

from kanban_desktop.agents.finding import Agent
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    Elided,
    column,
    frame,
    label,
    paragraph,
    row,
    tooltip,
    unmarked,
)
from kanban_desktop.ui.parts.dialogs import Question


def _whereabouts(agent: Agent) -> QLabel:
    line = (
        Elided(" ".join(agent.command), "small")
        if agent.command
        else paragraph(agent.adapter.install, "small")
    )
    line.setToolTip(tooltip(agent.problem or " ".join(agent.command)))
    return line


def _found(agent: Agent) -> QLabel:
    return label("Found", "chip", "good") if agent.command else label("Not found", "chip")


def agent_rows(agents: Iterable[Agent]) -> list[QWidget]:
    return [
        frame(
            column(row(label(agent.label, "strong"), STRETCH, _found(agent)), _whereabouts(agent), spacing=2)
        )
        for agent in agents
    ]


class AgentDialog(Question):
    def __init__(self, parent: QWidget, agents: Mapping[str, Agent], accept: str, current: str = "") -> None:
        self.choices = {name: QRadioButton(unmarked(agent.label)) for name, agent in agents.items()}
        listed = column(spacing=2)
        for name, agent in agents.items():
            self.choices[name].setEnabled(bool(agent.command))
            listed.addLayout(row(self.choices[name], STRETCH, _found(agent)))
            listed.addLayout(row(_whereabouts(agent), margins=(24, 0, 0, 8)))
        found = [name for name, agent in agents.items() if agent.command]
        about = (
            "It works in the project's folder, under your account, and can edit files and run commands there."
        )
        if not found:
            about = "No agent CLI was found. Install one and sign in to it, then try again."
        self.remember = QCheckBox("Always use this one")
        super().__init__(
            parent,
            "Which agent does the work?",
            paragraph(about, "muted"),
            listed,
            self.remember,
            accept=accept,
        )
        self.setMinimumWidth(500)
        self.go_ahead.setEnabled(bool(found))
        self.remember.setVisible(bool(found))
        if found:
            self.choices[current if current in found else found[0]].setChecked(True)
            self.remember.setChecked(current in found)

    def chosen(self) -> str:
        return next(name for name, choice in self.choices.items() if choice.isChecked())
