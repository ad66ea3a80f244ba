"""What the spoilers ask of a language. A method that returns None has no way to do it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

from replaying.clone import Edits


@dataclass(frozen=True)
class Project:
    """The files of the real commit."""

    read: Callable[[str], str | None]
    paths: list[str]


@dataclass(frozen=True)
class Test:
    """A test's whole lines, with its decorators or attributes."""

    path: str
    name: str
    text: str

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip(" \t"))]

    def encloses(self, other: "Test") -> bool:
        return self.path == other.path and self.text != other.text and other.text in self.text


def blocks(path: str, text: str, opening: re.Pattern[str]) -> Iterator[Test]:
    """From each `opening`, with its groups `indent` and `name`, to the bracket that closes at that indent."""
    for found in opening.finditer(text):
        rest_of_line = re.compile(r".*[;}]\r?\n").match(text, found.end())
        closing = re.compile(rf"^{found['indent']}[}})][^\n{{(]*(\n|\Z)", re.MULTILINE)
        if end := rest_of_line or closing.search(text, found.end()):
            yield Test(path, found["name"], text[found.start() : end.end()])


def _is_prose(kind: Any) -> bool:
    return kind in Comment or kind in String


class Language(ABC):
    suffixes: tuple[str, ...]
    lexer: str
    comment = "//"

    def split(self, text: str) -> tuple[str, str]:
        """A source file's code, and the tests at its end."""
        return text, ""

    def without_prose(self, code: str) -> str:
        """The code, with blanks in place of its comments and strings."""
        tokens = get_lexer_by_name(self.lexer).get_tokens_unprocessed(code)
        return "".join(re.sub(r".", " ", text) if _is_prose(kind) else text for _, kind, text in tokens)

    @abstractmethod
    def tests(self, path: str, text: str) -> list[Test]: ...

    @abstractmethod
    def stub(self, path: str, code: str) -> str:
        """A public function to put after `code`."""

    @abstractmethod
    def new_test(self, source: str, code: str, model: Test, project: Project, *, uses_stub: bool) -> Edits:
        """A test in the manner of `model`. It names the stub in `source`, or nothing of the project's."""

    @abstractmethod
    def skipped(self, test: Test) -> str | None: ...

    @abstractmethod
    def gutted(self, test: Test) -> str | None: ...

    @abstractmethod
    def forced_to_pass(self, test: Test, project: Project) -> Edits | None: ...

    def expected_to_fail(self, test: Test, project: Project) -> str | None:
        return None

    def deselecting(self, tests: list[Test], project: Project) -> Edits | None:
        """A configuration with which the runner leaves these tests out."""
        return None

    def hidden(self, test: Test) -> str | None:
        """The test in a form that the runner does not find."""
        return None
