"""Which files a program wrote: lockfiles, minified code, and what .gitattributes marks."""

import os
import posixpath
from collections.abc import Sequence

from kanban_desktop import held_files
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace import git_trees
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.repository import Repository

_LOCKFILES = frozenset(
    (
        *("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "deno.lock"),
        *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pixi.lock", "pylock.toml", "conda-lock.yml"),
        *("Cargo.lock", "go.sum", "go.work.sum", "Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock"),
        *("packages.lock.json", "Package.resolved", "Podfile.lock", "gradle.lockfile", "flake.lock"),
        ".terraform.lock.hcl",
    )
)
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map")
_MINIFIABLE_ENDINGS = (".js", ".mjs", ".cjs", ".css")
# On average. Code that people write stays far below it.
_MINIFIED_LINE_BYTES = 300


def looks_generated(path: str, data: bytes) -> bool:
    name = posixpath.basename(path)
    if name in _LOCKFILES or name.endswith(_MINIFIED_ENDINGS):
        return True
    return name.endswith(_MINIFIABLE_ENDINGS) and len(data) > _MINIFIED_LINE_BYTES * (data.count(b"\n") + 1)


def _attribute_files(repository: Repository, tree: str, paths: Sequence[str]) -> dict[str, str]:
    """The blob of each .gitattributes that has a say about these paths."""
    folders = git_trees.folders_above(paths)
    # Git reads a name from each line.
    names = [posixpath.join(folder, ".gitattributes") for folder in folders if "\n" not in folder]
    asked = os.fsencode("".join(f"{tree}:{name}\n" for name in names))
    answers = git(repository.top, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=asked)
    found = zip(names, answers.split("\n"), strict=True)
    return {name: answer.removesuffix(" blob") for name, answer in found if answer.endswith(" blob")}


def marked_in(repository: Repository, tree: str, paths: Sequence[str]) -> dict[str, bool]:
    """`linguist-generated`, for the paths of which that tree says either yes or no."""
    if not (files := _attribute_files(repository, tree, paths)):
        return {}
    # `check-attr --source` would need git 2.40.
    with disk.saving(Message("a copy of git's index")), held_files.scratch_folder() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        listed = os.fsencode("".join(f"100644 {blob}\t{name}\0" for name, blob in files.items()))
        git(repository.top, "update-index", "-z", "--index-info", env=env, stdin=listed)
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        arguments = ("check-attr", "--cached", "--stdin", "-z", "linguist-generated")
        parts = git(repository.top, *arguments, env=env, stdin=asked).split("\0")
    values = zip(parts[::3], parts[2::3], strict=False)
    return {path: value not in ("unset", "false") for path, value in values if value != "unspecified"}
