"""A cheap digest of what the person has installed for a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kanban_desktop.process import checkouts, environment
from kanban_desktop.projects import files, generated_files, interpreters, node_manifest, node_modules, python
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.interpreters import Interpreter
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, submodule_work
from kanban_desktop.workspace.check_profile import CheckCommand


def _pythons(project: Path, tree: ProjectTree, checks: Sequence[CheckCommand]) -> Iterator[Interpreter]:
    """Those that the checks name by their paths and, unless each names one, all that they might find."""
    folder, variables = BoardFolder(project), environment.for_programs()
    named = [
        interpreters.named_by_path(project, check, variables) if approvals.allows(folder, check) else None
        for check in checks
    ]
    yield from (interpreter for interpreter, _ in filter(None, named))
    if not named or None in named:
        own = project.relative_to(tree.root).as_posix() if project != tree.root else ""
        for place in python.folders(tree) or ([own] if tree.has_any(".py") else []):
            yield from interpreters.candidates(tree.root, place, variables)


def of_checkout(
    project: Path, checks: Sequence[CheckCommand] = (), earlier: ProjectTree | None = None
) -> str:
    """`earlier` is a look at that checkout that the caller has already."""
    top = checkouts.top_of(project) or project
    tree = earlier if earlier and earlier.root == top else ProjectTree(top)
    pythons = {interpreter.state() for interpreter in _pythons(project, tree, checks)}
    nodes = [node_modules.state_of(top, workspace) for workspace in node_manifest.workspaces(tree)]
    built = {path: files.modified_ns(top / path) for path in generated_files.found_in(tree)}
    submodules = (
        [
            bool(files.names_in(top / path))
            for path in sorted(submodule_work.links_in(top))
            if (top / path).is_dir()
        ]
        if (top / ".gitmodules").exists()
        else []
    )
    return files.digest(sorted(pythons), nodes, built, submodules)
