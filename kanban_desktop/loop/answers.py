"""Finding the JSON object that an agent was asked for, among whatever else it wrote."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from kanban_desktop.model.text import printable

MAX_CHARACTERS = 200_000
M = TypeVar("M", bound=BaseModel)
_ERRORS_SHOWN = 20
_OBJECT_START = re.compile(r'\{\s*"')
_LINE_WITH_OBJECT = re.compile(r"^ ?\{", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
# Models do leave line breaks in a string.
_DECODER = json.JSONDecoder(strict=False)
# What a report commits to. It is looked for as text, so that one in broken JSON counts too.
_STANCE = re.compile(
    r"""["'](?:(?:decision|verdict|assignee)["']\s*:\s*["']\s*"""
    r"""(completed|blocked|uncertain|pass|fail|human|ai)\b"""
    r"""|(blocker_resolve_requests|clarification_questions)["']\s*:\s*\[?\s*["']\s*[^"'\s]"""
    r"""|(found)["']\s*:\s*true)""",
    re.IGNORECASE,
)


class ReportError(Exception):
    def __init__(self, errors: list[str]) -> None:
        super().__init__("; ".join(errors))
        self.errors = errors


class _Found(NamedTuple):
    values: dict[str, Any]
    start: int
    end: int


def _objects(text: str) -> Iterator[_Found]:
    """Only the outermost ones."""
    place = 0
    while opening := _OBJECT_START.search(text, place):
        try:
            values, place = _DECODER.raw_decode(text, opening.start())
            yield _Found(values, opening.start(), place)
        except (ValueError, RecursionError) as error:
            # A string that was left open may have run on into the next object, up to its first quote.
            broken_at = error.pos - 2 if isinstance(error, json.JSONDecodeError) else len(text)
            next_line = _LINE_WITH_OBJECT.search(text, opening.end(), broken_at + 2)
            place = max(opening.end(), next_line.start() if next_line else broken_at)


def _without_nulls(value: Any) -> Any:
    """Models write null for what they have nothing to say of, and a strict schema makes them."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return printable(value) if isinstance(value, str) else value


def _described(error: Any) -> list[str]:
    message = str(error["msg"]).removeprefix("Value error, ")
    if not error["loc"] and error["type"] == "value_error":
        return message.split("\n")
    return [f"{'.'.join(map(str, error['loc'])) or 'report'}: {message}"]


def _stances(text: str) -> set[str]:
    return {"".join(groups).lower() for groups in _STANCE.findall(text)}


def _without_quotes_of(prompt: str, text: str) -> str:
    """The prompt's examples, and a card's text, are no answer."""
    quoted = [one.values for one in _objects(_QUOTE_MARKS.sub("", prompt))]
    text, kept, place = _QUOTE_MARKS.sub("", text), [], 0
    for one in _objects(text):
        if one.values in quoted:
            kept.append(text[place : one.start])
            place = one.end
    return "".join([*kept, text[place:]])


def _candidates(shape: type[BaseModel], text: str) -> Iterator[_Found]:
    """What was meant as an answer, the last first."""
    for found in reversed(list(_objects(text))):
        inner = found.values.get("report") if len(found.values) == 1 else None
        values = inner if isinstance(inner, dict) else found.values
        # One of a verifier's entries has all that its report needs, and stands alone if that is broken.
        if "criterion" not in values and not values.keys().isdisjoint(shape.model_fields):
            yield found._replace(values=values)


def last_valid(shape: type[M], text: str, prompt: str, context: Mapping[str, Any]) -> M:
    """Raises ReportError, with what is wrong with the last try. `context` has `redact`."""
    if not (text := text.strip()):
        raise ReportError(["report: there was no final message"])
    if len(text.rpartition("\n")[2]) > MAX_CHARACTERS:
        raise ReportError([f"report: it is over the limit of {MAX_CHARACTERS:,} characters"])
    text, errors = _without_quotes_of(prompt, printable(text[-MAX_CHARACTERS:])), list[str]()
    for found in _candidates(shape, text):
        try:
            answer = shape.model_validate(_without_nulls(found.values), context=context)
        except ValidationError as invalid:
            errors = errors or [line for one in invalid.errors()[:_ERRORS_SHOWN] for line in _described(one)]
        except RecursionError:
            errors = errors or ["report: it is nested too deeply"]
        else:
            if _stances(text[found.end :]) <= _stances(text[found.start : found.end]):
                return answer
            errors = errors or ["report: a later one contradicts it, and is not valid"]
            break
    fault = "it is not valid JSON" if _stances(text) else "the final message holds none"
    raise ReportError(list(map(context["redact"], errors)) or [f"report: {fault}"])
