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
    """Those on the PATH count unless each check names its own Python by a path."""
    board, variables, uses_the_path = BoardFolder(project), environment.for_programs(), not checks
    for check in checks:
        named = approvals.allows(board, check) and interpreters.named_by_path(project, check, variables)
        if named:
            yield named[0]
        # A tool such as Poetry or invoke goes on to start another Python.
        uses_the_path |= not (named and interpreters.is_python_or_pytest(check.command))
    own = project.relative_to(tree.root).as_posix() if project != tree.root else ""
    for folder in python.folders(tree) or ([own] if tree.has_any(".py") else []):
        yield from interpreters.virtuals_for(tree.root, folder, variables)
        if uses_the_path:
            yield from interpreters.on_path(tree.root / folder, variables)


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
