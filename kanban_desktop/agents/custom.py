"""Any command that reads the prompt and prints the report as its last line."""

from collections.abc import Sequence

from kanban_desktop.agents.adapter import Adapter, AgentRequest, OutputReader
from kanban_desktop.model.message import Message


class CustomAdapter(Adapter):
    install = Message("Check its `command` in your settings")
    permissions = Message("Whatever its command does.")

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name = self.label = name
        self.programs = (command[0],)
        self._arguments = list(command[1:])

    def arguments(self, request: AgentRequest) -> list[str]:
        return self._arguments

    def reader(self) -> OutputReader:
        return OutputReader()
