"""A cheap digest of what the person has installed for a project."""

from pathlib import Path

from kanban_desktop.process import environment
from kanban_desktop.projects import files, interpreters, node_manifest, python
from kanban_desktop.projects.files import Tree


def of_checkout(project: Path) -> str:
    tree, variables = Tree(project), environment.for_programs()
    found = [interpreters.choose(project, folder, variables) for folder in python.folders(tree)]
    nodes = [files.names_in(project / one.folder / "node_modules") for one in node_manifest.workspaces(tree)]
    return files.digest([one and one.state() for one in found], nodes)
