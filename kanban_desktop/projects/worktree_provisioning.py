"""A worktree's automatic environment, step by step."""

import posixpath
from pathlib import Path

from kanban_desktop.projects import (
    dependencies,
    dependency_cache,
    files,
    generated_files,
    node_builds,
    node_manifest,
    python,
    python_manifest,
    python_selection,
    rust,
    rust_builds,
    setup_record,
)
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.node_modules import NodeModules
from kanban_desktop.projects.setup_job import SetupJob

# An install script would put hooks into the repository that all worktrees share with the person.
_NO_HOOKS = {"HUSKY": "0", "SKIP_INSTALL_SIMPLE_GIT_HOOKS": "1"}
# Those of ecosystems that only a setup command installs for.
_OTHER_MANIFESTS = (
    *(
        "Cargo.lock",
        "go.mod",
        "go.sum",
        "Pipfile",
        "Pipfile.lock",
        "pdm.lock",
        "environment.yml",
        "pixi.lock",
    ),
    *("Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "mix.lock", "pubspec.lock", "deno.lock"),
    *("pom.xml", "build.gradle", "build.gradle.kts", "packages.lock.json", "Package.resolved", ".gitmodules"),
)


def needs_of(tree: ProjectTree) -> str:
    """A digest of all the dependencies that a tree asks for."""
    nodes = [node_manifest.needs(tree.root, workspace) for workspace in node_manifest.workspaces(tree)]
    pythons = python_manifest.needs([tree.root / folder for folder in python.folders(tree)])
    others = [
        path for path in tree.paths if posixpath.basename(path) in _OTHER_MANIFESTS and path in tree.tracked
    ]
    return files.digest(nodes, pythons, files.content_digest(tree.root, others))


def _prepare_rust(job: SetupJob) -> None:
    roots = [root for root in rust.roots(job.worktree) if job.concerns(root)]
    targets = [posixpath.join(root, "target") for root in roots]
    job.effects.place(path for path in targets if not job.worktree.tracks(path))
    for folder in (root for root in roots if posixpath.join(root, "target") in job.record.placed):
        rust_builds.provide(job, folder)
    if roots:
        job.record.variables |= rust.own_build_folders(job.top / roots[0], job.variables)


def provide_dependencies(job: SetupJob) -> None:
    """Raises InstallError."""
    generated_files.provide(job)
    _prepare_rust(job)
    for environment in python_selection.of_worktree(job):
        dependencies.provide(job, environment)
    workspaces = [
        workspace for workspace in node_manifest.workspaces(job.worktree) if job.concerns(workspace.folder)
    ]
    for workspace in workspaces:
        job.record.variables |= _NO_HOOKS
        if workspace.tool == "pnpm":
            # pnpm would link files from its store, which the person's node_modules is linked to as well.
            methods = ("npm_config_package_import_method", "pnpm_config_package_import_method")
            job.record.variables |= dict.fromkeys(methods, "clone-or-copy")
            job.record.variables["pnpm_config_verify_deps_before_run"] = "false"
        if workspace.tool == "yarn" and node_manifest.is_berry(job.top / workspace.folder):
            job.record.variables["YARN_NM_MODE"] = "classic"
        dependencies.provide(job, NodeModules(job, workspace, [other.folder for other in workspaces]))


def provide_builds(job: SetupJob) -> None:
    """After the setup command, which may be what installs the compiler. Raises InstallError."""
    python_selection.adopt(job)
    workspaces = node_manifest.workspaces(job.worktree)
    for workspace in workspaces:
        if NodeModules(job, workspace, [other.folder for other in workspaces]).is_used:
            node_builds.provide(job, workspace)


def release(store: Path, top: Path) -> None:
    made = setup_record.read(top)
    for copy in made.copies.values():
        dependency_cache.save_spare(store, top, copy)
    for key, path in made.caches.items():
        dependency_cache.save_cache(store, key, top, path)
