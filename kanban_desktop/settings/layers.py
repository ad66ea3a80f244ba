"""Which model and thinking level apply, and where each comes from. The two resolve separately."""

from collections.abc import Callable
from typing import NamedTuple

from kanban_desktop.model.agent_names import CURSOR_OTHER, per_cli
from kanban_desktop.model.card import Card
from kanban_desktop.model.message import Message
from kanban_desktop.settings import declared
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import Settings, key_of

CARD = Message("this card")


class Axis(NamedTuple):
    name: str
    on_card: Callable[[Card], tuple[tuple[str, str], ...]]
    of_stage: Setting[str]
    listed: Setting[list[str]]


MODEL = Axis("model", lambda card: per_cli(card.models), declared.STAGE_MODEL, declared.MODELS)
THINKING = Axis("thinking", lambda card: card.thinking, declared.STAGE_THINKING, declared.THINKING)


class Resolved(NamedTuple):
    value: str = ""
    source: str = ""
    # For a setting: user or board.
    scope: str = ""

    @property
    def origin(self) -> str:
        return (
            Message("{source} in the {scope} settings", source=self.source, scope=self.scope)
            if self.scope
            else self.source
        )


def default_of(axis: Axis, agent: str, settings: Settings) -> Resolved:
    for first in settings.get(axis.listed, agent=agent)[:1]:
        return Resolved(
            first, Message("the agent's default"), settings.scope_of(key_of(axis.listed, agent=agent))
        )
    return Resolved()


def of_stage(axis: Axis, stage: str, agent: str, settings: Settings) -> Resolved:
    if value := settings.get(axis.of_stage, stage=stage, agent=agent):
        return Resolved(
            value,
            Message("the stage rule"),
            settings.scope_of(key_of(axis.of_stage, stage=stage, agent=agent)),
        )
    return default_of(axis, agent, settings)


def resolve(axis: Axis, card: Card, stage: str, agent: str, settings: Settings) -> Resolved:
    """The card, then the stage, then the agent's default, then nothing."""
    value = dict(axis.on_card(card)).get("cursor" if agent == CURSOR_OTHER else agent, "")
    # A card has one entry for Cursor, and Auto is not of the other pool.
    if value and not (agent == CURSOR_OTHER and value.lower() == "auto"):
        return Resolved(value, CARD)
    return of_stage(axis, stage, agent, settings)
