"""Every setting, declared once with its type, default and help."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Kind(NamedTuple):
    # Completes "It must be ...".
    wanted: str
    accepts: Callable[[Any], bool]


FLAG = Kind("true or false", lambda value: isinstance(value, bool))
TEXT = Kind("text in quotes", lambda value: isinstance(value, str))
COUNT = Kind("a whole number from 0", lambda value: type(value) is int and value >= 0)
MINUTES = Kind("a number above 0", lambda value: type(value) in (int, float) and 0 < value < math.inf)
TEXTS = Kind(
    'a list such as ["a", "b"]',
    lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
)


@dataclass(frozen=True)
class Setting(Generic[T]):
    # `{agent}` and `{stage}` stand for a name.
    key: str
    kind: Kind
    default: T
    help: str
    # A board arrives with a clone, so it has no say in what program runs.
    user_only: bool = False


AGENT = Setting("loop.agent", TEXT, "ask", "The agent that the loop runs.")
VERIFY_CARDS = Setting("loop.verify_cards", FLAG, False, "Have the agent verify a card before a person does.")
REVIEW_DEFINITIONS = Setting(
    "loop.review_definitions",
    FLAG,
    False,
    "Hold a card that the agent has defined until a person approves it.",
)
MAX_DISPATCHES = Setting(
    "loop.max_dispatches", COUNT, 0, "Launch at most this many agents in a run; 0 is no cap."
)
IDLE_MINUTES = Setting("loop.idle_minutes", MINUTES, 20.0, "Stop an agent that prints nothing for this long.")
STAGE_MINUTES = Setting("loop.stage_minutes", MINUTES, 120.0, "Stop an agent that runs for this long.")
PATH = Setting(
    "agents.{agent}.path", TEXT, "", "The CLI's program, if it is not found by itself.", user_only=True
)
COMMAND: Setting[list[str]] = Setting(
    "agents.{agent}.command", TEXTS, [], "A custom agent's program and arguments.", user_only=True
)
MODELS: Setting[list[str]] = Setting(
    "agents.{agent}.models", TEXTS, [], "Its models; the first is the default."
)
STAGE_MODEL = Setting("stages.{stage}.{agent}.model", TEXT, "", "The model for one stage.")

ALL: tuple[Setting[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Setting)
)
