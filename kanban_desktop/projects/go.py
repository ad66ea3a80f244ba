"""Go modules. Their caches are keyed by content, so a worktree needs nothing of its own."""

import posixpath
from collections.abc import Mapping

from kanban_desktop.projects import files, project_parts
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart


def examine(tree: ProjectTree, variables: Mapping[str, str]) -> DetectedParts:
    found, modules = DetectedParts(), tree.folders_with("go.mod")
    # `./...` stops at an inner module, so a test belongs to the nearest one.
    tested = {
        next((folder for folder in files.ancestors(posixpath.dirname(path)) if folder in modules), None)
        for path in tree.paths
        if path.endswith("_test.go")
    }
    for folder in modules:
        if project_parts.is_aside(folder):
            continue
        found.parts.append(part := ProjectPart(Ecosystem.GO, folder, "go"))
        if folder not in tested:
            continue
        if project_parts.has_program("go", variables):
            found.tests.append(part.command("go-test", "go", "test", "./..."))
        else:
            found.problems.append(project_parts.missing_tool(part))
    return found
