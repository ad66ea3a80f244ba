"""What a repository is made of: parts, each of one ecosystem and in one folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from kanban_desktop.model.message import Message
from kanban_desktop.process import program_lookup
from kanban_desktop.projects import files
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.workspace.check_profile import CheckCommand

_ASIDE = re.compile(
    r"(^|/)(\.[^/]+|_*(tests?|fixtures?|mocks?)_*|test[-_]?(data|cases|projects)|e2e|examples?|samples?|demos?|docs?"
    r"|templates?|playgrounds?|bench|benches|benchmarks?|fuzz|vendor|third[-_]party|[^/]*\{\{[^/]*)(/|$)",
    re.IGNORECASE,
)


_CI_FILE = re.compile(r"(\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|azure-pipelines)\.ya?ml")


class Ecosystem(StrEnum):
    PYTHON = "python"
    NODE = "node"
    RUST = "rust"
    GO = "go"
    MAKE = "make"


@dataclass(frozen=True)
class ProjectPart:
    ecosystem: Ecosystem
    # With forward slashes; empty for the project's own folder.
    folder: str
    # The program that manages it, such as uv or pnpm.
    tool: str

    @property
    def text(self) -> str:
        tool = "" if self.tool == self.ecosystem else f" ({self.tool})"
        return f"{self.ecosystem.title()}{tool}" + self.where

    @property
    def where(self) -> str:
        return Message(" in {folder}/", folder=self.folder) if self.folder else ""

    def command(self, name: str, *words: str) -> CheckCommand:
        """Its id is ASCII, as MWNN Kanban requires."""
        prefix = re.sub(r"[^A-Za-z0-9]+", "-", self.folder).strip("-")
        if not self.folder.isascii():
            prefix = f"{prefix}-{files.digest(self.folder)[:4]}".strip("-")
        name = re.sub(r"[^A-Za-z0-9]+", "-", name)
        return CheckCommand(
            id=f"{prefix}-{name}" if prefix else name, command=words[0], args=list(words[1:]), cwd=self.folder
        )


@dataclass
class DetectedParts:
    """What one ecosystem's module makes of a project."""

    parts: list[ProjectPart] = field(default_factory=list)
    # What the tests need to have run before them.
    builds: list[CheckCommand] = field(default_factory=list)
    tests: list[CheckCommand] = field(default_factory=list)
    # Lint and type checks.
    linters: list[CheckCommand] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def is_aside(folder: str) -> bool:
    """Whether a manifest there is that of an example or a fixture, and no part of the project."""
    return bool(_ASIDE.search(folder))


def ci_text(tree: ProjectTree) -> str:
    """The project's CI configuration. Empty if it has none."""
    return "\n".join(files.text(tree.root / path) for path in tree.paths if _CI_FILE.fullmatch(path))


def has_program(name: str, variables: Mapping[str, str]) -> bool:
    return bool(program_lookup.find(name, variables.get("PATH", "")))


def missing_tool(part: ProjectPart) -> str:
    return Message(
        "The tests{where} need {tool}, which is not on your PATH. Install {tool}, or add its "
        "folder to the PATH.",
        where=part.where,
        tool=part.tool,
    )
