"""Which of the person's variables are kept from a sandbox."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from kanban_desktop.process.redaction import Redactor

_SECRET_NAME = re.compile(
    r"(?:TOKENS?|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET)KEY)(?:_|$)"
    r"|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|DSN|COOKIE|WEBHOOK)(?:_|$)|_PWD$|^(?:BW|OP)_SESSION",
    re.IGNORECASE,
)
# Not `ssh://git@`, which is only a name.
_LOGIN_IN_URL = re.compile(r"(?<=://)[^\s/:@]*:[^\s/@]+@|(?<=https://)[^\s/:@$]+@")
_NAMES_A_MIRROR = re.compile(r"INDEX|REGISTRY|GOPROXY", re.IGNORECASE)
# They look like secrets, and nothing works without them.
_NEEDED = re.compile(r"(?:https?|all)_proxy|GIT_CONFIG_KEY_\d+|\w*MAX_\w*TOKENS", re.IGNORECASE)
# Each leads to a service that acts as the person.
OF_THE_DESKTOP = (
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),
    *("SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "GIT_ASKPASS", "SSH_ASKPASS", "TMUX"),
)


def _looks_secret(name: str, value: str) -> bool:
    has_a_secrets_shape = Redactor({}, guesses=False)(value) != value or _LOGIN_IN_URL.search(value)
    return bool(_SECRET_NAME.search(name) or has_a_secrets_shape) and not _NEEDED.fullmatch(name)


def withheld(variables: Mapping[str, str], allowed: Iterable[str]) -> frozenset[str]:
    """`allowed` are names, in which `*` stands for anything."""
    patterns = list(allowed)
    return frozenset(
        name
        for name, value in variables.items()
        if (name in OF_THE_DESKTOP or _looks_secret(name, value))
        and not any(fnmatchcase(name, pattern) for pattern in patterns)
    )


def without_login(text: str) -> str:
    return _LOGIN_IN_URL.sub("", text)


def mirrors_without_login(variables: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """With no address, a package manager would take a private package's name to the public registry."""
    cleaned = {name: without_login(variables[name]) for name in names if _NAMES_A_MIRROR.search(name)}
    return {name: value for name, value in cleaned.items() if not _looks_secret(name, value)}
