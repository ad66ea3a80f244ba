"""Which model and thinking level apply, and where each comes from. The two resolve separately."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.agent_names import CURSOR_OTHER, per_cli
from kanban_desktop.model.card import Card
from kanban_desktop.model.message import Message
from kanban_desktop.settings import declared
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import Settings, SettingScope, key_of


class ValueSource(StrEnum):
    CARD = "card"
    STAGE_RULE = "stage_rule"
    AGENT_DEFAULT = "agent_default"
    # A retry with a stronger model.
    LADDER = "ladder"


CARD: str = ValueSource.CARD
_SOURCE_WORDS: dict[str, str] = {
    ValueSource.CARD: Message("this card"),
    ValueSource.STAGE_RULE: Message("the stage rule"),
    ValueSource.AGENT_DEFAULT: Message("the agent's default"),
    ValueSource.LADDER: Message("the ladder"),
}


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
    # For a setting: its `SettingScope`.
    scope: str = ""

    @property
    def origin(self) -> str:
        source = _SOURCE_WORDS.get(self.source, self.source)
        if self.scope == SettingScope.USER:
            return Message("{source} in the user settings", source=source)
        if self.scope == SettingScope.BOARD:
            return Message("{source} in the board settings", source=source)
        return source


def default_of(axis: Axis, agent: str, settings: Settings) -> Resolved:
    if listed := settings.get(axis.listed, agent=agent):
        return Resolved(
            listed[0], ValueSource.AGENT_DEFAULT, settings.scope_of(key_of(axis.listed, agent=agent))
        )
    return Resolved()


def of_stage(axis: Axis, stage: str, agent: str, settings: Settings) -> Resolved:
    if value := settings.get(axis.of_stage, stage=stage, agent=agent):
        return Resolved(
            value,
            ValueSource.STAGE_RULE,
            settings.scope_of(key_of(axis.of_stage, stage=stage, agent=agent)),
        )
    return default_of(axis, agent, settings)


def resolve(axis: Axis, card: Card, stage: str, agent: str, settings: Settings) -> Resolved:
    """The card, then the stage, then the agent's default, then nothing."""
    value = dict(axis.on_card(card)).get("cursor" if agent == CURSOR_OTHER else agent, "")
    # A card has one entry for Cursor, and Auto is not of the other pool.
    if value and not (agent == CURSOR_OTHER and value.lower() == "auto"):
        return Resolved(value, ValueSource.CARD)
    return of_stage(axis, stage, agent, settings)
