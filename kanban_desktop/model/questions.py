"""A person's questions about a card's work, and an agent's answers, as the journal keeps them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import Event, in_force
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, one_line, quoted
from kanban_desktop.model.vocabulary import Stage

LONGEST_QUESTION = 10_000


class CodeLine(NamedTuple):
    # From the repository's top, as in the diff.
    path: str
    number: int
    # The card removed it, so its number is that in the old file.
    is_removed: bool = False

    @classmethod
    def typed(cls, text: str) -> "CodeLine":
        path, _, number = text.rpartition(":")
        if not (path and number.isdecimal() and len(number) < 10 and int(number)):
            raise UsageError(
                Message(
                    "A line is given as PATH:NUMBER, such as src/app.py:12, not {text}.", text=quoted(text)
                )
            )
        return cls(path, int(number))

    def in_words(self) -> str:
        words = (
            Message("{path}, removed line {number}") if self.is_removed else Message("{path}, line {number}")
        )
        return words.format(path=one_line(self.path), number=self.number)


class AnsweredQuestion(NamedTuple):
    question: str
    answer: str
    # Its label.
    agent: str
    line: CodeLine | None = None
    # Whether the conversation that did the work gave the answer.
    is_resumed: bool = False
    # The app's words about files that changed meanwhile.
    warning: str = ""
    # The transcript's name in local/runs.
    log: str = ""

    def as_data(self) -> dict[str, Any]:
        """For its event."""
        line = self.line or CodeLine("", 0)
        data = {
            "question": self.question,
            "answer": self.answer,
            "agent": self.agent,
            "path": line.path,
            "line": line.number,
            "removed": line.is_removed,
            "resumed": self.is_resumed,
            "warning": self.warning,
            "log": self.log,
        }
        return {name: value for name, value in data.items() if value}

    @classmethod
    def of(cls, event: Event) -> "AnsweredQuestion":
        def text(key: str) -> str:
            return value if isinstance(value := event.data.get(key), str) else ""

        number, is_removed = event.data.get("line"), bool(event.data.get("removed"))
        line = CodeLine(text("path"), number, is_removed) if text("path") and type(number) is int else None
        is_resumed = bool(event.data.get("resumed"))
        return cls(
            text("question"), text("answer"), text("agent"), line, is_resumed, text("warning"), text("log")
        )

    def as_text(self) -> str:
        about = f"{self.line.path}:{self.line.number}: " if self.line else ""
        return f"{about}{self.question}\n\n{self.agent}: {self.answer}"


def validated_text(question: str) -> str:
    if not (text := block(question).strip()):
        raise UsageError(Message("{what} needs some text.", what=Message("A question")))
    if len(text) > LONGEST_QUESTION:
        raise UsageError(Message("A question has at most {count} characters.", count=f"{LONGEST_QUESTION:,}"))
    return text


def answered_in(events: Sequence[Event]) -> list[AnsweredQuestion]:
    return [AnsweredQuestion.of(event) for event in events if event.type == EventType.QUESTIONED]


def last_implementation(events: Sequence[Event]) -> Event | None:
    """The event with which it started."""
    starts = (event for event in reversed(in_force(events)) if event.type in types_with(Trait.STARTS_ATTEMPT))
    return next((event for event in starts if event.data.get("stage") == Stage.IMPLEMENTATION), None)


def last_report(events: Sequence[Event]) -> Event | None:
    """In which someone said that the work is finished."""
    reports = types_with(Trait.REPORTS_WORK)
    return next((event for event in reversed(in_force(events)) if event.type in reports), None)


def has_work_to_ask_about(events: Sequence[Event]) -> bool:
    return bool(last_implementation(events) or last_report(events))
