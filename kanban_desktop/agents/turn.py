"""One turn of a conversation, as a driver carries it out in its CLI's protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.events import (
    AgentEvent,
    CostRose,
    PermissionWanted,
    PlanChanged,
    PlanStep,
    StepState,
    TurnState,
)
from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.agents.pictures import Picture
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.model.card import new_id
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Cause

# What a message raises if it has a shape that this version of the CLI has, and we do not know.
UNKNOWN_SHAPE = (TypeError, KeyError, IndexError, AttributeError, ValueError, OverflowError)
UNKNOWN_SHAPE_WORDS = Message("Its answer has a form that this version does not know.")
REFUSAL = "This was not allowed. Do not try it another way. Go on without it, or report that you are blocked."
_KEPT_CHARACTERS = 400_000


def cost_since(before: float, total: float) -> float:
    """Both count from the conversation's start. A total that has fallen was counted afresh."""
    return total - before if total >= before else total


class TurnContext(NamedTuple):
    request: AgentRequest
    process: AgentProcess
    show: Callable[[OutputLine], None]
    emit: Callable[[AgentEvent], None]
    # What people have written and the agent has yet to get. A turn that delivers a note removes it.
    unheard: list[str]
    # The pictures that have come since the prompt, for the next note. They count as sent from then on.
    take_new_pictures: Callable[[], list[Picture]]


class Turn(ABC):
    def __init__(self, context: TurnContext) -> None:
        self.request, self.process, self.show, self.emit, self.unheard, self.take_new_pictures = context
        self.state = TurnState()
        self._replies: dict[str, Callable[[bool], object]] = {}
        self._sent_notes: set[str] = set()
        self._characters = 0

    @abstractmethod
    async def run(self) -> None:
        """Returns once the CLI has said all that it will of this turn. May raise EOFError."""

    def steer(self) -> None:
        """Passes on the new notes of `unheard`, if the CLI takes any in mid-turn."""
        return

    def take_unsent_notes(self) -> list[str]:
        """They count as sent from now on, and stay in `unheard` until the model has them."""
        notes = [note for note in self.unheard if note not in self._sent_notes]
        self._sent_notes.update(notes)
        return notes

    def interrupt(self) -> bool:
        """Whether the CLI has been asked to end the turn. If not, only ending its process does."""
        return False

    @property
    def awaits_model(self) -> bool:
        """Whether silence may mean that the CLI is retrying a limit without saying so."""
        return False

    async def tick(self) -> None:
        """Called twice a second."""
        return

    def read_error_line(self, line: str) -> None:
        self.show(OutputLine(OutputKind.NOTE, line))

    @property
    def awaits_permission(self) -> bool:
        return bool(self._replies)

    def ask(self, action: OutputLine, reply: Callable[[bool], object]) -> None:
        self._replies[request_id := new_id("p")] = reply
        self.emit(PermissionWanted(request_id, action))

    def respond(self, request_id: str, *, allow: bool) -> None:
        if reply := self._replies.pop(request_id, None):
            reply(allow)

    def refuse_all(self) -> None:
        for request_id in list(self._replies):
            self.respond(request_id, allow=False)

    def remember(self, message: str) -> None:
        """As a part of the answer. Only the last are kept."""
        messages = self.state.messages
        messages.append(message)
        self._characters += len(message)
        while self._characters > _KEPT_CHARACTERS and len(messages) > 1:
            self._characters -= len(messages.popleft())

    def forget_answer(self) -> None:
        """The work goes on, so what was said until now is no final report."""
        self.state.messages.clear()
        self._characters = 0

    def say(self, message: str) -> None:
        if message.strip():
            self.state.began = True
            self.remember(message)
            self.show(OutputLine(OutputKind.SAYS, message))

    def use_tool(self, action: OutputLine) -> None:
        self.state.began = True
        self.forget_answer()
        self.show(action)

    def fail(self, error: str, cause: Cause | None = None) -> None:
        self.state.error, self.state.cause = error, cause
        self.show(OutputLine(OutputKind.ERROR, error))

    def note_heard(self, message: str) -> None:
        """The CLI has given this message to its model. It may have joined several notes into it."""
        if heard := [note for note in self.unheard if note in message]:
            self.forget_answer()
            self.unheard[:] = [note for note in self.unheard if note not in heard]

    def note_plan(self, steps: Iterable[tuple[Any, Any]]) -> None:
        """Each is a text and a state. A step in a state that we do not know, such as deleted, is left out."""
        known = []
        for text, state in steps:
            with suppress(ValueError):
                known.append(PlanStep(str(text), StepState(state)))
        self.emit(PlanChanged(tuple(known)))

    def note_figures(self, values: Mapping[str, Any], *keys: str) -> None:
        self.state.figures |= {key: values[key] for key in keys if type(values.get(key)) in (int, float)}

    def note_cost(self, cost: float) -> None:
        """Of this turn so far."""
        before, cost = self.state.spent.cost_usd, max(0, round(cost, 8))
        self.state.spent = self.state.spent._replace(cost_usd=cost)
        if cost != before:
            self.emit(CostRose(cost - (before or 0)))

    def note_tokens(self, given: int, written: int) -> None:
        """Of this turn so far."""
        self.state.spent = self.state.spent._replace(input_tokens=int(given), output_tokens=int(written))
