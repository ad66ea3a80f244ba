"""Taking a project from nothing to ready: a board, an agent, checks, and a rehearsal of them.

`survey` only reads, and gives a plan. A front end shows that, and calls `try_out` once it is approved.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.agents.finding import Agent, find_agents
from kanban_desktop.delivery import branching, merge_driver, rehearsal
from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.loop import agent_proposal, demo
from kanban_desktop.loop.starting import is_choice
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model import agent_names
from kanban_desktop.model.errors import BoardError, NoBoardError, UnreadableError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, some
from kanban_desktop.ops.board import Board
from kanban_desktop.projects import proposal
from kanban_desktop.settings import declared, editing, files
from kanban_desktop.settings.files import BOARD, Key, Settings, key_of
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, hooks, profile
from kanban_desktop.workspace.git import GitError
from kanban_desktop.workspace.profile import HOOK_CHECK, Command, Profile
from kanban_desktop.workspace.repository import Repository


class SetupProblemKind(StrEnum):
    """What keeps a project from being ready. `kanban setup --json` prints these."""

    NO_REPOSITORY = "no_repository"
    UNUSABLE_REPOSITORY = "unusable_repository"
    NO_COMMIT = "no_commit"
    NO_BRANCH = "no_branch"
    NO_AGENT = "no_agent"
    UNREADABLE_CHECKS = "unreadable_checks"
    NO_CHECKS = "no_checks"
    NOT_APPROVED = "not_approved"
    REHEARSAL_FAILED = "rehearsal_failed"


class SetupProblem(NamedTuple):
    kind: SetupProblemKind
    cause: str
    advice: str


class ChecksSource(StrEnum):
    """Where the checks come from."""

    KEPT = "kept"
    DETECTED = "detected"
    AGENT = "agent"
    TYPED = "typed"


@dataclass(frozen=True)
class SetupPlan:
    folder: BoardFolder
    saved_settings: Settings
    saved_profile: Profile | None
    agents: Mapping[str, Agent]
    # The branch that cards start from and land on.
    base: str
    git_problem: SetupProblem | None
    agent: str
    # The kinds of project that were recognised, in words.
    parts: tuple[str, ...]
    detected: Profile | None
    profile: Profile | None
    source: ChecksSource
    checks_problem: SetupProblem | None
    # Whether a person has approved all of its commands before.
    is_approved: bool = False
    # No tests were found, as opposed to tests that lack a program, which an agent could not supply.
    is_unknown: bool = False
    warnings: tuple[str, ...] = ()
    # An agent's, with the reason that it gave.
    proposed_setup: tuple[str, ...] = ()
    reason: str = ""
    # The project's pre-commit hook, in words, if the saved checks do not run it.
    hook: str = ""
    # Git does not merge this clone's cards by field yet.
    lacks_merge_driver: bool = False

    @property
    def agent_problem(self) -> SetupProblem | None:
        return _agent_problem(self.agent, self.agents)

    @property
    def problems(self) -> list[SetupProblem]:
        return [one for one in (self.git_problem, self.agent_problem, self.checks_problem) if one]

    @property
    def setup_change(self) -> dict[Key, Any]:
        return {key_of(declared.SETUP): list(self.proposed_setup)} if self.proposed_setup else {}

    @property
    def settings(self) -> Settings:
        """As they will be."""
        return self.saved_settings.with_values(BOARD, self.setup_change)

    @property
    def setup(self) -> Command | None:
        return approvals.setup_of(self.settings)

    @property
    def checks(self) -> list[Command]:
        return self.profile.to_run() if self.profile else []

    @property
    def checks_the_hook(self) -> bool:
        return any(one.runs_the_hook for one in self.checks)

    @property
    def can_be_tried(self) -> bool:
        return not (self.git_problem or self.checks_problem)

    @property
    def reader(self) -> Agent | None:
        """The agent that could read the project and propose its checks."""
        if self.git_problem or self.agent_problem:
            return None
        if self.checks_problem and self.checks_problem.kind == SetupProblemKind.UNREADABLE_CHECKS:
            return None
        if self.agent == agent_names.ORCHESTRATOR:
            return self.agents[_clis(self.agents)[0]]
        return self.agents.get(self.agent)


def visible(command: str) -> str:
    """A line break or a direction mark could hide a part of the command from whoever approves it."""
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in command)


def _is_project_of_its_own(repository: Repository) -> bool:
    """Of a folder below the top. One such as tests/, or a workspace's member, only looks like a project."""
    if not proposal.propose(repository.project).profile:
        return False
    whole = proposal.propose(repository.top)
    return not whole.profile or any(f"{part.folder}/" == repository.prefix for part in whole.parts)


