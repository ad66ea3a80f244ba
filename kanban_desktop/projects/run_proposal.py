"""The command that starts the project for a person to try, proposed from its files."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kanban_desktop.model.errors import UsageError
from kanban_desktop.projects import files, node_manifest
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.project_parts import is_aside
from kanban_desktop.workspace.check_profile import CheckCommand

# In a run command's words, this stands for the free port.
PORT = "{port}"
_NAME = "run"
_PYTHON = "python" if os.name == "nt" else "python3"
_SCRIPTS = ("dev", "start", "serve")
_FOLDER_OPTIONS = {"npm": "--prefix", "pnpm": "--dir", "yarn": "--cwd", "bun": "--cwd"}
# These pay no heed to the variable PORT. The option reaches only the last command of a script.
_TAKES_PORT_OPTION = re.compile(
    r"(^|&& *)(vite( dev| serve)?|astro dev|ng serve|webpack serve|webpack-dev-server|wrangler dev)"
    r"( +-[^&|;]*)?$"
)
_APP_FILES = ("app.py", "main.py", "server.py", "wsgi.py", "asgi.py", "api.py", "__init__.py")
_MAKES_APP = re.compile(r"^(\w+)(?: *: *[\w.]+)? *= *(?:\w+\.)?(Flask|FastAPI|Starlette)\(", re.MULTILINE)
_DEEPEST = 2


def _own_files(tree: ProjectTree, *names: str) -> list[str]:
    """Outer ones first, and none of an example or a test."""
    found = (path for path in tree.paths if posixpath.basename(path) in names)
    own = (path for path in found if path.count("/") <= _DEEPEST and not is_aside(posixpath.dirname(path)))
    return sorted(own, key=lambda path: path.count("/"))


def _of_node(tree: ProjectTree, *, at_top: bool) -> Iterator[CheckCommand]:
    for workspace in node_manifest.workspaces(tree):
        for folder in workspace.packages:
            scripts = node_manifest.scripts(tree.root / folder)
            name = next((name for name in _SCRIPTS if name in scripts), "")
            if not name or is_aside(folder) or at_top == bool(folder):
                continue
            tool = workspace.tool
            words = [tool, *([_FOLDER_OPTIONS[tool], folder] if folder else []), "run", name]
            if _TAKES_PORT_OPTION.search(scripts[name].strip()) and "--port" not in scripts[name]:
                words += [*(["--"] if tool == "npm" else []), "--port", PORT]
            yield CheckCommand.of(_NAME, *words)


def _of_procfile(tree: ProjectTree, name: str) -> Iterator[CheckCommand]:
    if web := re.search(r"^web: *(\S.*)$", files.text(tree.root / name), re.MULTILINE):
        with suppress(UsageError):
            yield CheckCommand.typed(_NAME, re.sub(r"\$PORT\b|\$\{PORT(:-\d+)?\}", PORT, web[1]))


def _of_django(tree: ProjectTree) -> Iterator[CheckCommand]:
    for path in _own_files(tree, "manage.py"):
        if "django" in files.text(tree.root / path).lower():
            yield CheckCommand.of(_NAME, _PYTHON, path, "runserver", f"127.0.0.1:{PORT}")


def _of_rails(tree: ProjectTree) -> Iterator[CheckCommand]:
    if (tree.root / "bin" / "rails").is_file():
        yield CheckCommand.of(_NAME, "bin/rails", "server", "--port", PORT)


def _uvicorn(path: str, variable: str) -> CheckCommand:
    module = path.removesuffix(".py").removesuffix("/__init__")
    folder = ["--app-dir", "src"] if module.startswith("src/") else []
    app = f"{module.removeprefix('src/').replace('/', '.')}:{variable}"
    return CheckCommand.of(_NAME, _PYTHON, "-m", "uvicorn", app, *folder, "--reload", "--port", PORT)


def _of_python_app(tree: ProjectTree) -> Iterator[CheckCommand]:
    for path in _own_files(tree, *_APP_FILES):
        source = files.text(tree.root / path)
        made = _MAKES_APP.search(source)
        if made and made[2] != "Flask":
            yield _uvicorn(path, made[1])
        elif made or ("Flask(" in source and "\ndef create_app(" in source):
            app = path.removesuffix("/__init__.py")
            yield CheckCommand.of(
                _NAME, _PYTHON, "-m", "flask", "--app", app, "run", "--reload", "--port", PORT
            )


def _of_compiled(tree: ProjectTree) -> Iterator[CheckCommand]:
    if (tree.root / "Cargo.toml").is_file() and (tree.root / "src" / "main.rs").is_file():
        yield CheckCommand.of(_NAME, "cargo", "run")
    if (tree.root / "go.mod").is_file() and (tree.root / "main.go").is_file():
        yield CheckCommand.of(_NAME, "go", "run", ".")


def _of_static_site(tree: ProjectTree) -> Iterator[CheckCommand]:
    if (tree.root / "index.html").is_file():
        yield CheckCommand.of(_NAME, _PYTHON, "-m", "http.server", "--bind", "127.0.0.1", PORT)


def _candidates(tree: ProjectTree) -> Iterator[CheckCommand]:
    # Beside Django or Rails, a package.json mostly builds the assets.
    yield from (command for command in _of_django(tree) if "manage.py" in command.args)
    yield from _of_rails(tree)
    yield from _of_node(tree, at_top=True)
    yield from _of_django(tree)
    yield from _of_python_app(tree)
    # A Procfile is written for production, so it comes after the servers that reload.
    yield from _of_procfile(tree, "Procfile")
    yield from _of_node(tree, at_top=False)
    yield from _of_compiled(tree)
    yield from _of_static_site(tree)


def propose(project: Path) -> CheckCommand | None:
    """Runs none of the project's code."""
    return next(_candidates(ProjectTree(project)), None)
