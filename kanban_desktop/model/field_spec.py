"""How a card's field is declared, and what follows from the declaration."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from enum import StrEnum
from typing import Annotated, Any, NamedTuple, get_args, get_origin


class Stored(NamedTuple):
    """Describes a field, as `Annotated[str, Stored(...)]`. A field without one gets these defaults."""

    # Its key in the card file's header. None is its name in camel case, and "" is no single key.
    header_key: str | None = None
    # Its key in a task's JSON. None is its name, and "" leaves it to ops/task_json.py.
    task_key: str | None = None
    # MWNN Kanban drops this app's own keys whenever it saves, so the journal's value then counts.
    is_own: bool = True
    # With a label, `card.labelled_values` gives it to the drawer and to `kanban task show`.
    label: str = ""


class FieldSpec(NamedTuple):
    name: str
    type: Any
    # `dataclasses.MISSING` if it has none.
    default: Any
    header_key: str
    task_key: str
    is_own: bool
    label: str
    # For a field of the type `SomeEnum | None`.
    enum: "Callable[[str], StrEnum] | None"

    def member(self, value: str) -> StrEnum | None:
        """None also for a member that a later version has added."""
        try:
            return self.enum(value) if self.enum else None
        except ValueError:
            return None

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def specs_of(declaring: type) -> dict[str, FieldSpec]:
    specs = {}
    for one in fields(declaring):
        kind, stored = get_args(one.type) if get_origin(one.type) is Annotated else (one.type, Stored())
        enums = (part for part in get_args(kind) if isinstance(part, type) and issubclass(part, StrEnum))
        specs[one.name] = FieldSpec(
            one.name,
            kind,
            one.default,
            _camel_case(one.name) if stored.header_key is None else stored.header_key,
            one.name if stored.task_key is None else stored.task_key,
            stored.is_own,
            stored.label,
            next(enums, None),
        )
    return specs
