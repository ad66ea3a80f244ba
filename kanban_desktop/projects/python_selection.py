"""Which Python environments a worktree needs, and which of the person's each is made from."""

import os
import posixpath
import re
from pathlib import Path

from kanban_desktop.process import program_lookup
from kanban_desktop.projects import (
    editable_installs,
    files,
    interpreters,
    project_parts,
    python,
    python_manifest,
    virtualenvs,
)
from kanban_desktop.projects.interpreters import PYTHON, STAND_BY, Interpreter
from kanban_desktop.projects.python_worktree_env import PythonEnvironment
from kanban_desktop.projects.setup_job import SetupJob
from kanban_desktop.workspace.check_profile import CheckCommand

_USES_PYTHON = re.compile(r"\b(python[\d.]*|pytest|uv|poetry)\b")
_OTHER_ECOSYSTEMS = ("npm", "pnpm", "yarn", "bun", "npx", "node", "cargo", "go")


def _source_for(job: SetupJob, folder: str, checks: list[CheckCommand]) -> Interpreter | None:
    programs = [check.command for check in checks if not os.path.dirname(check.command)]
    names = [program for program in programs if PYTHON.fullmatch(program) or program == "pytest"]
    tool = next(
        (
            program
            for program in programs
            if program in ("uv", "poetry") and project_parts.has_program(program, job.variables)
        ),
        "",
    )
    needed = "pytest" if not tool and any("pytest" in check.line for check in checks) else ""
    found = interpreters.choose(job.checkout.root, folder, job.variables, names, needed)
    has_project = found and python_manifest.name_of(job.top / folder) in found.distributions()
    is_unrelated = (
        found
        and not has_project
        and (not found.is_virtual or str(found.prefix) == job.variables.get("VIRTUAL_ENV"))
    )
    is_the_tools = (job.top / folder / "pyproject.toml").exists() and job.is_trusted and not job.setup
    is_local = found and found.prefix.is_relative_to(job.checkout.root)
    return None if tool and is_the_tools and is_unrelated and not is_local else found


def _folders(job: SetupJob) -> list[str]:
    checked = {check.cwd for check in job.checks}
    listed = [
        folder
        for folder in job.worktree.folders_with(*python_manifest.MANIFESTS)
        if job.concerns(folder)
        and (
            not project_parts.is_aside(folder[len(job.folder) :])
            or folder in checked
            or interpreters.in_folder(job.checkout.root / folder)
        )
    ]
    on_path = program_lookup.find("python3", job.variables.get("PATH", ""))
    is_active = {"VIRTUAL_ENV", "CONDA_PREFIX"} & job.variables.keys() or (
        on_path and interpreters.virtual(Path(on_path).parent.parent)
    )
    has_python = interpreters.in_folder(job.checkout.root / job.folder) or (
        is_active and any(path.endswith(".py") for path in job.worktree.paths)
    )
    is_covered = any(files.is_within(job.folder, folder) for folder in listed)
    return [job.folder, *listed] if has_python and not is_covered else listed


def _place_of(job: SetupJob, prefix: Path | None, folder: str, taken: list[str]) -> str:
    """Where the person has it, if that is in the checkout, since a Makefile may name it."""
    checkout = job.checkout.root
    inside = prefix.parent.resolve() / prefix.name if prefix else None
    own = [inside.relative_to(checkout).as_posix()] if inside and checkout in inside.parents else []
    # A recipe that makes a .venv of its own would take ours for that.
    recipes = job.setup + "".join(
        map(
            job.text_of,
            (
                check
                for check in job.checks
                if not os.path.dirname(check.command) or "venv" not in check.command
            ),
        )
    )
    first = STAND_BY if prefix and "venv" in recipes else ".venv"
    usual = [
        posixpath.join(folder, name) for name in (first, *(f".venv-{number}" for number in range(2, 20)))
    ]
    return next(
        path
        for path in (*own, *usual)
        if path not in taken
        and not job.worktree.tracks(path)
        and (job.top / path).parent.resolve().is_relative_to(job.top)
    )


def _sources(
    job: SetupJob, folder: str, checks: list[CheckCommand]
) -> list[tuple[Interpreter | None, Path | None]]:
    """Each with its prefix. None stands for an environment that uv or Poetry will make."""
    sources: list[tuple[Interpreter | None, Path | None]] = [
        named
        for check in checks
        if (named := interpreters.named_by_path(job.checkout.root, check, job.variables))
    ]
    if not sources and (source := _source_for(job, folder, checks)):
        sources = [(source, source.prefix)]
    elif not sources and any(check.command in ("uv", "poetry") for check in checks):
        sources = [(None, None)]

    def came_with_the_clone(prefix: Path | None) -> bool:
        root = job.checkout.root
        return bool(
            prefix and root in prefix.parents and job.checkout.tracks(prefix.relative_to(root).as_posix())
        )

    return [(source, prefix) for source, prefix in sources if not came_with_the_clone(prefix)]


def _by_workspace(job: SetupJob, folders: list[str]) -> dict[str, list[str]]:
    """Each folder -> itself and the members of its uv workspace, which share its environment."""
    found: dict[str, list[str]] = {}
    for folder in folders:
        root = python.workspace_of(job.worktree, folder)
        is_member = root in found and not interpreters.in_folder(job.checkout.root / folder)
        found.setdefault(root if is_member else folder, []).append(folder)
    return found


def of_worktree(job: SetupJob) -> list[PythonEnvironment]:
    """Also notes in the record which of them each folder uses."""
    found: dict[Path | str, PythonEnvironment] = {}
    folders = _folders(job)
    for folder, members in _by_workspace(job, folders).items():
        listed = (check for member in members for check in job.checks_of(member, folders))
        checks = [check for check in listed if check.command not in _OTHER_ECOSYSTEMS]
        # A requirements file may be there only for the docs or a script.
        is_tested = bool(checks and python.test_files(job.worktree, folder))
        is_run = is_tested or any(_USES_PYTHON.search(check.line) for check in checks)
        for source, prefix in _sources(job, folder, checks):
            if (key := source.prefix if source else folder) not in found:
                path = _place_of(job, prefix, folder, [other.path for other in found.values()])
                found[key] = PythonEnvironment(job, source, path, checks)
            own = found[key]
            own.folders += [member for member in members if member not in own.folders]
            own.is_used = own.is_used or is_run or bool(source and source.is_virtual and job.checks)
            job.record.pythons.setdefault(folder, own.path)
            if prefix:
                job.record.stand_ins[str(prefix.resolve())] = own.path
    return list(found.values())


def adopt(job: SetupJob) -> None:
    """After the setup command or an agent: either may have made an environment, or run `pip install .`."""
    for folder, path in list(job.record.pythons.items()):
        prefixes = dict.fromkeys([*interpreters.in_folder(job.top / folder), job.top / path])
        for made in filter(
            None, (interpreters.virtual(prefix) for prefix in prefixes if prefix.resolve() == prefix)
        ):
            inner = made.prefix.relative_to(job.top).as_posix()
            if job.worktree.tracks(inner) or not virtualenvs.stays_inside(made.prefix):
                continue
            job.effects.place([inner])
            if job.record.pythons[folder].endswith(STAND_BY):
                job.record.pythons[folder] = inner
            editable_installs.make_editable(job, made)
            virtualenvs.complete(made.prefix)
