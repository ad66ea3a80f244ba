"""A Makefile with a target for its tests."""

import re
from collections.abc import Mapping

from kanban_desktop.projects import files, project_parts
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart

# In the order in which make looks for them.
_NAMES = ("GNUmakefile", "makefile", "Makefile")
_RULE = re.compile(r"^([^\s:=#][^:=#\n]*)::?(?![:=])", re.MULTILINE)


def examine(tree: ProjectTree, variables: Mapping[str, str]) -> DetectedParts:
    found = DetectedParts()
    for folder in tree.folders_with(*_NAMES):
        if project_parts.is_aside(folder) or any(
            files.is_within(folder, part.folder) for part in found.parts
        ):
            continue
        source = next(filter(None, (files.text(tree.root / folder / name) for name in _NAMES)), "")
        targets = {target for rule in _RULE.findall(source) for target in rule.split()}
        if not (target := next((name for name in ("test", "tests", "check") if name in targets), "")):
            continue
        found.parts.append(part := ProjectPart(Ecosystem.MAKE, folder, "make"))
        if project_parts.has_program("make", variables):
            found.tests.append(part.command(f"make-{target}", "make", target))
        else:
            found.problems.append(project_parts.missing_tool(part))
    return found
