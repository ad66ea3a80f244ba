"""The person's settings for git and the package managers, as copies with no password or token in them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.sandbox.places import Places
from kanban_desktop.sandbox.variables import without_login
from kanban_desktop.workspace.git import attempt, entries
from kanban_desktop.workspace.git_errors import GitError

_FILES = (
    *("$HOME/.npmrc", "$HOME/.yarnrc", "$HOME/.yarnrc.yml", "$HOME/.bunfig.toml", "$XDG_CONFIG_HOME/pnpm/rc"),
    *("$HOME/.pip/pip.conf", "$HOME/.condarc", "$CARGO_HOME/config", "$CARGO_HOME/config.toml"),
    *("$HOME/.m2/settings.xml", "$HOME/.m2/toolchains.xml", "$GRADLE_USER_HOME/gradle.properties"),
    *(
        f"$XDG_CONFIG_HOME/{name}"
        for name in ("pip/pip.conf", "uv/uv.toml", "pypoetry/config.toml", "go/env")
    ),
    *(f"$XDG_CONFIG_HOME/{name}" for name in ("mise/config.toml", "git/ignore", "git/attributes")),
)
_NAME_A_FILE = ("PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig")
_GIT_KEYS_OF_PATHS = ("core.excludesfile", "core.attributesfile", "core.hookspath")
_SECRET_WORD = rb"(?:pass(?:word|phrase)?|token|secret|_auth|authident|extraheader|[_.a-z]key)"
_SECRET_ELEMENT = re.compile(rb"<(\w*%b)>(?!\$\{)[^<]*</\1>" % _SECRET_WORD, re.IGNORECASE)
# A value that only names a variable stays, so that passing the variable is enough.
_SECRET_LINE = re.compile(
    rb"""^(?!\s*[\[<])[^=\n]*%b["']?(?:\s*[=:]|\s+(?="))(?!\s*["']?\$\{).*\n?""" % _SECRET_WORD,
    re.IGNORECASE | re.MULTILINE,
)


def without_secrets(content: bytes) -> bytes:
    content = os.fsencode(without_login(os.fsdecode(content)))
    return _SECRET_LINE.sub(b"", _SECRET_ELEMENT.sub(b"", content))


def _of_git(folder: Path) -> Iterator[Path]:
    """With those that they include."""
    with suppress(GitError):
        listed = attempt(folder, "config", "--list", "-z", "--show-scope", "--show-origin")
        fields = iter(entries(os.fsdecode(listed.stdout)))
        for scope, origin, setting in zip(fields, fields, fields, strict=False):
            key, _, value = setting.partition("\n")
            if scope == "global":
                yield Path(origin.removeprefix("file:"))
                if key in _GIT_KEYS_OF_PATHS:
                    yield Path(os.path.expanduser(value))


def mounts(places: Places, folder: Path, scratch: Path) -> Iterator[Mount]:
    files = dict.fromkeys([*places.all(_FILES), *places.named_by(*_NAME_A_FILE), *_of_git(folder)])
    for number, file in enumerate(files):
        if file.is_absolute() and os.path.isfile(file) and os.access(file, os.R_OK):
            (copy := scratch / f"settings-{number}").write_bytes(without_secrets(file.read_bytes()))
            yield Mount(MountKind.READ, file, copy)
        elif file.is_absolute() and os.path.isdir(file) and not places.is_too_wide(file):
            yield Mount(MountKind.READ, file)
