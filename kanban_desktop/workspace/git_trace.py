"""The git commands that an agent ran, from the trace that git writes itself."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from kanban_desktop.workspace import git_files

_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


@dataclass
class TracedGitCommand:
    name: str = ""
    # What follows its name.
    arguments: list[str] = field(default_factory=list)
    # The top of the checkout whose HEAD it used.
    folder: Path | None = None
    # In seconds since the epoch.
    started: float = 0
    ended: float = float("inf")
    # One that still runs, or was killed, may have done its work.
    failed: bool = False
    # The names of the git commands that it ran itself.
    children: list[str] = field(default_factory=list)

    @property
    def operands(self) -> list[str]:
        """The arguments that are neither an option nor a message."""
        after = zip(["", *self.arguments], self.arguments, strict=False)
        takes_message = self.name != "branch"
        return [
            word
            for before, word in after
            if not word.startswith("-") and not (takes_message and before in ("-m", "--message"))
        ]

    def has(self, *options: str) -> bool:
        """Short options count in a bundle too."""
        given = {word.partition("=")[0] for word in self.arguments if word.startswith("--")}
        bundles = (word[1:] for word in self.arguments if word.startswith("-") and word[1:].isalpha())
        return not given.union(f"-{letter}" for bundle in bundles for letter in bundle).isdisjoint(options)


def variables(file: Path) -> dict[str, str]:
    """With these, every git that a program starts appends to the file."""
    return {
        "GIT_TRACE2_EVENT": str(file),
        "GIT_TRACE2_EVENT_BRIEF": "1",
        "GIT_TRACE2_EVENT_NESTING": "1",
        "GIT_TRACE2_ENV_VARS": "GIT_DIR",
    }


def file_in(given: Mapping[str, str]) -> Path | None:
    return Path(given["GIT_TRACE2_EVENT"]) if "GIT_TRACE2_EVENT" in given else None


def _checkout_of(git_folder: Path) -> Path:
    with suppress(OSError):
        return Path(os.fsdecode((git_folder / "gitdir").read_bytes()).strip()).parent
    return git_folder.parent if git_folder.name == ".git" else git_folder


def _command(events: list[dict[str, Any]], cwd: Path) -> TracedGitCommand:
    command, options, git_folder = TracedGitCommand(), {}, ""
    for event in events:
        match event["event"]:
            case "version":
                command.started = datetime.fromisoformat(event["time"]).timestamp()
            case "start":
                words = event["argv"][1:]
                while words and words[0].startswith("-"):
                    name, _, value = (option := words.pop(0)).partition("=")
                    options[name] = words.pop(0) if option in _OPTIONS_WITH_A_VALUE and words else value
                command.arguments = words[1:]
            case "cmd_name":
                # What a stash runs is its own business.
                command.name = "" if "stash/" in event.get("hierarchy", "") else event["name"]
            case "def_repo":
                command.folder = command.folder or Path(event["worktree"])
            case "def_param" if event["param"] == "GIT_DIR":
                git_folder = event["value"]
            case "child_start":
                command.children += event["argv"][1:2]
            case "atexit":
                command.ended = datetime.fromisoformat(event["time"]).timestamp()
                command.failed = event["code"] != 0
    if git_folder := options.get(
        "--git-dir", git_folder if command.folder else options.get("-C", git_folder)
    ):
        command.folder = _checkout_of(((command.folder or cwd) / git_folder).resolve())
    return command


def _events(file: Path) -> Iterator[dict[str, Any]]:
    with suppress(FileNotFoundError), file.open("rb") as lines:
        # Most of a trace is timings.
        for line in (line for line in lines if not line.startswith((b'{"event":"region', b'{"event":"data'))):
            with suppress(ValueError):
                if isinstance(event := json.loads(os.fsdecode(line), strict=False), dict):
                    yield event


def commands(file: Path, common: Path, cwd: Path) -> list[TracedGitCommand]:
    """Those on the repository at `common`, in the order of their starts. `cwd` is where the agent began."""
    running: dict[str, list[dict[str, Any]]] = {}
    found: list[TracedGitCommand] = []

    def take(events: list[dict[str, Any]]) -> None:
        with suppress(KeyError, ValueError, TypeError, AttributeError, OSError):
            command = _command(events, cwd)
            if command.name and command.folder and _belongs(command.folder, common):
                found.append(command)

    for event in _events(file):
        running.setdefault(sid := str(event.get("sid")), []).append(event)
        if event.get("event") == "atexit":
            take(running.pop(sid))
    for events in running.values():
        take(events)
    return sorted(found, key=lambda command: command.started)


def _belongs(folder: Path, common: Path) -> bool:
    return folder == common or git_files.common_folder(folder) == common
