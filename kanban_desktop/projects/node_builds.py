"""A package's built output, such as dist/, where tests import it and nothing builds it first."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from kanban_desktop.model.message import Message
from kanban_desktop.projects import copying, files, generated_files, node, node_manifest, project_parts
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.node_manifest import NodeWorkspace
from kanban_desktop.projects.setup_job import InstallError, SetupJob

_TEST = re.compile(r"(^|/)(_*tests?_*|spec)[/.]|[.-](test|spec)\.")
_CODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_BUILDS = re.compile(
    r"\b(run|yarn|pnpm|npm-run-all|run-s)\b[^&|;]* (build|compile)\b|\b(turbo|nx) |\btsc\b(?![^&|;]*--noEmit)"
)
_BUILD_SCRIPTS = ("build", "compile", "prepare")


def _entry_files(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield posixpath.normpath(value)
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _entry_files(inner)


def _outputs(job: SetupJob, package: str) -> list[str]:
    """The outermost paths that git does not have, on the way to each of the package's entry points."""
    folder = job.top / package
    named = list(
        _entry_files([node_manifest.read(folder).get(key) for key in ("main", "module", "exports", "bin")])
    )
    named += map(
        posixpath.normpath, re.findall(r'"outDir"\s*:\s*"([^"]+)"', files.text(folder / "tsconfig.json"))
    )
    named += [name for name in ("dist", "build", "lib") if (job.checkout.root / package / name).is_dir()]
    found = set()
    for path in (path for path in named if not path.startswith((".", "/")) and "*" not in path.split("/")[0]):
        steps = (posixpath.join(package, step) for step in reversed(files.ancestors(path)[:-1]))
        found.add(next((step for step in steps if not job.worktree.tracks(step)), ""))
    # A new source file is not tracked yet either, and `main` may leave the extension out.
    return sorted(
        output for output in found if output and "*" not in output and _is_ignored_or_built(job, output)
    )


def _is_ignored_or_built(job: SetupJob, path: str) -> bool:
    is_source = bool(job.worktree.under(path)) or any(
        f"{path}{suffix}" in job.worktree.paths for suffix in ("", *_CODE)
    )
    return not is_source and (job.top / path).parent.resolve().is_relative_to(job.top)


def _own_files(tree: ProjectTree, workspace: NodeWorkspace, package: str) -> list[str]:
    inner = [member for member in workspace.members if member != package and files.is_within(member, package)]
    return [
        path
        for path in tree.under(package)
        if not any(files.is_within(path, folder) for folder in inner) and not tree.is_in_board(path)
    ]


def _runs_from_output(job: SetupJob, package: str, outputs: list[str]) -> bool:
    script = node.expanded(node_manifest.scripts(job.top / package), "test")
    return any(re.search(rf"\b{re.escape(posixpath.basename(output))}\b", script) for output in outputs)


def _is_imported(job: SetupJob, workspace: NodeWorkspace, package: str, outputs: list[str]) -> bool:
    name = str(node_manifest.read(job.top / package).get("name"))
    if any(name in node_manifest.dependencies(job.top / other) for other in workspace.packages):
        return True
    if (job.top / package / "binding.gyp").exists() or _runs_from_output(job, package, outputs):
        return True
    # The person's own tests do without it.
    if node_manifest.is_installed(job.checkout.root / package) and not any(
        (job.checkout.root / output).exists() for output in outputs
    ):
        return False
    names = "|".join(re.escape(posixpath.basename(output).removesuffix(".js")) for output in outputs)
    mention = re.compile(
        rf"""["'`]\.[./]*/({names})(\.js)?["'`/]|__dirname.*["']({names})["'/]"""
        rf"""|(from|import|require)[ (]*["']({re.escape(name)}(/[^"']*)?|\.\.[./]*)["']"""
    )
    return any(mention.search(files.text(job.top / path)) for path in _tests_run(job, workspace))


def _tests_run(job: SetupJob, workspace: NodeWorkspace) -> list[str]:
    """A script such as `vitest run src` leaves out the tests of the built package."""
    scripts = node_manifest.scripts(job.top / workspace.folder)
    checks = [check for check in job.checks if check.cwd == workspace.folder and "test" in check.line]
    words = " ".join(node.expanded(scripts, word) for check in checks for word in check.args).split()
    named = {posixpath.normpath(posixpath.join(workspace.folder, word)) for word in words}
    everywhere, *in_named = (
        [path for path in job.worktree.under(folder) if _TEST.search(path) and path.endswith(_CODE)]
        for folder in (workspace.folder, *(named & job.worktree.folders))
    )
    # Where a linter's arguments may be among the words, they do not tell.
    is_one_command = not {"&&", ";"} & set(words)
    return [path for paths in in_named for path in paths if is_one_command] or everywhere


