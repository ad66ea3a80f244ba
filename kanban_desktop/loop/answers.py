"""Finding the JSON object that an agent was asked for, among whatever else it wrote."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kanban_desktop.model.text import printable

MAX_CHARACTERS = 200_000
M = TypeVar("M", bound=BaseModel)
_ERRORS_SHOWN = 20
_OBJECT_START = re.compile(r'\{\s*"')
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
# Models do leave line breaks in a string.
_DECODER = json.JSONDecoder(strict=False)
# An answer that disagrees with a later one on any of these has been taken back.
_DECISIVE_KEYS = ("decision", "verdict", "assignee")


class ReportError(Exception):
    def __init__(self, errors: list[str]) -> None:
        super().__init__("; ".join(errors))
        self.errors = errors


def _objects(text: str) -> Iterator[dict[str, Any] | json.JSONDecodeError]:
    """Only the outermost ones, and the fault of each that breaks off."""
    place = 0
    while start := _OBJECT_START.search(text, place):
        try:
            found, place = _DECODER.raw_decode(text, start.start())
            yield found
        except json.JSONDecodeError as error:
            place = max(error.pos, start.end())
            # Its message does not say what was being read.
            error.add_note(text[start.start() : place + 200])
            yield error
        except (ValueError, RecursionError):
            # Nested too deeply, or with a number of thousands of digits.
            place = text.find("\n", start.end()) % (len(text) + 1)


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


def _decision_in(found: Mapping[str, Any]) -> list[str]:
    return [str(found[key]).strip().lower() for key in _DECISIVE_KEYS if found.get(key)]


def _candidates(
    shape: type[BaseModel], text: str, prompt: str
) -> list[dict[str, Any] | json.JSONDecodeError]:
    """What was meant as an answer, the last first. The prompt's examples, and a card's text, are not."""
    quoted = [one for one in _objects(_QUOTE_MARKS.sub("", prompt)) if isinstance(one, dict)]
    required = [name for name, field in shape.model_fields.items() if field.is_required()]

    def is_meant(one: dict[str, Any] | json.JSONDecodeError) -> bool:
        if isinstance(one, dict):
            # One of a verifier's entries has all that its report needs, and stands alone if that is broken.
            return (
                not one.keys().isdisjoint(shape.model_fields) and "criterion" not in one and one not in quoted
            )
        begun = one.__notes__[0]
        return any(f'"{name}"' in begun for name in required) and begun[:60] not in prompt

    def unwrapped(one: dict[str, Any] | json.JSONDecodeError) -> dict[str, Any] | json.JSONDecodeError:
        inner = one.get("report") if isinstance(one, dict) and len(one) == 1 else None
        return inner if isinstance(inner, dict) else one

    return list(filter(is_meant, map(unwrapped, _objects(text))))[::-1]


def last_valid(shape: type[M], text: str, prompt: str, context: Mapping[str, Any]) -> M:
    """Raises ReportError, with what is wrong with the last try. `context` has `redact`."""
    if not (text := text.strip()):
        raise ReportError(["report: there was no final message"])
    if len(text.rpartition("\n")[2]) > MAX_CHARACTERS:
        raise ReportError([f"report: it is over the limit of {MAX_CHARACTERS:,} characters"])
    errors: list[str] = []
    decision: list[str] = []
    for found in _candidates(shape, printable(text[-MAX_CHARACTERS:]), prompt):
        if not isinstance(found, dict):
            # What it would have said is not known, so nothing before it stands.
            errors = errors or [f"report: it is not valid JSON: {found.msg}"]
            break
        if decision and _decision_in(found) != decision:
            break
        decision = _decision_in(found)
        try:
            return shape.model_validate(_without_nulls(found), context=context)
        except ValidationError as invalid:
            errors = errors or [line for one in invalid.errors()[:_ERRORS_SHOWN] for line in _described(one)]
        except RecursionError:
            errors = errors or ["report: it is nested too deeply"]
    raise ReportError(list(map(context["redact"], errors)) or ["report: the final message holds none"])
