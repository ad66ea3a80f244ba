"""Takes secrets out of a program's output before it reaches a transcript or a card."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress

HIDDEN = "[redacted]"
# An agent's name for itself, which is no secret.
_IDENTITY = "KANBAN_SESSION_KEY"
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_|$)", re.IGNORECASE
)
_SHORTEST_SECRET = 8
_NAMES = ("api_key", "apikey", "api-key", "access_key", "token", "secret", "password", "passwd")
# Each pattern is tried only on text that has one of its clues, which keeps a flood of output cheap.
# A group named `keep` stays.
_PATTERNS = [
    (("sk-",), r"\bsk-[\w-]{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?:gh[pousr]|github_pat)_\w{16,}"),
    (("glpat-", "xox", "npm_", "aiza"), r"\b(?:glpat-|xox[abprs]-|AIza)[\w-]{16,}|\bnpm_[A-Za-z0-9]{30,}"),
    (("akia", "asia"), r"\bA[KS]IA[0-9A-Z]{16}\b"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    (
        ("bearer ", "basic "),
        r"(?P<keep>\b(?:[Bb]earer|[Aa]uthorization: Basic) )(?=[a-z]*[^a-z\s])[\w.~+/=-]{12,}",
    ),
    (("://",), r"(?P<keep>://[^\s/:@]{0,200}:)[^\s/@]{1,400}(?=@)"),
    (
        _NAMES,
        rf"""(?P<keep>(?i:{"|".join(_NAMES)})\\?["']? ?[=:] ?\\?["']?)"""
        r"(?=[\w./+-]{0,200}\d)[\w./+=-]{8,}",
    ),
]
_COMPILED = [(clues, re.compile(pattern)) for clues, pattern in _PATTERNS]
# PowerShell's `>` writes these.
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_KEY_START = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----")
_KEY_BODY = re.compile(
    r"(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})*+(?:(?:\s|\\n)*+[A-Za-z0-9+/=]*(?=(?:\s|\\n)*-----END))?"
)


class Redactor:
    def __init__(self, environment: Mapping[str, str], *, guesses: bool = True) -> None:
        """Without `guesses`, text such as `token = 12345678` stays: only sure secrets go."""
        self._patterns = [pattern for pattern in _COMPILED if guesses or "keep" not in pattern[1].groupindex]
        values = {
            value for name, value in environment.items() if _SECRET_NAME.search(name) and name != _IDENTITY
        }
        self._known = sorted(
            (value for value in values if len(value) >= _SHORTEST_SECRET), key=len, reverse=True
        )
        self._inside_key = False

    def __call__(self, text: str) -> str:
        for value in self._known:
            text = text.replace(value, HIDDEN)
        folded = text.lower()
        for clues, pattern in self._patterns:
            if any(clue in folded for clue in clues):
                text = pattern.sub(lambda found: (found.groupdict().get("keep") or "") + HIDDEN, text)
        return self._without_private_keys(text) if self._inside_key or "private key" in folded else text

    def in_file(self, content: bytes) -> bytes:
        """All other bytes stay as they are. What is not text cannot be looked through."""
        encoding = _UTF_16.get(content[:2], "utf-8")
        # Without a NUL it is text, even if it is in an older encoding or was cut inside a character.
        errors = "strict" if b"\0" in content else "surrogateescape"
        with suppress(UnicodeError):
            return self(content.decode(encoding, errors)).encode(encoding, errors)
        return content

    def _without_private_keys(self, text: str) -> str:
        """A key that is printed line by line goes on in the next call."""
        parts = _KEY_START.split(text)
        for number in range(0 if self._inside_key else 1, len(parts)):
            body = _KEY_BODY.match(parts[number])
            rest = parts[number][body.end() if body else 0 :]
            self._inside_key = not rest.strip()
            parts[number] = HIDDEN + rest if number or rest != parts[number] else rest
        return "".join(parts)
