"""Running the project's checks on any tree, in a scratch worktree that is made only when it is needed."""

import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from kanban_desktop import held_files
from kanban_desktop.delivery import check_locks, project_commands, result_cache, worktree_setup
from kanban_desktop.delivery.project_commands import CommandOptions, JobContext
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import first_line
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.proof import failure_blame
from kanban_desktop.proof.command_results import CheckRun, CommandResult
from kanban_desktop.proof.results import Selection
from kanban_desktop.workspace import approvals, diffs, worktrees
from kanban_desktop.workspace.check_profile import CheckCommand
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.narrow_switch import NarrowSwitch, StrayEditError
from kanban_desktop.workspace.repository import Repository, lock_file

# A failure may be the machine's, such as a database that was down, so the next night tries it again.
_FAILURE_KEPT_S = 6 * 3600
# An agent's own test run takes no turn, so it can hold a port even while a check runs alone.
_PORT_IS_TAKEN = re.compile(r"EADDRINUSE|AddrInUse|address already in use", re.IGNORECASE)
_PORT_WAITS_S = (1, 3, 8)
# Without a change, or with broken code, tests may never end. They get this many times their usual time.
_SLOWER, _LEAST_LIMIT_S = 10, 60


class CheckRunner:
    """The caller holds the lock that makes `name` its own. Trees are given by their ids."""

    def __init__(
        self,
        repository: Repository | None,
        name: str,
        checks: Sequence[CheckCommand],
        context: JobContext,
        *,
        parent: str = "",
        in_place: str | None = None,
        again: bool = False,
    ) -> None:
        """Builds read their version from the history of `parent`. `in_place` is the project folder's tree.

        With `again`, no experiment is taken from those that were kept.
        """
        self._again = again
        self.repository, self.checks, self.context = repository, checks, context
        self._name, self._parent, self._in_place = name, parent, in_place
        # One look at the person's checkout serves every tree, as one digest of it does.
        self._persons = worktree_setup.persons_files(repository) if repository else None
        self.surroundings = result_cache.surroundings(context.folder, context.settings, checks, self._persons)
        # How many commands have really run.
        self.runs = 0
        self._scratch = ExitStack()
        self._top: Path | None = None
        self._tree = ""
        # Of the scratch worktree. Most experiments only change what its files hold.
        self._listing: ProjectTree | None = None
        self._setup_error: worktree_setup.SetupError | None = None
        # Tree -> the checks that have run in its folder as it is now.
        self._done: dict[str, set[str]] = {}
        self._reporting: set[str] = set()
        self._next_doing = ""
        self._narrow: NarrowSwitch | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.close()

    def announce(self, doing: str) -> None:
        """What the next run is for. Nobody is told if kept results leave nothing to run."""
        self._next_doing = doing

    @contextmanager
    def changing_only(self, paths: Collection[str]) -> Iterator[None]:
        """For runs on trees that differ in these files. After StrayEditError, none of their results holds."""
        self._narrow = narrow = NarrowSwitch(paths)
        try:
            yield
            narrow.confirm()
        except StrayEditError:
            # Or a run on the tree that is checked out now would find that edit still there.
            self._scratch.close()
            self._top = None
            raise
        finally:
            self._narrow = None

    def _commit(self, repository: Repository, tree: str) -> str:
        if self._parent and repository.tree_of(self._parent) == tree:
            return self._parent
        return repository.commit(tree, [self._parent], "For the checks")

    def _switch(self, repository: Repository, top: Path, tree: str) -> None:
        commit = self._commit(repository, tree)
        changed = diffs.entries_changed(repository, Span(self._tree, tree))
        if not (self._narrow and self._narrow.to(top, commit, changed)):
            git(top, "checkout", "--force", "--detach", "--quiet", commit)
        if not all(old and new for old, new in changed.values()):
            self._listing = None
        # Python would take bytecode for current if its source has the same size and second.
        for name in {path.rpartition("/")[0] for path in changed if path.endswith(".py")}:
            if (cache := top / name / "__pycache__").exists() and cache.parent.resolve().is_relative_to(top):
                held_files.discard_folder(cache)

    def folder_with(self, tree: str, *, clean: bool = True) -> Path:
        """Without `clean`, what was built for another tree may be there. Raises SetupError."""
        if tree == self._in_place or not (repository := self.repository):
            return self.context.folder.project
        if not self._top or tree != self._tree:
            self._done.pop(tree, None)
            # A setup command may build the code that the tests then use.
            if not self._top or clean or approvals.setup_of(self.context.settings):
                self._scratch.close()
                self._top = self._listing = None
                made = worktrees.scratch(repository, self._name, self._commit(repository, tree))
                self._top = self._scratch.enter_context(made)
                self._scratch.callback(worktree_setup.release, repository, self._top)
            else:
                self._switch(repository, self._top, tree)
            self._tree, self._setup_error = tree, None
            self._listing = self._listing or ProjectTree(self._top.resolve(), only_tracked=True)
            try:
                worktree_setup.ensure(
                    repository, self._top, self.context, persons=self._persons, own=self._listing
                )
            except worktree_setup.SetupError as error:
                self._setup_error = error
        if self._setup_error:
            raise self._setup_error
        return self._top / repository.prefix

    def _observe(
        self, check: CheckCommand, folder: Path, options: CommandOptions, *, alone: bool
    ) -> CheckRun:
        self.runs += 1
        with check_locks.turn(self.context, alone=alone) as had_company:
            run = project_commands.observe(check, folder, self.context, options)
            run.had_company = had_company()
        return self._noted(run)

    def _noted(self, run: CheckRun) -> CheckRun:
        if run.report:
            self._reporting.add(run.command_result.id)
        return run

    def run(
        self,
        tree: str,
        check: CheckCommand,
        only: Selection | None = None,
        *,
        alone: bool = False,
        clean: bool = False,
        limit_s: float | None = None,
        quiet: bool = False,
    ) -> CheckRun:
        """Once, whatever has been kept."""
        if self._next_doing:
            self.context.doing(self._next_doing)
            self._next_doing = ""
        try:
            folder = self.folder_with(tree, clean=clean)
        except worktree_setup.SetupError as error:
            result = CommandResult(
                id=check.id, command=check.text, started=False, problem=first_line(str(error))
            )
            if setup := error.command_result:
                result.output, result.sandbox, result.refusals = setup.output, setup.sandbox, setup.refusals
            return CheckRun(command_result=result)
        self.context.transcript.works_in(folder)
        done = self._done.setdefault(tree, set())
        # An earlier check that runs no tests may be the build that this one needs.
        for earlier in self.checks[: self.checks.index(check)]:
            if earlier.id not in done and earlier.id not in self._reporting:
                self._observe(earlier, folder, CommandOptions(quiet=quiet), alone=alone)
                done.add(earlier.id)
        done.add(check.id)
        options = CommandOptions(only, limit_s, quiet)
        run = self._observe(check, folder, options, alone=alone)
        for pause_s in _PORT_WAITS_S if alone else ():
            if run.command_result.passed or not _PORT_IS_TAKEN.search(run.command_result.output):
                break
            time.sleep(pause_s)
            run = self._observe(check, folder, options, alone=alone)
        return run

    def key(self, tree: str, check: CheckCommand, *more: object, in_place: bool = False) -> str:
        so_far = self.checks[: self.checks.index(check) + 1]
        return result_cache.digest(
            result_cache.code_in(self.repository, tree) if self.repository else "",
            [one.model_dump() for one in so_far],
            self.surroundings,
            in_place or tree == self._in_place,
            *more,
        )

    def saved(self, tree: str, check: CheckCommand, *more: object) -> CheckRun | None:
        if not self.repository:
            return None
        folder = self.context.folder
        # The project's folder may have held that tree earlier, and is the better likeness of itself.
        for key in (
            self.key(tree, check, *more, in_place=one) for one in (self._in_place is not None, False)
        ):
            run = result_cache.load(folder, key, CheckRun)
            if run and (run.command_result.passed or result_cache.age_s(folder, key) < _FAILURE_KEPT_S):
                return self._noted(run)
        return None

    def save(self, tree: str, check: CheckCommand, run: CheckRun, *more: object) -> CheckRun:
        """What could not start, or hung, says nothing of the tree."""
        if self.repository:
            is_result = run.command_result.started and not run.command_result.hung
            result_cache.save(self.context.folder, self.key(tree, check, *more), run if is_result else None)
        return run

    def retried(
        self, tree: str, check: CheckCommand, run: CheckRun, only: Selection | None = None
    ) -> CheckRun:
        """With its failed tests tried again, alone. `only` is what `run` was of."""
        if (
            run.command_result.passed
            or not run.command_result.started
            or (run.command_result.hung and not run.had_company)
        ):
            return run
        self.context.note(Message("What failed is tried again, alone."))
        if run.failed and run.report and run.report.is_complete:
            failed = Selection(tests=tuple(run.failed.values()))
            return failure_blame.after_narrow_retry(run, self.run(tree, check, failed, alone=True))
        return failure_blame.after_retry(run, self.run(tree, check, only, alone=True))

    def experiment(
        self,
        tree: str,
        check: CheckCommand,
        only: Selection | None,
        *,
        like: CheckRun,
        alone: bool = False,
        known_failures: Collection[str] | None = None,
    ) -> CheckRun:
        """On a tree of our making, once for that tree. `like` is a run that says how long it may take.

        With `known_failures`, any other failure is tried again.
        """
        narrowed = ("only", sorted(only.files), sorted(one.id for one in only.tests)) if only else ("all",)
        if not self._again and (saved := self.saved(tree, check, narrowed)):
            return saved
        limit_s = max(_LEAST_LIMIT_S, _SLOWER * like.command_result.duration_ms / 1000)
        run = self.run(tree, check, only, alone=alone, limit_s=limit_s)
        if known_failures is not None:
            unexpected = [one for name, one in run.failed.items() if name not in known_failures]
            # A file that cannot be loaded is not flaky.
            if not run.failed or any(not one.is_load_error for one in unexpected):
                run = self.retried(tree, check, run, only)
        return self.save(tree, check, run, narrowed)

    def baseline(self, tree: str, check: CheckCommand, *, again: bool = False) -> CheckRun:
        """What the check does on a base. Cards that share the base wait for one run."""
        with check_locks.waiting_for(lock_file(self.context.folder.root, "baseline"), self.context):
            run = None if again else self.saved(tree, check)
            if run and (run.command_result.passed or run.was_retried):
                return run
            run = run or self.run(tree, check, alone=True, clean=True)
            return self.save(tree, check, self.retried(tree, check, run))
