"""Finding the programs outside the system's folders, and what each needs around it.

Only the person's variables and files are asked. What a worktree says, an agent may have written.
"""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kanban_desktop import bundled
from kanban_desktop.process import program_lookup
from kanban_desktop.process.bubblewrap import real_path
from kanban_desktop.sandbox.places import Places
from kanban_desktop.sandbox.system_folders import SYSTEM

_INSTALLED = (
    *("$NVM_DIR", "$FNM_DIR", "$VOLTA_HOME", "$HOME/.nodenv", "$HOME/.bun", "$HOME/.deno", "$PNPM_HOME"),
    *("$PYENV_ROOT", "$UV_PYTHON_INSTALL_DIR", "$UV_TOOL_DIR", "$XDG_DATA_HOME/pipx", "$HOME/.local/pipx"),
    *(
        "$HOME/.local/lib",
        "$XDG_DATA_HOME/pypoetry/venv",
        "$RUSTUP_HOME",
        "$CARGO_HOME/bin",
        "$CARGO_HOME/env",
    ),
    *("$MISE_DATA_DIR", "$XDG_STATE_HOME/mise/trusted-configs", "$ASDF_DATA_DIR", "$HOME/.tool-versions"),
    *(
        "$HOME/.python-version",
        "$HOME/.nvmrc",
        "$RBENV_ROOT",
        "$SDKMAN_DIR",
        "$HOME/sdk",
        "$HOME/.nix-profile",
    ),
    *(f"$HOME/{name}" for name in ("miniconda3", "anaconda3", "miniforge3", "mambaforge", ".conda/envs")),
    "$MAMBA_ROOT_PREFIX",
    # They are kept among the caches, and a check has no network with which to get them again.
    *("$PLAYWRIGHT_BROWSERS_PATH", "$PUPPETEER_CACHE_DIR", "$CYPRESS_CACHE_FOLDER", "$PRE_COMMIT_HOME"),
)
_NAME_A_TOOL = (
    *("JAVA_HOME", "GOROOT", "DOTNET_ROOT", "ANDROID_HOME", "GEM_HOME", "GEM_PATH", "NODE_PATH"),
    *("CONDA_PREFIX", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("PIP_CERT", "PIP_CONSTRAINT", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"),
)
_NAME_A_PROGRAM = ("SHELL", "CONDA_EXE", "MAMBA_EXE")
SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")
_USUAL_PARTS = ("bin", "sbin", "lib", "lib64", "libexec", "share", "include", "pyvenv.cfg")
_MOST_STEPS = 6


def _is_of_the_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM)


def _is_an_installation(prefix: Path) -> bool:
    """A project with a `bin` and a `lib` of its own is none."""
    has_parts = any(os.path.isdir(prefix / name) for name in ("lib", "libexec", "conda-meta"))
    return has_parts and not os.path.exists(prefix / ".git")


def _parts_of(prefix: Path) -> list[Path]:
    """All of it, unless projects are kept there too, as in a folder that has a `bin` and a `src`."""
    has_projects = any(any(prefix.glob(pattern)) for pattern in ("*/.git", "src/*/.git", "src/*/*/.git"))
    return [prefix / name for name in _USUAL_PARTS] if has_projects else [prefix]


def _base_pythons(prefix: Path) -> list[Path]:
    with suppress(OSError):
        if home := re.search(rb"^home *= *(/.*?)\s*$", (prefix / "pyvenv.cfg").read_bytes(), re.MULTILINE):
            return list(filter(os.path.isfile, Path(os.fsdecode(home[1])).glob("python*")))[:1]
    return []


def _interpreters(script: Path) -> list[Path]:
    with suppress(OSError), script.open("rb") as file:
        if named := re.match(rb"#! ?(/\S+)", file.readline(500)):
            return [Path(os.fsdecode(named[1]))]
    return []


def _around_folder(folder: Path, steps: int) -> Iterator[Path]:
    if "node_modules" in folder.parts:
        yield Path(*folder.parts[: folder.parts.index("node_modules") + 1])
    elif folder.name in ("bin", "sbin", "condabin") and _is_an_installation(folder.parent):
        yield from _parts_of(folder.parent)
        for python in _base_pythons(folder.parent):
            yield from of_program(python, steps + 1)


def of_program(program: Path, steps: int = 0) -> Iterator[Path]:
    """The file, the installation that it is a part of, and the same for its interpreter."""
    if steps > _MOST_STEPS or not program_lookup.at(str(program)):
        return
    real = real_path(program)
    for path in dict.fromkeys((program, real)):
        if not _is_of_the_system(path):
            yield path
            yield from _around_folder(path.parent, steps)
    if not _is_of_the_system(real):
        for interpreter in _interpreters(real):
            yield from of_program(interpreter, steps + 1)


def of_command(words: Sequence[str], places: Places) -> Iterator[Path]:
    """Its program, and the files that it names. A script comes with those beside it, which it may import."""
    if words and (program := program_lookup.find(words[0], places.variables["PATH"])):
        yield from of_program(Path(program))
    for path in map(Path, filter(os.path.isabs, words)):
        if os.path.isfile(path):
            yield from of_program(path)
            # The first word may be a link in the project, which a clone could aim at any file.
            if str(path) != words[0]:
                yield path
            if path.suffix in SCRIPT_SUFFIXES and not _is_of_the_system(path):
                yield from path.parent.glob(f"*{path.suffix}")


def _on_path(folder: Path) -> Iterator[Path]:
    yield folder
    yield from _around_folder(folder, 0)
    with suppress(OSError), os.scandir(folder) as entries:
        links = [Path(entry.path) for entry in entries if entry.is_symlink()]
        for link in links:
            yield from of_program(link)


def _of_the_app() -> Iterator[Path]:
    """For `kanban` itself, the demo's agent, and what reads a test runner's results."""
    yield from of_program(Path(sys.executable))
    if bundled.IS_FROZEN:
        yield Path(sys.executable).parent
    else:
        yield from (Path(sys.prefix), Path(sys.base_prefix), bundled.PACKAGE, bundled.RESOURCES)


def found(places: Places) -> Iterator[Path]:
    yield from places.all(_INSTALLED)
    yield from places.named_by(*_NAME_A_TOOL)
    for program in places.named_by(*_NAME_A_PROGRAM):
        yield from of_program(program)
    for folder in places.named_by("PATH", "KANBAN_AGENT_PATH"):
        # Under WSL the PATH has dozens of Windows' folders, which are slow to list.
        if not _is_of_the_system(folder) and not re.match(r"/mnt/[a-z]/", str(folder)):
            yield from _on_path(folder)
    yield from _of_the_app()
