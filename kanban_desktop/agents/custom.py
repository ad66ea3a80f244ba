"""Any command that reads the prompt and prints the report."""

from collections.abc import Sequence

from kanban_desktop.agents.driver import Driver
from kanban_desktop.agents.one_shot import OneShotTurn
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.turn import TurnContext
from kanban_desktop.model.message import Message


class CustomCommand(Driver):
    is_custom = True
    install = Message("Check its `command` in your settings")
    permissions = Message("Whatever its command does.")

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name = self.label = name
        self.programs = (command[0],)
        self._arguments = list(command[1:])

    def arguments(self, request: AgentRequest) -> list[str]:
        return self._arguments

    def turn(self, context: TurnContext) -> OneShotTurn:
        return OneShotTurn(context)
