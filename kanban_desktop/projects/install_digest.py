"""A cheap digest of what the person has installed for a project."""

from pathlib import Path

from kanban_desktop.process import checkouts, environment
from kanban_desktop.projects import files, generated_files, interpreters, node_manifest, node_modules, python
from kanban_desktop.projects.files import ProjectTree


def of_checkout(project: Path) -> str:
    top = checkouts.top_of(project) or project
    tree, variables = ProjectTree(top), environment.for_programs()
    own = project.relative_to(top).as_posix() if project != top else ""
    folders = python.folders(tree) or ([own] if any(path.endswith(".py") for path in tree.paths) else [])
    pythons = {
        interpreter.state()
        for folder in folders
        for interpreter in interpreters.candidates(top, folder, variables)
    }
    nodes = [node_modules.state_of(top, workspace) for workspace in node_manifest.workspaces(tree)]
    built = {path: files.modified_ns(top / path) for path in generated_files.found_in(tree)}
    submodules = (
        [bool(files.names_in(top / path)) for path in tree.paths if (top / path).is_dir()]
        if (top / ".gitmodules").exists()
        else []
    )
    return files.digest(sorted(pythons), nodes, built, submodules)
