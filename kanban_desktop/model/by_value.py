"""Equality, hash and repr for the dataclasses that every command loads.

`dataclass` compiles these three anew for each class at each start, which a short command cannot afford.
"""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar


class ByValue:
    """A base for a `@dataclass(frozen=True, eq=False, repr=False)`, which then acts as if it had both."""

    __slots__ = ()
    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @classmethod
    @cache
    def _compared(cls) -> Callable[[object], object]:
        return attrgetter(*(one.name for one in fields(cls) if one.compare))

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        values_of = self._compared()
        return values_of(self) == values_of(other)

    def __hash__(self) -> int:
        return hash(self._compared()(self))

    def __repr__(self) -> str:
        shown = ", ".join(f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__qualname__}({shown})"
