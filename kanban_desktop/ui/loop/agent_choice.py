"""Showing which agents were found, and asking which one to run."""

from collections.abc import Mapping

from PySide6.QtWidgets import QCheckBox, QLabel, QRadioButton, QWidget

from kanban_desktop.agents.discovery import Agent, found_clis
from kanban_desktop.model.agent_names import ACP_PRESETS, CHAT, CURSOR_OTHER, ORCHESTRATOR
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
    tooltip,
    unmarked,
)
from kanban_desktop.ui.parts.dialogs import Question

_OTHER_WAYS = {
    ORCHESTRATOR: (
        tr("Usage Orchestrator"),
        tr("Spreads the work over your CLIs, spending first what resets soonest."),
    ),
    CHAT: (
        tr("A chat of your own"),
        tr("You get each prompt, and the loop waits for the result on the card."),
    ),
}


def title_of(choice: str, agents: Mapping[str, Agent]) -> str:
    return _OTHER_WAYS[choice][0] if choice in _OTHER_WAYS else translate(agents[choice].label)


def _whereabouts(agent: Agent) -> QLabel:
    line = (
        ElidedLabel(" ".join(agent.command), "small")
        if agent.command
        else paragraph(translate(agent.driver.install), "small")
    )
    line.setToolTip(tooltip(translate(agent.problem) or " ".join(agent.command)))
    return line


def _found(agent: Agent) -> QLabel:
    if not agent.command:
        return label(tr("Not found"), "chip")
    return label(tr("Custom"), "chip") if agent.driver.is_custom else label(tr("Found"), "chip", Tone.GOOD)


def agent_rows(agents: Mapping[str, Agent]) -> list[QWidget]:
    return [
        frame(
            column(row(label(agent.label, "strong"), STRETCH, _found(agent)), _whereabouts(agent), spacing=2)
        )
        for agent in agents.values()
        if agent.name != CURSOR_OTHER and (agent.command or agent.name not in ACP_PRESETS)
    ]


class AgentDialog(Question):
    def __init__(self, parent: QWidget, agents: Mapping[str, Agent], accept: str, current: str = "") -> None:
        self.choices: dict[str, QRadioButton] = {}
        self._listed = column(spacing=1, margins=(0, 0, 8, 0))
        clis = found_clis(agents)
        for name, agent in sorted(agents.items(), key=lambda pair: not pair[1].command):
            if agent.command or name != CURSOR_OTHER:
                self._offer(
                    name, translate(agent.label), bool(agent.command), _whereabouts(agent), _found(agent)
                )
        for name, (title, text) in _OTHER_WAYS.items():
            self._offer(name, title, name == CHAT or bool(clis), ElidedLabel(text, "small"))
        about = tr("It works under your account, and can edit the project's files and run commands.")
        if not clis:
            about = tr(
                "No agent CLI was found. Install one and sign in to it, or take the prompts to a chat."
            )
        self.remember = QCheckBox(tr("Always use this one"))
        listed = scrolling(self._listed)
        super().__init__(
            parent,
            tr("Which agent does the work?"),
            paragraph(about, "muted"),
            listed,
            self.remember,
            accept=accept,
        )
        self.resize(540, 560)
        self.go_ahead.setEnabled(False)
        for choice in self.choices.values():
            choice.toggled.connect(lambda: self.go_ahead.setEnabled(True))
        # A custom agent may be for one board only, so it is never the suggestion.
        for name in [
            name for name in (current, *clis) if name in self.choices and self.choices[name].isEnabled()
        ][:1]:
            self.choices[name].setChecked(True)
            self.remember.setChecked(name == current)

    def _offer(self, name: str, title: str, enabled: bool, detail: QLabel, *beside: QWidget) -> None:
        self.choices[name] = choice = QRadioButton(unmarked(title))
        choice.setEnabled(enabled)
        self._listed.addLayout(row(choice, STRETCH, *beside))
        self._listed.addLayout(row(detail, margins=(24, 0, 0, 6)))

    def chosen(self) -> str:
        return next(name for name, choice in self.choices.items() if choice.isChecked())
