"""Which of the checkout's git-ignored files a failure in a worktree asks for. A worktree has none of them."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from kanban_desktop.projects import files, generated_files
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.workspace.git import attempt, entries

_SAYS_MISSING = re.compile(
    r"no such|ENOENT|not ?found|missing|(not|n't) (exist|find|open|read|resolve|load|import|be found)"
    r"|no (module|directory)|unable to|failed to (load|open|read|resolve)|KeyError|not (set|defined)"
    r"|ImproperlyConfigured",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""'([^'\n]+)'|"([^"\n]+)\"""")
_WORD = re.compile(r"[\w./\\@+-]+")
_VARIABLE = re.compile(r"^(?:export +)?([A-Z][A-Z0-9_]{3,}) *=", re.MULTILINE)
ENV_FILE = re.compile(r"\.env(\.[\w.]+)?")
# A worktree gets its own, or does without.
_PROVIDED = re.compile(r"node_modules|target|__pycache__|\.(mwnn|tox|nox|yarn|pnp.*|\w*cache)")
_MODULE_ENDINGS = ("", ".py", ".js", ".ts", ".json")
_MOST_LINES = 200


def _ignored(project: Path) -> list[str]:
    flags = ("--others", "--ignored", "--exclude-standard", "--directory")
    listed, tree = (
        entries(os.fsdecode(attempt(project, "ls-files", "-z", *flags).stdout)),
        ProjectTree(project),
    )
    return [
        path
        for path in (entry.removesuffix("/") for entry in listed)
        if not any(map(_PROVIDED.fullmatch, path.split("/")))
        and not tree.is_in_board(path)
        and not any((project / above / "pyvenv.cfg").exists() for above in files.ancestors(path))
    ]


def _paths_in(line: str) -> set[str]:
    """Without the folders in front, one after another, since a worktree's own path may be among them."""
    quoted = set(map("".join, _QUOTED.findall(line)))
    # A bare word is mostly English.
    names = quoted | {word.rstrip(".") for word in _WORD.findall(line) if re.search(r"[/\\]|\.\w", word)}
    paths = {name.replace("\\", "/") for name in names}
    paths |= {name.replace(".", "/") for name in quoted if all(map(str.isidentifier, name.split(".")))}
    tails = (
        "/".join(parts[start:])
        for path in paths
        for parts in [path.split("/")]
        for start in range(len(parts))
    )
    return {
        tail.rstrip("/")
        for tail in tails
        if tail and not tail.startswith("/") and ".." not in tail.split("/")
    }


def _is_asked_for(project: Path, entry: str, paths: set[str], text: str) -> bool:
    if "staticfiles manifest" in text and (project / entry / "staticfiles.json").is_file():
        return True
    name = posixpath.basename(entry)
    if ENV_FILE.fullmatch(name) and set(_VARIABLE.findall(files.text(project / entry))) & set(
        re.findall(r"\w+", text)
    ):
        return True
    # The test may have run in any folder above the entry.
    for above in files.ancestors(posixpath.dirname(entry)):
        inner = posixpath.relpath(entry, above or ".")
        wanted = (path + ending for path in paths for ending in _MODULE_ENDINGS)
        if any(files.is_within(path, inner) and os.path.exists(project / above / path) for path in wanted):
            return True
    return False


def asked_for(project: Path, failures: Iterable[str], copied: Sequence[str]) -> list[str]:
    """Files and folders, from the project's folder. `copied` has the patterns of `worktrees.copy`."""
    lines = dict.fromkeys(
        line for text in failures for line in text.splitlines() if _SAYS_MISSING.search(line)
    )
    if not (wanting := list(lines)[:_MOST_LINES]):
        return []
    paths, text = {path for line in wanting for path in _paths_in(line)}, "\n".join(wanting)
    if not (found := [entry for entry in _ignored(project) if _is_asked_for(project, entry, paths, text)]):
        return []
    given = generated_files.found_in(ProjectTree(project))
    given |= {
        path.relative_to(project).as_posix()
        for pattern in copied
        if Path(pattern).parts
        for path in project.glob(pattern)
    }
    return [entry for entry in found if given.isdisjoint(files.ancestors(entry))]
