"""The keys of a task's JSON that follow from the card's declared fields."""

from collections.abc import Iterable
from typing import Any

from kanban_desktop.model.card import FIELDS, LISTED_FIELDS, ListedFields
from kanban_desktop.model.field_spec import FieldSpec
from kanban_desktop.model.field_values import encode

# A task's JSON begins with the id and the title, and has other keys before these.
_LISTED = [spec for name, spec in LISTED_FIELDS.items() if spec.task_key and name not in ("id", "title")]
_DETAILED = [spec for name, spec in FIELDS.items() if spec.task_key and name not in LISTED_FIELDS]


def _declared(card: ListedFields, specs: Iterable[FieldSpec]) -> dict[str, Any]:
    """An empty text is null, and so is a number that is 0 by default and has not been set."""
    values = {}
    for spec in specs:
        value = getattr(card, spec.name)
        is_unset = value == "" or (spec.type is int and value == spec.default == 0)
        values[spec.task_key] = None if is_unset else encode(value)
    return values


def listed(card: ListedFields) -> dict[str, Any]:
    return _declared(card, _LISTED)


def detailed(card: ListedFields) -> dict[str, Any]:
    return _declared(card, _DETAILED)
