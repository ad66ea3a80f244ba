"""The person's Python environment for a project: finding it, and reading what is installed in it."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import platformdirs
from packaging.utils import canonicalize_name

from kanban_desktop.process import checkouts, program_lookup, start
from kanban_desktop.projects import files
from kanban_desktop.workspace.check_profile import CheckCommand

BIN = "Scripts" if os.name == "nt" else "bin"
PYTHON = re.compile(r"(python|pypy)[\d.]*t?(\.exe)?", re.IGNORECASE)
# The name of a worktree's environment where the project makes its own .venv.
STAND_BY = ".venv-kanban"
_USUAL_NAMES = (".venv", "venv", "env", ".env")
_METADATA = re.compile(r"(.+?)(?:-(\d[^-]*).*)?\.(?:dist-info|egg-info|egg-link|egg)")
# The current folder leaves the path first, since a json.py of the project must not run.
_PROBE = """
import sys
sys.path[:] = [one for one in sys.path if one]
import json, site, sysconfig
own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
base = getattr(sys, "_base_executable", sys.executable)
print(json.dumps([sys.prefix, base, "%d.%d.%d" % sys.version_info[:3], own + site.getsitepackages()]))
"""


@dataclass(frozen=True)
class Interpreter:
    prefix: Path
    # The real program, outside any virtual environment.
    base: Path
    version: str
    # Where packages are installed, in the order in which Python looks.
    sites: tuple[Path, ...]

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    def distributions(self) -> dict[str, Path]:
        """By normalised name, the metadata of each."""
        found: dict[str, Path] = {}
        for site in self.sites:
            for name in files.names_in(site):
                if match := _METADATA.fullmatch(name):
                    found.setdefault(canonicalize_name(match[1]), site / name)
        return found

    def versions(self) -> dict[str, str]:
        """Empty where the name of the metadata does not tell."""
        matches = {name: _METADATA.fullmatch(path.name) for name, path in self.distributions().items()}
        return {name: match[2] or "" for name, match in matches.items() if match}

    def state(self) -> str:
        listed = [
            (name, files.modified_ns(site / name) if name.endswith(("-info", ".pth")) else 0)
            for site in self.sites
            for name in files.names_in(site)
            if name != "__pycache__"
        ]
        return files.digest(self.prefix, self.base, self.version, listed)


@lru_cache(maxsize=32)
def _probe(
    program: str, folder: Path, variables: tuple[tuple[str, str], ...], _pin: str
) -> Interpreter | None:
    """`_pin` is the .python-version, by which a version manager's shim chooses."""
    try:
        done = start.run([program, "-B", "-c", _PROBE], cwd=folder, environment=dict(variables), timeout_s=20)
        prefix, base, version, sites = json.loads(done.stdout.splitlines()[-1])
    except (OSError, ValueError, IndexError):
        return None
    return Interpreter(Path(prefix), Path(base).resolve(), version, tuple(dict.fromkeys(map(Path, sites))))


def probe(program: str, folder: Path, variables: Mapping[str, str]) -> Interpreter | None:
    own = tuple(sorted(variable for variable in variables.items() if variable[0] != "PYTHONPATH"))
    return _probe(program, folder, own, files.text(folder / ".python-version"))


def configuration(prefix: Path) -> dict[str, str]:
    return dict(re.findall(r"^([\w-]+) *= *(.*?) *$", files.text(prefix / "pyvenv.cfg"), re.MULTILINE))


def virtual(prefix: Path) -> Interpreter | None:
    """Read and not run, since it may have come with a clone. None if it is broken."""
    config, python = configuration(prefix), program_lookup.at(str(prefix / BIN / "python"))
    sites = [*prefix.glob("lib/*/site-packages"), *prefix.glob("Lib/site-packages")]
    if not (config and python and sites):
        return None
    version = ".".join((config.get("version") or config.get("version_info", "")).split(".")[:3])
    short = ".".join(version.split(".")[:2])
    base = Path(python).resolve()
    if base.is_relative_to(prefix.resolve()):
        names = (f"python{short}", "python3", "python")
        base = Path(
            next(filter(None, (program_lookup.find(name, config.get("home", "")) for name in names)), base)
        )
    site = next((site for site in sites if site.parent.name.endswith(short)), sites[0])
    return Interpreter(prefix, base, version, (site,))


def with_system_packages(found: Interpreter, variables: Mapping[str, str]) -> Interpreter:
    if configuration(found.prefix).get("include-system-site-packages", "").lower() != "true":
        return found
    # Only a Python from outside is run: one beside the environment may have come with a clone.
    is_outside = not any(
        checkouts.is_top(parent) and found.base.is_relative_to(parent) for parent in found.prefix.parents
    )
    system = probe(str(found.base), found.base.parent, variables) if is_outside else None
    return Interpreter(
        found.prefix, found.base, found.version, found.sites + (system.sites if system else ())
    )