def folder_for(here: Path) -> BoardFolder:
    """The board that belongs to this folder's repository, or else the place for a new one."""
    with suppress(GitError):
        return _folder_in_repository(here)
    # The survey says why git cannot be used.
    with suppress(NoBoardError):
        return BoardFolder.find(here)
    return BoardFolder.at(here)


def _folder_in_repository(here: Path) -> BoardFolder:
    repository = Repository.of(here)
    with suppress(NoBoardError):
        found = BoardFolder.find(here)
        around = Repository.of(found.project)
        if not repository or (around and around.common == repository.common):
            return found
    if repository and repository.prefix and not _is_project_of_its_own(repository):
        return BoardFolder.at(repository.top)
    return BoardFolder.at(here)


def _base(folder: BoardFolder, settings: Settings) -> tuple[str, SetupProblem | None]:
    try:
        repository = Repository.of(project := folder.project)
    except GitError as error:
        return "", SetupProblem(
            SetupProblemKind.UNUSABLE_REPOSITORY,
            Message("Git cannot use the project's repository."),
            str(error),
        )
    base = branching.branch_of_person(folder, repository) if repository else ""
    if settings.get(declared.ISOLATION) != "worktree":
        return base, None
    if not repository:
        return "", SetupProblem(
            SetupProblemKind.NO_REPOSITORY,
            Message(
                "{project} is not in a git repository, so a card cannot have a branch of its own.",
                project=project,
            ),
            Message("Run `git init` there, and commit the project's files."),
        )
    if not repository.has_project():
        return base, SetupProblem(
            SetupProblemKind.NO_COMMIT,
            Message("Nothing of the project is committed, so a card's worktree would be empty."),
            Message("Commit the project's files."),
        )
    if not base:
        return "", SetupProblem(SetupProblemKind.NO_BRANCH, *branching.why_no_branch(folder, repository))
    return base, None


def _clis(agents: Mapping[str, Agent]) -> list[str]:
    return [name for name in agent_names.CLIS if agents[name].command]


def usable_agents(agents: Mapping[str, Agent]) -> list[str]:
    custom = [name for name, one in agents.items() if one.command and name not in agent_names.BUILT_IN]
    # The demo's script fails on any card but the demo's.
    return [*_clis(agents), *(name for name in custom if name != demo.AGENT)]


def _agent(asked: str, settings: Settings, agents: Mapping[str, Agent]) -> str:
    if asked and not is_choice(asked, agents):
        names = ", ".join([*agents, agent_names.ORCHESTRATOR, agent_names.CHAT])
        raise UsageError(
            Message("There is no agent {asked}. The agents are {names}.", asked=quoted(asked), names=names)
        )
    if (named := asked or settings.get(declared.AGENT)) != agent_names.ASK:
        return named
    # A custom agent may be meant for one board only, so it is taken only where there is no other.
    usable = usable_agents(agents)
    return usable[0] if _clis(agents) or len(usable) == 1 else ""


