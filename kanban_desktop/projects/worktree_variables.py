"""The variables and programs with which a command in a worktree uses that worktree's code."""

import os
import posixpath
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from kanban_desktop.model import command_lines
from kanban_desktop.process import environment, program_lookup
from kanban_desktop.projects import files, git_excludes, interpreters, setup_record
from kanban_desktop.projects.interpreters import BIN, STAND_BY, is_python_or_pytest
from kanban_desktop.sandbox import git_mounts
from kanban_desktop.workspace.git import attempt

# They would send an install to the person's environment.
_INSTALL_ELSEWHERE = (
    *("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PYTHONHOME"),
    *("UV_SYSTEM_PYTHON", "UV_PYTHON", "UV_PROJECT", "UV_WORKING_DIR"),
)
_NAMES_CODE = re.compile(r"(?!KANBAN_)(.*PATH|GOWORK|PERL5LIB|RUBYLIB|BUNDLE_GEMFILE)")


def _tops(project: Path, folder: Path) -> tuple[Path, Path] | None:
    """The checkout's top and the worktree's. None for work in place."""
    if folder == project:
        return None
    pairs = zip((project, *project.parents), (folder, *folder.parents), strict=False)
    # In the worktree alone, an agent may have made a `.git` further down.
    tops = ((checkout, top) for checkout, top in pairs if (checkout / ".git").exists())
    return next(((checkout, top) for checkout, top in tops if (top / ".git").is_file()), None)


def _twin(path: str, checkout: Path, top: Path) -> str:
    """The worktree's counterpart of an absolute path into the checkout, if it has one."""
    if not os.path.isabs(path):
        return path
    # The last step is not followed: a venv's python is a link out of the checkout.
    real = Path(path).resolve() if os.path.isdir(path) else Path(path).parent.resolve() / Path(path).name
    if real.is_relative_to(top) or not real.is_relative_to(checkout):
        return path
    twin = top / real.relative_to(checkout)
    return str(twin) if twin.exists() or program_lookup.at(str(twin)) else path


def _place(top: Path, folder: Path, cwd: str) -> str:
    place = posixpath.normpath((folder.relative_to(top) / cwd).as_posix())
    return "" if place == "." else place


def _python_for(made: setup_record.SetupRecord, place: str) -> str:
    nearest = (made.pythons[folder] for folder in files.ancestors(place) if folder in made.pythons)
    inner = (python for folder, python in made.pythons.items() if files.is_within(folder, place))
    return next(nearest, "") or next(inner, "")


def for_worktree(
    project: Path, folder: Path, inherited: Mapping[str, str], *, for_agent: bool, cwd: str = ""
) -> dict[str, str]:
    """The whole environment for a program that runs in `folder`, or in `cwd` under it."""
    if not (tops := _tops(project, folder)):
        return dict(inherited)
    checkout, top = tops
    made, place, found = setup_record.read(top), _place(top, folder, cwd), dict(inherited)
    for name in filter(_NAMES_CODE.fullmatch, inherited):
        found[name] = os.pathsep.join(
            _twin(entry, checkout, top) for entry in inherited[name].split(os.pathsep)
        )
    # Python trusts a .pyc by the size and the second of its source, which a quick edit leaves the same.
    found["PYTHONDONTWRITEBYTECODE"] = "1"
    in_front = [top / ancestor / "node_modules" / ".bin" for ancestor in files.ancestors(place)]
    if python := _python_for(made, place):
        in_front.insert(0, top / python / BIN)
        found = {name: value for name, value in found.items() if name not in _INSTALL_ELSEWHERE}
        found |= {"VIRTUAL_ENV": str(top / python), "UV_VENV_CLEAR": "1"}
        found |= {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "POETRY_VIRTUALENVS_CREATE": "true"}
        if len(set(made.pythons.values())) == 1 and not python.endswith(STAND_BY):
            found["UV_PROJECT_ENVIRONMENT"] = str(top / python)
        else:
            found.pop("UV_PROJECT_ENVIRONMENT", None)
        # uv would link files from its cache, which the person's environment is linked to as well.
        found["UV_LINK_MODE"] = "clone" if sys.platform == "darwin" else "copy"
    folders = [str(bin_folder) for bin_folder in in_front if bin_folder.is_dir()]
    found["PATH"] = environment.as_path([*folders, *environment.folders_in(found.get("PATH", ""))])
    if for_agent:
        found |= git_excludes.variables(top, inherited)
        if made.is_automatic:
            found["PIP_REQUIRE_VIRTUALENV"] = "1"
    return found | made.variables


def persons_pythons(project: Path, folder: Path) -> list[Path]:
    """Those of the person's environments that a program in `folder` builds on."""
    prefixes = [*interpreters.in_folder(project), *interpreters.of_poetry(project, environment.of_person())]
    if top := git_mounts.worktree_of(project, folder):
        prefixes += map(Path, setup_record.read(top).stand_ins)
    return [prefix / BIN / "python" for prefix in prefixes]


def program_in(project: Path, folder: Path, program: str, cwd: str = "") -> str:
    """A check's program as it should be started in `folder`, or in `cwd` under it."""
    if not os.path.dirname(program) or not (tops := _tops(project, folder)):
        return program
    checkout, top = tops
    made, at_home = setup_record.read(top), Path(os.path.abspath(project / cwd / program))
    if not os.path.isabs(program) and (own := program_lookup.at(os.path.abspath(folder / cwd / program))):
        return own
    stand_in = made.stand_ins.get(str(at_home.parent.parent.resolve()), "")
    # A profile from another machine names an environment that is called otherwise here.
    if not stand_in and not at_home.exists() and at_home.parent.name in ("bin", "Scripts"):
        is_python = is_python_or_pytest(at_home.name)
        stand_in = _python_for(made, _place(top, folder, cwd)) if is_python else ""
    if stand_in and (own := program_lookup.at(str(top / stand_in / BIN / at_home.name.removesuffix(".exe")))):
        return own
    if (twin := _twin(str(at_home), checkout, top)) != str(at_home):
        return twin
    if not at_home.is_relative_to(checkout):
        return str(at_home)
    # Of what git ignores, the worktree has only environments and generated files.
    if at_home.exists() and not attempt(project, "check-ignore", "-q", str(at_home)).returncode:
        return str(at_home)
    return str(top / at_home.relative_to(checkout)) if os.path.isabs(program) else program


def _in_script(script: str, checkout: Path, top: Path) -> str:
    def moved(match: re.Match[str]) -> str:
        if _twin(match[0], checkout, top) == match[0]:
            return match[0]
        is_quoted = any(script.count(mark, 0, match.start()) % 2 for mark in "'\"")
        return (str(top) if is_quoted else command_lines.quote(str(top))) + match[1]

    return re.sub(rf"""{re.escape(str(checkout))}((?:/[^\s'";:&|)]*)?)(?![\w.-])""", moved, script)


def argument_in(project: Path, folder: Path, word: str) -> str:
    """An argument or a variable's value, with absolute paths into the checkout leading into the worktree."""
    if not (tops := _tops(project, folder)):
        return word
    checkout, top = tops
    if (
        str(checkout) in word
        and not os.path.exists(word)
        and re.search(r"\s", word.replace(str(checkout), ""))
    ):
        return _in_script(word, checkout, top)
    option, value = word.split("=", 1) if re.match(r"--[\w-]+=", word) else ("", word)
    moved = os.pathsep.join(_twin(entry, checkout, top) for entry in value.split(os.pathsep))
    return f"{option}={moved}" if option else moved
