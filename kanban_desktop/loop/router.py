"""Which model an agent runs with. Pure."""

import re
from typing import NamedTuple

from kanban_desktop.model.card import Card
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

# Safe as one argument, even through a Windows .cmd shim.
_ARGUMENT = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:/@+\[\]=,-]{0,199}")


class Resolved(NamedTuple):
    value: str = ""
    source: str = ""


def is_argument(text: str) -> bool:
    """Names come from card files, which anyone may have written. None may pass for a flag."""
    return _ARGUMENT.fullmatch(text) is not None


def model_for(card: Card, stage: str, agent: str, settings: Settings) -> Resolved:
    on_card = dict(card.models)
    layers = (
        Resolved(on_card.get(agent) or on_card.get("", ""), "this card"),
        Resolved(settings.get(declared.STAGE_MODEL, stage=stage, agent=agent), "the stage rule"),
        Resolved(next(iter(settings.get(declared.MODELS, agent=agent)), ""), "the agent's default"),
    )
    return next((layer for layer in layers if layer.value), Resolved())