def _agent_problem(name: str, agents: Mapping[str, Agent]) -> SetupProblem | None:
    if name in agents and agents[name].command:
        return None
    if name == agent_names.CHAT or (name == agent_names.ORCHESTRATOR and _clis(agents)):
        return None
    if usable := usable_agents(agents):
        advice = Message("Choose one of these: {usable}.", usable=", ".join(usable))
    else:
        advice = Message("Install Copilot, Codex, Claude Code or Cursor and sign in to it, or choose chat.")
    if name in agents:
        cause = agents[name].problem
    elif name and name != agent_names.ORCHESTRATOR:
        cause = Message(
            "The settings name the agent {name}, which this computer does not have.", name=quoted(name)
        )
    else:
        cause = Message("No agent is chosen.") if usable and not name else Message("No agent CLI was found.")
    return SetupProblem(SetupProblemKind.NO_AGENT, cause, advice)


def _proves(checks: Profile | None) -> bool:
    return bool(checks and any(one.proves for one in checks.to_run()))


def _joined(saved: Profile | None, proposed: Profile) -> Profile:
    """The saved profile with these checks added, or put in place of those with their ids."""
    if not saved:
        return proposed
    commands = {one.id: one for one in (*saved.to_run(), *proposed.to_run())}
    defaults = list(dict.fromkeys([*saved.default_checks, *proposed.default_checks]))
    return saved.model_copy(update={"commands": list(commands.values()), "default_checks": defaults})


def _replaced(saved: Profile | None, proposed: Profile) -> Profile:
    """Of the saved checks, only those stay that a criterion names."""
    if saved:
        named = {name for criterion in saved.criteria for name in criterion.checks}
        kept = [one for one in saved.to_run() if one.id in named]
        saved = saved.model_copy(update={"commands": kept, "default_checks": []})
    return _joined(saved, proposed)


def _no_checks(cause: str) -> SetupProblem:
    return SetupProblem(
        SetupProblemKind.NO_CHECKS, cause, Message("Add tests, or give the command that runs them.")
    )


def _hook(folder: BoardFolder, saved: Profile | None) -> str:
    repository = Repository.of(folder.project)
    if not repository or (saved and any(one.runs_the_hook for one in saved.to_run())):
        return ""
    return " ".join(hooks.pre_commit_in(repository, repository.top)).removeprefix(f"{repository.top}{os.sep}")


def survey(folder: BoardFolder, agent: str = "") -> SetupPlan:
    """Changes nothing, and runs nothing of the project's."""
    settings = files.load(folder.settings)
    settings.refuse_if_unreadable()
    agents = find_agents(settings)
    base, git_problem = _base(folder, settings)
    found = proposal.propose(folder.project)
    plan = SetupPlan(
        folder=folder,
        saved_settings=settings,
        saved_profile=None,
        agents=agents,
        base=base,
        git_problem=git_problem,
        agent=_agent(agent, settings, agents),
        parts=tuple(part.text for part in found.parts),
        detected=found.profile,
        profile=None,
        source=ChecksSource.KEPT,
        checks_problem=None,
        warnings=settings.problems,
    )
    try:
        plan = replace(plan, saved_profile=profile.read(folder))
    except UnreadableError as error:
        advice = Message("Mend the file, or delete it to have checks proposed.")
        return replace(
            plan, checks_problem=SetupProblem(SetupProblemKind.UNREADABLE_CHECKS, str(error), advice)
        )
    if not git_problem:
        plan = replace(
            plan, hook=_hook(folder, plan.saved_profile), lacks_merge_driver=merge_driver.is_wanted(folder)
        )
    if _proves(plan.saved_profile):
        is_approved = not approvals.wanted(folder, plan.saved_profile, settings)
        return replace(plan, profile=plan.saved_profile, is_approved=is_approved)
    if found.profile:
        checks = _joined(plan.saved_profile, found.profile)
        return replace(
            plan, profile=checks, source=ChecksSource.DETECTED, warnings=(*plan.warnings, *found.problems)
        )
    if found.problems == (proposal.NO_TESTS,):
        problem = _no_checks(Message("No tests for Python, Node, Rust, Go or Make were found."))
        return replace(plan, checks_problem=problem, is_unknown=True)
    problem = SetupProblem(
        SetupProblemKind.NO_CHECKS,
        Message("The project's tests cannot be run here."),
        "\n".join(found.problems),
    )
    return replace(plan, checks_problem=problem)


