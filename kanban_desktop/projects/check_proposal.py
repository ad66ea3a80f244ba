"""Checks proposed from what the project has, and from the programs that can be found."""

from dataclasses import dataclass
from pathlib import Path

from kanban_desktop.model.message import Message
from kanban_desktop.process import environment
from kanban_desktop.projects import files, go, make, node, python, rust
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.project_parts import ProjectPart
from kanban_desktop.workspace.check_profile import CheckCommand, Profile

NO_TESTS = Message(
    "No tests for Python, Node, Rust, Go or Make were found. Write the command that runs the "
    "project's tests as a check, or have an agent propose one."
)


@dataclass(frozen=True)
class Proposal:
    profile: Profile | None
    parts: tuple[ProjectPart, ...]
    # Each gives a cause and what to do. There is at least one if there is no profile.
    problems: tuple[str, ...]
    # No tests were found at all, as opposed to tests that cannot be run here.
    is_unknown: bool = False


def _numbered(commands: list[CheckCommand]) -> list[CheckCommand]:
    """The folders a-b and a/b give the same id."""
    found: dict[str, CheckCommand] = {}
    for number, command in enumerate(commands, 1):
        name = f"{command.id}-{number}" if command.id in found else command.id
        found[name] = command.model_copy(update={"id": name})
    return list(found.values())


def propose(project: Path) -> Proposal:
    """Runs none of the project's code."""
    tree, variables = ProjectTree(project), environment.for_programs()
    findings = [ecosystem.examine(tree, variables) for ecosystem in (python, node, rust, go)]
    # A Makefile's target mostly wraps one of the others, and would need the same programs.
    taken = [command.cwd for detected in findings for command in detected.tests]
    taken += [part.folder for detected in findings if detected.problems for part in detected.parts]
    of_make = make.examine(tree, variables)
    if own := [
        part for part in of_make.parts if not any(files.is_within(folder, part.folder) for folder in taken)
    ]:
        of_make.parts = own
        of_make.tests = [command for command in of_make.tests if command.cwd in {part.folder for part in own}]
        findings.append(of_make)
    tests = [command for detected in findings for command in detected.tests]
    builds = [command for detected in findings for command in detected.builds]
    commands = _numbered(
        [*builds, *tests, *(command for detected in findings for command in detected.linters)]
    )
    problems = tuple(problem for detected in findings for problem in detected.problems)
    # Only a test run can prove a criterion.
    proving = [command.id for command in commands[len(builds) : len(builds) + len(tests)]]
    is_unknown = not tests and not problems
    return Proposal(
        Profile(commands=commands, default_checks=proving) if tests else None,
        tuple(part for detected in findings for part in detected.parts),
        (NO_TESTS,) if is_unknown else problems,
        is_unknown,
    )
