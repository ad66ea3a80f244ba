"""Changing one setting in a file, and nothing else in it."""

import os
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings.files import Key


def put(path: Path, key: Key, value: Any) -> None:
    try:
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
        table: Any = document
        for depth, name in enumerate(key[:-1], 2):
            table = table.setdefault(name, tomlkit.table(is_super_table=depth < len(key)))
        table[key[-1]] = value
        path.parent.mkdir(parents=True, exist_ok=True)
        staged = path.with_name(f".{os.getpid()}.tmp")
        staged.write_bytes(tomlkit.dumps(document).encode("utf-8"))
        staged.replace(path)
    except (OSError, ValueError, TypeError, AttributeError, TOMLKitError) as error:
        raise BoardError(f"Could not change `{'.'.join(key)}` in {path}: {error}.") from error