def with_lines(plan: SetupPlan, lines: Mapping[str, str]) -> SetupPlan:
    """With these checks, by their ids, as a person has typed them."""
    commands, defaults = {one.id: one for one in plan.checks}, []
    for name, line in lines.items():
        typed = Command.typed(name, line)
        if name in commands:
            typed = commands[name].model_copy(update=typed.model_dump(include={"command", "args", "env"}))
        else:
            defaults.append(name)
        commands[name] = typed
    if not any(one.proves for one in commands.values()):
        raise UsageError(Message("That command cannot fail, so it would prove nothing."))
    checks = _joined(
        plan.profile or plan.saved_profile, Profile(commands=list(commands.values()), default_checks=defaults)
    )
    return replace(plan, profile=checks, source=ChecksSource.TYPED, checks_problem=None, is_approved=False)


def with_hook(plan: SetupPlan) -> SetupPlan:
    """With the pre-commit hook as its last check."""
    if not (plan.hook and plan.profile) or plan.checks_the_hook:
        return plan
    return replace(plan, profile=_joined(plan.profile, Profile(commands=[HOOK_CHECK])), is_approved=False)


def install_merge_driver(plan: SetupPlan) -> SetupPlan:
    if plan.lacks_merge_driver:
        merge_driver.install(plan.folder)
    return replace(plan, lacks_merge_driver=False)


def as_saved(plan: SetupPlan) -> SetupPlan:
    """After `try_out`, so that the plan can be tried again."""
    saved, settings = profile.read(plan.folder), files.load(plan.folder.settings)
    if saved != plan.profile:
        return plan
    is_approved = not approvals.wanted(plan.folder, saved, settings)
    plan = replace(plan, hook="") if plan.checks_the_hook else plan
    return replace(plan, saved_profile=saved, saved_settings=settings, is_approved=is_approved)


def is_new(folder: BoardFolder) -> bool:
    """Whether it is a git project whose board has no checks yet."""
    try:
        return not folder.profile.exists() and Repository.of(folder.project) is not None
    except GitError:
        # The guide says what is wrong with it.
        return True


def needs_approval(folder: BoardFolder) -> bool:
    with suppress(UnreadableError):
        return bool(approvals.wanted(folder, profile.read(folder), files.load(folder.settings)).commands)
    return False


def lacks_setup(folder: BoardFolder) -> bool:
    """A quick guess, which runs nothing: the board has no checks, or came with a clone."""
    return is_new(folder) or needs_approval(folder)


def save_agent(plan: SetupPlan) -> None:
    """For this board only, and only if the settings do not give that agent already."""
    if not plan.agent_problem and plan.agent != files.load(plan.folder.settings).get(declared.AGENT):
        editing.put(plan.folder.settings, key_of(declared.AGENT), plan.agent)


async def read_by_agent(plan: SetupPlan, stop: asyncio.Event, earlier: Rehearsal | None = None) -> SetupPlan:
    """The plan with what its agent proposes. Raises StoppedError."""
    reader = plan.reader
    assert reader, "front ends offer this only where there is an agent"
    tried = ""
    if earlier:
        lines = [f"{one.id}: {one.text}" for one in filter(None, (plan.setup, *plan.checks))]
        tried = "\n".join([*lines, "", earlier.account(), *(one.account() for one in earlier.checks)])
    plan = replace(
        plan, profile=None, source=ChecksSource.AGENT, is_approved=False, proposed_setup=(), reason=""
    )
    try:
        answer = await agent_proposal.ask(reader, plan.folder, plan.saved_settings, stop, tried)
    except BoardError as error:
        return replace(plan, checks_problem=_no_checks(str(error)))
    if not answer.profile:
        problem = _no_checks(Message("{reader} found no tests in the project.", reader=reader.label))
        return replace(plan, checks_problem=problem, reason=answer.reason)
    return replace(
        plan,
        profile=_replaced(plan.saved_profile, answer.profile),
        checks_problem=None,
        # A setup command that the board has already is somebody's decision.
        proposed_setup=() if key_of(declared.SETUP) in plan.settings.board else tuple(answer.setup_words()),
        reason=answer.reason,
    )


