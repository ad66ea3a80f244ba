"""Node packages and workspaces, under npm, pnpm or yarn."""

import re
from collections.abc import Mapping
from pathlib import Path

from kanban_desktop.model.message import Message
from kanban_desktop.projects import files, node_manifest, project_parts
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.node_manifest import NodeWorkspace
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart
from kanban_desktop.workspace.check_profile import CheckCommand

_TEST_SCRIPTS = ("test", "test:ci", "test:run", "test:once", "test:unit", "tests", "unit")
_LINT_SCRIPTS = (("lint",), ("typecheck", "type-check", "check-types"))
_LINTERS = ("eslint", "biome", "oxlint", "standard", "xo", "tsc", "vue-tsc")
# `npm init` writes one that only echoes an error.
_PLACEHOLDER = re.compile(r"\s*(echo [^&;|]*(&& exit \d)?|true|exit \d)?\s*")
_WATCH_FLAG = re.compile(r"\s--watch(All)?(=true)?(?=\s|$)")
_WATCHES = re.compile(
    rf"{_WATCH_FLAG.pattern}|\b(nodemon|cypress open|vitest (watch|dev))\b"
    r"|\b(vitest|mocha|ava|tsc)\b[^&|;]* -w\b"
)
_CALLED_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: run)?(?: -s| --silent)? ([\w:.-]+)")
_REWRITES = re.compile(r"--(fix|write|apply)\b")
_RUNS_FROM_PACKAGES = re.compile(r"(^|[\s&;|])(vitest|jest|mocha|ava|tap|tape|uvu)(\s|$)")


def expanded(scripts: Mapping[str, str], name: str) -> str:
    """A script together with those that it calls."""
    others = {other: line for other, line in scripts.items() if other != name}
    called = [script for script in _CALLED_SCRIPT.findall(scripts.get(name, "")) if script in others]
    return " && ".join([scripts.get(name, ""), *(expanded(others, script) for script in called)])


def _script(part: ProjectPart, name: str, *arguments: str) -> CheckCommand:
    words = ["test"] if name == "test" and part.tool != "bun" else ["run", name]
    separator = ["--"] if arguments and part.tool == "npm" else []
    return part.command(f"{part.tool}-{name}", part.tool, *words, *separator, *arguments)


def _test_scripts(folder: Path) -> list[str]:
    scripts = node_manifest.scripts(folder)
    return [name for name in _TEST_SCRIPTS if not _PLACEHOLDER.fullmatch(scripts.get(name, ""))]


def _test(part: ProjectPart, folder: Path) -> CheckCommand | None:
    """None if every test script waits for changes."""
    scripts, names = node_manifest.scripts(folder), _test_scripts(folder)
    for name in names:
        if not _WATCHES.search(expanded(scripts, name)):
            # Vitest watches unless it is told not to, or sees CI.
            is_bare = re.search(r"(^|&& )vitest(?!.*(\brun\b|--watch|--no-watch))[^&|;]*$", scripts[name])
            return _script(part, name, "--run") if is_bare else _script(part, name)
    for name in names:
        *before, last = scripts[name].split("&&")
        if any(map(_WATCHES.search, before)):
            continue
        if re.search(r"\b(jest|react-scripts test)\b", last):
            return _script(part, name, "--watch=false", "--watchAll=false")
        if re.search(r"\bvitest\b", last):
            return _script(part, name, "--run")
        if not before and re.match(r"\s*(node|mocha|ava) ", last):
            words = CheckCommand.typed(name, re.sub(r"\s(--watch|-w)(?=\s|$)", "", last)).words
            return part.command(name, *words)
    return None


def _linters(part: ProjectPart, folder: Path, ci: str) -> list[CheckCommand]:
    """One that the project's CI does not run may well fail on the project's own code."""
    scripts, found = node_manifest.scripts(folder), []
    tested = " ".join(expanded(scripts, name) for name in ("pretest", "test", "posttest"))
    for names in _LINT_SCRIPTS:
        name = next((name for name in names if scripts.get(name, "").strip()), "")
        if not name or scripts[name] in tested:
            continue
        line = expanded(scripts, name)
        program = scripts[name].split()[0]
        is_kept_up = name in _CALLED_SCRIPT.findall(ci) if ci else program in _LINTERS
        has_tools = node_manifest.is_installed(folder, f".bin/{program}")
        if is_kept_up and has_tools and not _REWRITES.search(line) and not _WATCHES.search(line):
            found.append(_script(part, name))
    return found


def _usable_tool(tree: ProjectTree, workspace: NodeWorkspace, variables: Mapping[str, str]) -> str:
    """npm can run the scripts of what another tool has installed, unless they call that tool."""
    if project_parts.has_program(workspace.tool, variables):
        return workspace.tool
    folder = tree.root / workspace.folder
    is_ready = (folder / "node_modules").is_dir() and not (folder / ".pnp.cjs").exists()
    calls_it = any(
        workspace.tool in expanded(node_manifest.scripts(tree.root / package), name)
        for package in workspace.packages
        for name in ("pretest", *_test_scripts(tree.root / package)[:1])
    )
    return "npm" if is_ready and not calls_it and project_parts.has_program("npm", variables) else ""


def _examine_package(tree: ProjectTree, part: ProjectPart, found: DetectedParts) -> None:
    folder = tree.root / part.folder
    runner = _RUNS_FROM_PACKAGES.search(node_manifest.scripts(folder)[_test_scripts(folder)[0]])
    if command := _test(part, folder):
        found.tests.append(command)
        found.linters += _linters(part, folder, project_parts.ci_text(tree))
    else:
        found.problems.append(
            Message(
                "The test script{where} waits for changes and never ends. Add a script named "
                "test:run to package.json that runs the tests once.",
                where=part.where,
            )
        )
    if runner and not node_manifest.dependencies(folder) and not node_manifest.is_installed(folder):
        found.problems.append(
            Message(
                "The test script{where} runs {runner}, which package.json does not list. Add it to "
                "devDependencies.",
                where=part.where,
                runner=runner[2],
            )
        )


def examine(tree: ProjectTree, variables: Mapping[str, str]) -> DetectedParts:
    found = DetectedParts()
    for workspace in node_manifest.workspaces(tree):
        folder = tree.root / workspace.folder
        # Such as one that only says which kind of modules a folder has.
        is_marker = workspace.folder and not (
            node_manifest.scripts(folder) or node_manifest.dependencies(folder) or workspace.members
        )
        if project_parts.is_aside(workspace.folder) or (is_marker and files.json_of(folder / "package.json")):
            continue
        found.parts.append(part := ProjectPart(Ecosystem.NODE, workspace.folder, workspace.tool))
        manifest = folder / "package.json"
        if not files.json_of(manifest) and "".join(files.text(manifest).split()) != "{}":
            found.problems.append(
                Message("The package.json{where} is not valid JSON. Correct it.", where=part.where)
            )
        tested = [
            package
            for package in workspace.packages
            if _test_scripts(tree.root / package) and not project_parts.is_aside(package)
        ]
        if not tested:
            continue
        if not (tool := _usable_tool(tree, workspace, variables)):
            found.problems.append(project_parts.missing_tool(part))
            continue
        # A workspace's own test script stands for those of its members.
        for package in [workspace.folder] if workspace.folder in tested else tested:
            _examine_package(tree, ProjectPart(Ecosystem.NODE, package, tool), found)
    return found
