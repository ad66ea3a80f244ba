"""Files that hold the product's settings together with its tests' settings. Pure."""

import configparser
import json
import posixpath
import re
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit

_OF_PACKAGE_JSON = ("scripts", "jest", "vitest", "mocha", "ava", "c8", "nyc", "eslintConfig")
_OF_PYPROJECT = ("pytest", "coverage", "tox", "mypy", "ruff", "pyright", "poe", "taskipy")
_OF_SETUP_CFG = ("tool:pytest", "coverage:", "tox:", "testenv", "mypy", "flake8")
_LOCKS = re.compile(
    r"(^|/)((uv|poetry|pdm|Pipfile|yarn|bun|Cargo)\.lock|package-lock\.json|npm-shrinkwrap\.json"
    r"|pnpm-lock\.yaml|go\.sum|[\w.-]*requirements[\w./-]*\.txt)$"
)
_DECLARING = ("package.json", "pyproject.toml", "setup.cfg", "Cargo.toml", "go.mod", "pnpm-workspace.yaml")


def _copy_keys(keys: tuple[str, ...], source: Any, target: MutableMapping[str, Any]) -> bool:
    """Whether any differed."""
    differing = [key for key in keys if source.get(key) != target.get(key)]
    for key in differing:
        if key in source:
            target[key] = source[key]
        else:
            del target[key]
    return bool(differing)


def _package_json(text: str, other: str) -> str:
    values, others = json.loads(text), json.loads(other)
    if not _copy_keys(_OF_PACKAGE_JSON, others, values):
        return text
    if values == others:
        return other
    # As it was laid out, since the test script may begin with a formatter's check.
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    return json.dumps(values, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"


def _cargo(text: str, other: str) -> str:
    """Cargo refuses to run if a `[[test]]` names a file that is not there."""
    values, others = tomlkit.parse(text).unwrap(), tomlkit.parse(other).unwrap()
    return tomlkit.dumps(values) if values and _copy_keys(("test",), others, values) else text


def _pyproject(text: str, other: str) -> str:
    values, others = tomlkit.parse(text).unwrap(), tomlkit.parse(other).unwrap()
    differs = _copy_keys(_OF_PYPROJECT, others.get("tool", {}), values.setdefault("tool", {}))
    return tomlkit.dumps(values) if differs else text


def _setup_cfg(text: str, other: str) -> str:
    def test_sections(source: str) -> dict[str, dict[str, str]]:
        parser = configparser.RawConfigParser()
        parser.read_string(source)
        return {name: dict(parser[name]) for name in parser.sections() if name.startswith(_OF_SETUP_CFG)}

    return text if test_sections(text) == test_sections(other) else other


_BLENDS: dict[str, Callable[[str, str], str]] = {
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "Cargo.toml": _cargo,
}
_EMPTY = {"package.json": "{}"}


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _BLENDS


def is_lock(path: str) -> bool:
    return bool(_LOCKS.search(path))


def names_dependencies(path: str) -> bool:
    return is_lock(path) or posixpath.basename(path) in _DECLARING


def with_test_settings_of(path: str, text: str | None, other: str | None) -> str | None:
    """`text` itself if both have the same. None stands for no file."""
    name = posixpath.basename(path)
    ours, theirs = ((version or _EMPTY.get(name, "")).removeprefix("\ufeff") for version in (text, other))
    # One that cannot be read fails the checks by itself.
    with suppress(ValueError, AttributeError, TypeError, configparser.Error):
        blended = _BLENDS[name](ours, theirs)
        return text if blended == ours else blended
    return text
