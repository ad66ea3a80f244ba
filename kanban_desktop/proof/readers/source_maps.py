"""Tests that were compiled to JavaScript before they ran belong to the file that people edit."""

import base64
import json
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from kanban_desktop.proof.readers.runner_run import RunnerEntry

_LINK = re.compile(
    rb"^//# sourceMappingURL=(?:data:[^,]*base64,(?P<inline>\S+)|(?P<file>.*\S))\s*\Z", re.MULTILINE
)


def _source(file: str) -> str:
    if not file.endswith((".js", ".mjs", ".cjs")):
        return file
    try:
        if not (link := _LINK.search(Path(file).read_bytes())):
            return file
        place = Path(file).parent / unquote(link["file"]) if link["file"] else Path(file)
        found = json.loads(place.read_bytes() if link["file"] else base64.b64decode(link["inline"]))
        # A bundle has many.
        (source,) = found["sources"]
        original = place.parent / (found.get("sourceRoot") or "") / source
        return str(original) if original.is_file() else file
    except (OSError, ValueError, LookupError, TypeError):
        return file


def in_sources(entries: list[RunnerEntry]) -> list[RunnerEntry]:
    sources = {file: _source(file) for file in {entry.file for entry in entries}}
    return [replace(entry, file=sources[entry.file]) for entry in entries]
