"""Cargo packages and workspaces."""

import posixpath
import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from kanban_desktop.projects import files, project_parts
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart

_TEST = re.compile(r"#\[[\w:]*test|#\[cfg\(test\)|//[/!] *```")


def _is_member(tree: ProjectTree, folder: str, root: str) -> bool:
    manifest = files.toml_of(tree.root / root / "Cargo.toml")
    excluded = files.strings(files.table(manifest, "workspace").get("exclude"))
    inner = posixpath.relpath(folder, root or ".")
    return (
        files.is_within(folder, root)
        and "workspace" in manifest
        and "workspace" not in files.toml_of(tree.root / folder / "Cargo.toml")
        and not any(fnmatch(inner, pattern) or files.is_within(inner, pattern) for pattern in excluded)
    )


def roots(tree: ProjectTree) -> list[str]:
    found: list[str] = []
    for folder in tree.folders_with("Cargo.toml"):
        if not project_parts.is_aside(folder) and not any(_is_member(tree, folder, root) for root in found):
            found.append(folder)
    return found


def _has_tests(tree: ProjectTree, folder: str) -> bool:
    sources = (path for path in tree.paths if path.endswith(".rs") and files.is_within(path, folder))
    return any(_TEST.search(files.text(tree.root / path)) for path in sources)


def examine(tree: ProjectTree, variables: Mapping[str, str]) -> DetectedParts:
    found = DetectedParts()
    for folder in roots(tree):
        found.parts.append(part := ProjectPart(Ecosystem.RUST, folder, "cargo"))
        # A sample or a tool in a subfolder. The project's own crate may get its first test from a card.
        if folder and not _has_tests(tree, folder):
            continue
        manifest = files.toml_of(tree.root / folder / "Cargo.toml")
        workspace = files.table(manifest, "workspace")
        # Beside a root package, plain `cargo test` leaves the members out.
        has_others = "package" in manifest and workspace.get("members") and "default-members" not in workspace
        if project_parts.has_program("cargo", variables):
            flags = ["--workspace"] if has_others else []
            found.tests.append(part.command("cargo-test", "cargo", "test", *flags))
        else:
            found.problems.append(project_parts.missing_tool(part))
    return found


def own_build_folders(folder: Path, variables: Mapping[str, str]) -> dict[str, str]:
    """Cargo goes by modification times, so in a shared folder it would run another tree's binaries."""
    home = Path(variables.get("CARGO_HOME") or Path(variables.get("HOME") or Path.home(), ".cargo"))
    configured = {
        key
        for place in (home, *(parent / ".cargo" for parent in (folder, *folder.parents)))
        for name in ("config.toml", "config")
        for key in files.table(files.toml_of(place / name), "build")
    }
    found = {}
    if "target-dir" in configured or {"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"} & variables.keys():
        found["CARGO_TARGET_DIR"] = str(folder / "target")
    if "build-dir" in configured or "CARGO_BUILD_BUILD_DIR" in variables:
        found["CARGO_BUILD_BUILD_DIR"] = str(folder / "target")
    return found