def _save_checks(plan: SetupPlan) -> None:
    """What is approved is what the plan showed, whatever the files say by now."""
    if profile.read(plan.folder) != plan.saved_profile:
        raise BoardError(Message("Someone has changed the checks meanwhile. Set the project up again."))
    if plan.profile and plan.profile != plan.saved_profile:
        profile.write(plan.folder, plan.profile)
    editing.change(plan.folder.settings, plan.setup_change)
    if not plan.is_approved:
        wanted = approvals.wanted(plan.folder, plan.profile, plan.settings)
        approvals.grant(plan.folder, wanted._replace(profile=plan.profile))


def _take_back(plan: SetupPlan) -> None:
    if plan.saved_profile:
        profile.write(plan.folder, plan.saved_profile)
    else:
        plan.folder.profile.unlink(missing_ok=True)
    editing.change(plan.folder.settings, dict.fromkeys(plan.setup_change))


def problem_in(plan: SetupPlan, result: Rehearsal) -> SetupProblem | None:
    if not result.ready:
        # Checks that an earlier release or another computer saved may name a program that is not here.
        tried = {one.text for one in plan.checks}
        others = (
            [one.text for one in plan.detected.to_run() if one.text not in tried] if plan.detected else []
        )
        hint = Message(" The project's files suggest: {others}.", others=some(others)) if others else ""
        return SetupProblem(SetupProblemKind.REHEARSAL_FAILED, result.cause, result.advice + hint)
    # With no test's result to show, a wrong guess cannot be told from a suite that is broken.
    if plan.source == ChecksSource.AGENT and any(
        not one.passed and not (one.tests and one.tests.passed) for one in result.checks
    ):
        return SetupProblem(
            SetupProblemKind.REHEARSAL_FAILED,
            Message("A check that the agent proposed fails on the project as it is, so none was saved."),
            Message("Mend the tests, or give the command that runs them."),
        )
    return None


async def rehearse(
    board: Board, choice: str, stop: asyncio.Event, doing: Callable[[str], object], *, again: bool = False
) -> Rehearsal:
    """`doing` is called on the event loop's thread. Raises StoppedError, once nothing is left running."""
    loop, halt = asyncio.get_running_loop(), threading.Event()

    def work() -> Rehearsal:
        return rehearsal.rehearse(
            board,
            files.load(board.folder.settings),
            halt,
            lambda words: loop.call_soon_threadsafe(doing, words),
            again=again,
            in_place=choice == agent_names.CHAT,
        )

    working, stopped = asyncio.create_task(on_own_thread(work)), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([working, stopped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        halt.set()
        stopped.cancel()
        await asyncio.gather(working, stopped, return_exceptions=True)
    return working.result()


async def try_out(
    board: Board, plan: SetupPlan, stop: asyncio.Event, doing: Callable[[str], object], *, again: bool = False
) -> Rehearsal:
    """Save and approve the plan's commands, and rehearse them. An agent's stay only if that goes well."""
    await asyncio.to_thread(_save_checks, plan)
    result = None
    try:
        result = await rehearse(board, plan.agent, stop, doing, again=again)
        return result
    finally:
        if plan.source == ChecksSource.AGENT and (not result or problem_in(plan, result)):
            await asyncio.to_thread(_take_back, plan)
