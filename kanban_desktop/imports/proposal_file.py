"""A proposed split as a file that a person edits. Cards have numbers there, so one can be cut or moved."""

import json
import tomllib
from collections.abc import Sequence
from typing import Annotated

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from kanban_desktop.model import split_proposal
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.model.text import quoted

_ADVICE = (
    "Change, cut, move or add cards. `depends_on` has the numbers of the cards that must be done first.",
    "A number is only a name: the cards are added in the order of this file.",
)


class _Entry(BaseModel):
    # A misspelt key would lose its text.
    model_config = ConfigDict(extra="forbid")

    number: StrictInt | None = None
    title: str
    description: str = ""
    acceptance_criteria: list[str] = []
    depends_on: list[StrictInt] = []


class _File(BaseModel):
    cards: Annotated[list[_Entry], Field(min_length=1)]


def render(cards: Sequence[ProposedCard]) -> str:
    document, tables = tomlkit.document(), tomlkit.aot()
    for line in _ADVICE:
        document.add(tomlkit.comment(line))
    document.add(tomlkit.nl())
    for number, card in enumerate(cards, 1):
        checks = tomlkit.array()
        checks.extend(card.acceptance_criteria)
        values = card.as_json() | {
            "description": tomlkit.string(card.description, multiline="\n" in card.description),
            "acceptance_criteria": checks.multiline(True),
        }
        tables.append(tomlkit.item({"number": number, **values}))
    document["cards"] = tables
    return tomlkit.dumps(document)


def _entries(name: str, text: str) -> list[_Entry]:
    try:
        values = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        return _File.model_validate(values).cards
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise UsageError(f"{name}: {place}: {first['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid TOML or JSON: {error}.") from None


def parse(name: str, text: str) -> list[ProposedCard]:
    """TOML as `render` writes it, or JSON of the same shape. With no numbers, cards go by their places."""
    entries, place_of = _entries(name, text), dict[int, int]()
    is_numbered = any(entry.number is not None for entry in entries)
    for place, entry in enumerate(entries, 1):
        if (number := entry.number if is_numbered else place) is None:
            continue
        if number in place_of:
            raise UsageError(f"{name}: two cards have the number {number}.")
        place_of[number] = place
    cards = []
    for entry in entries:
        if unknown := [number for number in entry.depends_on if number not in place_of]:
            raise UsageError(
                f"{name}: {quoted(entry.title)} waits for {unknown[0]}, which no card has as its number."
            )
        needs = tuple(place_of[number] for number in entry.depends_on)
        cards.append(
            ProposedCard(entry.title, entry.description, tuple(entry.acceptance_criteria), needs).tidied()
        )
    split_proposal.check(cards)
    return cards