def of_poetry(folder: Path, variables: Mapping[str, str]) -> list[Path]:
    """Poetry keeps them in its cache, named by a hash of the project's folder."""
    config_folder = variables.get("POETRY_CONFIG_DIR") or platformdirs.user_config_dir(
        "pypoetry", False, roaming=True
    )
    config = files.toml_of(Path(config_folder, "config.toml")) | files.toml_of(folder / "poetry.toml")
    cache = (
        variables.get("POETRY_CACHE_DIR")
        or config.get("cache-dir")
        or platformdirs.user_cache_dir("pypoetry", False)
    )
    home = variables.get("POETRY_VIRTUALENVS_PATH") or files.table(config, "virtualenvs").get("path")
    home = Path(str(home or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))).expanduser()
    hashed = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).digest()
    key = base64.urlsafe_b64encode(hashed).decode()[:8]
    chosen = [
        home / f"{name}-py{files.table(values).get('minor')}"
        for name, values in files.toml_of(home / "envs.toml").items()
        if name.endswith(key)
    ]
    return [*chosen, *sorted(home.glob(f"*-{key}-py*"), key=files.modified_ns, reverse=True)]


def in_folder(folder: Path) -> list[Path]:
    names = dict.fromkeys([*_USUAL_NAMES, *files.names_in(folder)])
    return [folder / name for name in names if os.path.isfile(folder / name / "pyvenv.cfg")]


def of_program(program: str, folder: Path, variables: Mapping[str, str]) -> Interpreter | None:
    """The environment of a Python, or of a script such as pytest, which the person has chosen to run."""
    path = Path(program)
    if found := virtual(path.parent.parent):
        return with_system_packages(found, variables)
    if PYTHON.fullmatch(path.name):
        # A version manager's shim may stand for a venv.
        probed = probe(program, folder, variables)
        behind = virtual(probed.prefix) if probed else None
        return with_system_packages(behind, variables) if behind else probed
    with path.open("rb") as file:
        named = re.match(rb"#! ?(/\S+/python[\d.]*)\s", file.readline(500))
    python = os.fsdecode(named[1]) if named else program_lookup.find("python3", str(path.parent))
    return of_program(python, folder, variables) if python else None


def is_python_or_pytest(program: str) -> bool:
    return bool(PYTHON.fullmatch(Path(program).name)) or Path(program).stem == "pytest"


def named_by_path(
    root: Path, check: CheckCommand, variables: Mapping[str, str]
) -> tuple[Interpreter, Path] | None:
    """The environment of a check such as `.venv/bin/pytest`, and the folder that the check takes for it.

    The check must have been approved, since its Python may be started.
    """
    program = program_lookup.at(os.path.abspath(root / check.cwd / check.command))
    if not os.path.dirname(check.command) or not program or Path(program).parent.name != BIN:
        return None
    prefix = Path(program).parent.parent
    is_python = is_python_or_pytest(program) or (prefix / "pyvenv.cfg").exists()
    found = of_program(program, root, variables) if is_python else None
    return (found, prefix) if found else None


def virtuals_for(root: Path, folder: str, variables: Mapping[str, str]) -> Iterator[Interpreter]:
    """The folder's own virtual environments, those above it, and the active one. The likeliest first."""
    here = root / folder
    prefixes = [here / variables["UV_PROJECT_ENVIRONMENT"]] if variables.get("UV_PROJECT_ENVIRONMENT") else []
    prefixes += in_folder(here)
    if (here / "pyproject.toml").exists():
        prefixes += of_poetry(here, variables)
    top = checkouts.top_of(root) or root
    prefixes += [prefix for outer in here.parents if outer.is_relative_to(top) for prefix in in_folder(outer)]
    if active := variables.get("VIRTUAL_ENV"):
        prefixes.append(Path(active))
    for found in filter(None, map(virtual, prefixes)):
        yield with_system_packages(found, variables)


def on_path(folder: Path, variables: Mapping[str, str], names: Sequence[str] = ()) -> Iterator[Interpreter]:
    """`names` are programs that the checks start. A version manager's shim takes 0.1 s to answer."""
    for name in (*names, "python3", "python", "pytest"):
        program = program_lookup.find(name, variables.get("PATH", ""))
        if program and (found := of_program(program, folder, variables)):
            yield found


def choose(
    root: Path, folder: str, variables: Mapping[str, str], names: Sequence[str] = (), needed: str = ""
) -> Interpreter | None:
    """The first that has the distribution `needed`, or else the first."""
    first = None
    for found in chain(virtuals_for(root, folder, variables), on_path(root / folder, variables, names)):
        if not needed or needed in found.distributions():
            return found
        first = first or found
    return first
