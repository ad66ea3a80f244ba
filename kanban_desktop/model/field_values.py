"""A card's fields to and from their JSON values."""

from typing import Any

from kanban_desktop.model.attachments import Attachment
from kanban_desktop.model.card import BLANK, FIELDS, Assignee
from kanban_desktop.model.vocabulary import AssigneeKind

_RECORDS = Assignee | Attachment
_TEXTS = {name for name, spec in FIELDS.items() if spec.type is str}


def encode(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return value._asdict() if isinstance(value, _RECORDS) else list(map(encode, value))


def decode(name: str, value: Any) -> Any:
    """The card field `name` from its JSON value. Raises TypeError or ValueError for one of another shape."""
    if type(value) is str and name in _TEXTS:
        return value
    if name == "assignee":
        return None if value is None else Assignee(AssigneeKind(value["kind"]), str(value.get("name", "")))
    if FIELDS[name].enum:
        return FIELDS[name].member(value)
    blank = getattr(BLANK, name)
    if isinstance(blank, tuple) and isinstance(value, list):
        if name in ("models", "thinking"):
            return tuple((str(cli), str(text)) for cli, text in value)
        if name == "attachments":
            return tuple(Attachment.checked(*map(dict(one).get, Attachment._fields)) for one in value)
        return tuple(map(str, value))
    if isinstance(value, str) and isinstance(blank, str):
        return value
    if type(value) is type(blank) or (type(blank) is float and type(value) is int):
        return type(blank)(value)
    raise TypeError(f"{name} cannot be {value!r}")