def _checks_build(job: SetupJob, workspace: NodeWorkspace, package: str) -> bool:
    """Whether the checks build it themselves before they test."""
    for check in (check for check in job.checks if check.cwd in (package, workspace.folder)):
        scripts = node_manifest.scripts(job.top / check.cwd)
        named = [word for word in check.args if word in scripts]
        lines = [node.expanded(scripts, script) for name in named for script in (f"pre{name}", name)]
        if _BUILDS.search(" && ".join([check.line, *lines])):
            return True
        if "test" in check.line:
            break
    return False


def _in_order(job: SetupJob, workspace: NodeWorkspace) -> dict[str, list[str]]:
    """Each package -> those of the workspace that it depends on, which come before it."""
    by_name = {node_manifest.read(job.top / package).get("name"): package for package in workspace.packages}
    found: dict[str, list[str]] = {}

    def visit(package: str, ancestors: tuple[str, ...]) -> None:
        if package not in found and package not in ancestors:
            needed = [
                by_name[name] for name in node_manifest.dependencies(job.top / package) if name in by_name
            ]
            for dependency in needed:
                visit(dependency, (*ancestors, package))
            found[package] = sorted(
                {*needed, *(far for dependency in needed for far in found.get(dependency, ()))}
            )

    for package in workspace.packages:
        visit(package, ())
    return found


def _is_current_in_checkout(job: SetupJob, outputs: list[str], sources: list[str]) -> bool:
    root = job.checkout.root
    built = [root / output for output in outputs if (root / output).is_dir()]
    times = [
        entry.stat(follow_symlinks=False).st_mtime_ns for output in built for entry in copying.walk(output)
    ]
    return max(times, default=-1) >= max((files.modified_ns(root / path) for path in sources), default=0)


def _build(
    job: SetupJob, workspace: NodeWorkspace, package: str, outputs: list[str], *, can_copy: bool
) -> None:
    folder = job.top / package
    copied = [output for output in outputs if (job.checkout.root / output).exists()] if can_copy else []
    generated_files.place(job, [output for output in copied if not (job.top / output).exists()])
    for path in (*(job.top / output for output in outputs), *folder.glob("*.tsbuildinfo")):
        if path.relative_to(job.top).as_posix() not in job.worktree.tracked:
            copying.remove(path)
    if can_copy:
        for output in copied:
            copying.copy(job.checkout.root / output, job.top / output)
        return
    tool = workspace.tool if project_parts.has_program(workspace.tool, job.variables) else "npm"
    script = next((name for name in _BUILD_SCRIPTS if name in node_manifest.scripts(folder)), "")
    if script:
        words = [tool, "run", script]
    elif (folder / "binding.gyp").exists():
        words = ["npm", "rebuild"]
    else:
        return
    if job.is_trusted and not job.effects.run("build", package, words):
        raise InstallError(
            Message("The tests import what `{command}` builds, and that failed.", command=" ".join(words))
        )


def provide(job: SetupJob, workspace: NodeWorkspace) -> None:
    for package, needed in _in_order(job, workspace).items():
        outputs = _outputs(job, package)
        if (
            not outputs
            or _checks_build(job, workspace, package)
            or not _is_imported(job, workspace, package, outputs)
        ):
            continue
        with_tests = _runs_from_output(job, package, outputs)
        ours, theirs = (
            [
                path
                for source in (package, *needed)
                for path in _own_files(tree, workspace, source)
                if not path.endswith(".md")
                and (with_tests or not _TEST.search(posixpath.relpath(path, source or ".")))
            ]
            for tree in (job.worktree, job.checkout)
        )
        inputs = files.content_digest(job.top, ours)
        is_same = inputs == files.content_digest(job.checkout.root, theirs)
        can_copy = is_same and _is_current_in_checkout(job, outputs, theirs)
        step = f"build {package}"
        if not any((job.top / output).exists() for output in outputs) and can_copy:
            job.record.done.pop(step, None)
        work = partial(_build, job, workspace, package, outputs, can_copy=can_copy)
        job.once(
            step, files.digest(inputs, job.is_trusted, job.record.done.get(f"node {workspace.folder}")), work
        )
