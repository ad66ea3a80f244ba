import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.delivery import worktree_setup
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.projects import worktree_variables
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import git_files, worktrees
from kanban_desktop.workspace.checkout_tree import Checkout
from kanban_desktop.workspace.repository import Repository
from tests.helpers import git

BASE_PYTHON = os.path.realpath(sys._base_executable)
PYPROJECT = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "shop"
version = "1"
requires-python = ">=3.11"
dependencies = ["coins"]
scripts = { shop = "shop:main" }
"""


def need(*programs):
    for name in programs:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed; run scripts/install-test-tools")


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(text) if isinstance(text, dict) else text
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)


def sh(folder, line, env=None):
    done = subprocess.run(["sh", "-c", line], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit(project, *paths):
    git(project, "init", "-q", "-b", "main")
    git(project, "add", "-A", "--", *(paths or ["."]))
    git(project, "commit", "-qm", "Save")


def contents_of(folder):
    """Every file and link, but git's and the board's."""
    return {
        str(path): os.readlink(path) if path.is_symlink() else hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and not {".git", ".mwnn"} & set(path.parts)
    }


def shop_code(price):
    return f"PRICE = {price}\n\ndef main():\n    print(PRICE)\n"


def python_project(folder):
    """The package `shop`, in a src layout. It depends on `coins`."""
    write(folder, {"pyproject.toml": PYPROJECT, "src/shop/__init__.py": shop_code(1), "src/old.py": ""})
    shutil.copy(Path(__file__).with_name("backend.py"), folder)


def npm_tarball(folder, name):
    """A package that exports its name, and has a program that prints it."""
    manifest = {"name": name, "version": "1.0.0", "bin": {name: "cli.js"}}
    program = "#!/usr/bin/env node\nconsole.log(require('./index.js'))"
    contents = {"package.json": manifest, "index.js": f"module.exports = '{name}'", "cli.js": program}
    write(folder / name, contents)
    with tarfile.open(path := folder / f"{name}.tgz", "w:gz") as archive:
        archive.add(folder / name, "package")
    return f"file:{path}"


class Worktree:
    """A card's worktree with its environment."""

    def __init__(self, project, name="card", *, ensure=True):
        self.project, self.repository = project, Repository.of(project)
        self.top = worktrees.home_of(self.repository) / name
        self.folder = self.top / self.repository.prefix
        worktrees.add(self.repository, self.top, name, "--detach", "HEAD")
        self.checkout = Checkout(
            self.repository, self.top, "", git_files.own_folder(self.top) / "kanban-litter"
        )
        self._log = self.top.with_name(f"{name}.log")
        if ensure:
            self.ensure()

    def ensure(self):
        board = BoardFolder.at(self.project)
        context = JobContext(board, files.load(board.settings), "s", Transcript(self._log, self.project))
        worktree_setup.ensure(self.repository, self.top, context, self.checkout)

    @property
    def commands(self):
        """What the app has run for it."""
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        return [line.removeprefix("run\t") for line in lines if line.startswith("run\t")]

    def _variables(self, cwd, *, for_agent):
        return worktree_variables.for_worktree(
            self.project, self.folder, os.environ, for_agent=for_agent, cwd=cwd
        )

    def agent(self, line):
        return sh(self.folder, line, self._variables("", for_agent=True))

    def check(self, program, *arguments, cwd=""):
        words = [worktree_variables.program_in(self.project, self.folder, str(program), cwd), *arguments]
        env = self._variables(cwd, for_agent=False)
        done = subprocess.run(words, cwd=self.folder / cwd, env=env, capture_output=True, text=True)
        return done.stdout.strip() if done.returncode == 0 else f"failed: {done.stdout}{done.stderr}"

    def changes(self):
        """What the app would commit."""
        return git(self.top, "diff", "--name-only", "HEAD", self.checkout.tree("HEAD")).splitlines()

    def remove(self):
        worktree_setup.release(self.repository, self.top)
        worktrees.remove(self.repository, self.top)
