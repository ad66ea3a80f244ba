"""The turn of a CLI that reads one prompt to its end, and takes nothing more."""

from abc import abstractmethod
from contextlib import suppress

from kanban_desktop.agents.agent_process import Json
from kanban_desktop.agents.pictures import caption
from kanban_desktop.agents.turn import UNKNOWN_SHAPE, Turn


class OneShotTurn(Turn):
    """By itself it takes plain text, until the output ends."""

    async def run(self) -> None:
        self.process.write(self.request.prompt)
        if self.request.pictures:
            self.process.write(f"\n{caption(self.request.pictures)}\n")
        self.process.close_input()
        await self.read_output()

    async def read_output(self) -> None:
        while (line := await self.process.read_line()) is not None:
            self.say(line)


class EventTurn(OneShotTurn):
    """For a CLI that prints one JSON event on each line."""

    async def read_output(self) -> None:
        while not self.state.is_complete:
            event = await self.process.receive()
            with suppress(*UNKNOWN_SHAPE):
                self.read_event(event["type"], event)

    @abstractmethod
    def read_event(self, kind: str, event: Json) -> None: ...
