"""columns.json, as MWNN Kanban has it. A role or version of our own would make it reset the board.

It passes over a key that it does not know, so `onHold` is safe, but drops that when it saves.
"""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from kanban_desktop.model.columns import ROLES, Column, Columns
from kanban_desktop.model.errors import NoBoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.store import disk

_CONFLICTED = Message(
    "it has an unresolved merge conflict, since both sides changed the columns. Edit it, or "
    "take one side with `git checkout --ours` or `--theirs`, and then `git add` it"
)


def _limit(values: dict[str, Any], key: str) -> int | None:
    limit = values.get(key)
    if limit is None or (type(limit) is int and limit >= 0):
        return limit
    raise UnreadableError(
        Message("`{key}` of {title} must be null or a whole number from 0", key=key, title=values["title"])
    )


def _column(values: Any) -> Column:
    if not isinstance(values, dict) or not all(isinstance(values.get(key), str) for key in ("id", "title")):
        raise UnreadableError(Message("every column needs an `id` and a `title`"))
    role = values.get("role") or Role.CUSTOM
    if role not in ROLES:
        raise UnreadableError(
            Message("`role` of {title} must be one of {roles}", title=values["title"], roles=", ".join(ROLES))
        )
    if not isinstance(on_hold := values.get("onHold", False), bool):
        raise UnreadableError(Message("`onHold` of {title} must be true or false", title=values["title"]))
    limits = _limit(values, "wipLimit"), _limit(values, "reverseWip")
    return Column(values["id"], values["title"], Role(role), *limits, on_hold)


def decode(listed: Any) -> Columns:
    if not isinstance(listed, list) or not listed:
        raise UnreadableError(Message("`columns` must list at least one column"))
    columns = tuple(map(_column, listed))
    if len({column.id for column in columns}) < len(columns):
        raise UnreadableError(Message("two columns have the same id"))
    return Columns(columns)


def _values(column: Column) -> dict[str, Any]:
    values = dict(zip(("id", "title", "role", "wipLimit", "reverseWip", "onHold"), column, strict=True))
    if not column.on_hold:
        del values["onHold"]
    return values


def encode(columns: Columns) -> list[dict[str, Any]]:
    return list(map(_values, columns))


def read(path: Path, held_before: Callable[[], Collection[str]] = tuple) -> Columns:
    """`held_before` gives the ids of the columns that the journal holds, for a file with no `onHold`."""
    try:
        text = disk.read_text(path).removeprefix("\ufeff")
        if "\n<<<<<<< " in f"\n{text}":
            raise UnreadableError(_CONFLICTED)
        document = json.loads(text)
        if not isinstance(document, dict) or document.get("version") != 2:
            raise UnreadableError(Message("its `version` must be 2"))
        columns = decode(document.get("columns"))
        if any("onHold" in values for values in document["columns"]):
            return columns
        held = held_before()
        return Columns(tuple(column._replace(on_hold=column.id in held) for column in columns))
    except FileNotFoundError:
        raise NoBoardError(Message("There is no board here: {path} is missing.", path=path)) from None
    except (UnreadableError, ValueError, RecursionError) as error:
        raise UnreadableError(
            Message("{path} cannot be read: {error}.", path=path.name, error=error)
        ) from error


def render(columns: Columns) -> str:
    return json.dumps({"version": 2, "columns": encode(columns)}, indent=2, ensure_ascii=False) + "\n"
