"""Surveying a project for what it needs: an agent, checks and a usable repository. It changes nothing.

A front end shows the plan, and calls `setup_trial.try_out` once that is approved.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from kanban_desktop.agents.discovery import Agent, find_agents, found_clis
from kanban_desktop.delivery import branching, merge_driver, run_command
from kanban_desktop.loop.run_preconditions import is_choice
from kanban_desktop.loop.setup_plan import (
    ChecksSource,
    SetupPlan,
    SetupProblem,
    SetupProblemKind,
    no_checks,
    usable_agents,
    with_checks_added,
)
from kanban_desktop.model import agent_names
from kanban_desktop.model.errors import UnreadableError, UsageError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import quoted
from kanban_desktop.projects import check_proposal
from kanban_desktop.settings import declared, files
from kanban_desktop.settings.files import Settings
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, check_profile, commit_hooks
from kanban_desktop.workspace.check_profile import HOOK_CHECK, CheckCommand, Profile
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository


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
    return usable[0] if found_clis(agents) or len(usable) == 1 else ""


def _proves(checks: Profile | None) -> bool:
    return bool(checks and any(one.proves for one in checks.to_run()))


def _hook(folder: BoardFolder, saved: Profile | None) -> str:
    repository = Repository.of(folder.project)
    if not repository or (saved and any(one.runs_the_hook for one in saved.to_run())):
        return ""
    return " ".join(commit_hooks.pre_commit_in(repository, repository.top)).removeprefix(
        f"{repository.top}{os.sep}"
    )


def survey(folder: BoardFolder, agent: str = "") -> SetupPlan:
    """Changes nothing, and runs nothing of the project's."""
    settings = files.load(folder.settings)
    settings.refuse_if_unreadable()
    agents = find_agents(settings)
    base, git_problem = _base(folder, settings)
    found = check_proposal.propose(folder.project)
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
        run=run_command.offer(folder, settings),
    )
    try:
        plan = replace(plan, saved_profile=check_profile.read(folder))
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
        checks = with_checks_added(plan.saved_profile, found.profile)
        return replace(
            plan, profile=checks, source=ChecksSource.DETECTED, warnings=(*plan.warnings, *found.problems)
        )
    if found.is_unknown:
        problem = no_checks(Message("No tests for Python, Node, Rust, Go or Make were found."))
        return replace(plan, checks_problem=problem, is_unknown=True)
    problem = SetupProblem(
        SetupProblemKind.NO_CHECKS,
        Message("The project's tests cannot be run here."),
        joined("\n", found.problems),
    )
    return replace(plan, checks_problem=problem)


def with_lines(plan: SetupPlan, lines: Mapping[str, str]) -> SetupPlan:
    """With these checks, by their ids, as a person has typed them."""
    commands, defaults = {one.id: one for one in plan.checks}, []
    for name, line in lines.items():
        typed = CheckCommand.typed(name, line)
        if name in commands:
            typed = commands[name].model_copy(update=typed.model_dump(include={"command", "args", "env"}))
        else:
            defaults.append(name)
        commands[name] = typed
    if not any(one.proves for one in commands.values()):
        raise UsageError(Message("That command cannot fail, so it would prove nothing."))
    checks = with_checks_added(
        plan.profile or plan.saved_profile, Profile(commands=list(commands.values()), default_checks=defaults)
    )
    return replace(plan, profile=checks, source=ChecksSource.TYPED, checks_problem=None, is_approved=False)


def with_hook(plan: SetupPlan) -> SetupPlan:
    """With the pre-commit hook as its last check."""
    if not (plan.hook and plan.profile) or plan.checks_the_hook:
        return plan
    return replace(
        plan, profile=with_checks_added(plan.profile, Profile(commands=[HOOK_CHECK])), is_approved=False
    )


def as_saved(plan: SetupPlan) -> SetupPlan:
    """After `try_out`, so that the plan can be tried again."""
    saved, settings = check_profile.read(plan.folder), files.load(plan.folder.settings)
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
        return bool(
            approvals.wanted(folder, check_profile.read(folder), files.load(folder.settings)).commands
        )
    return False


def lacks_setup(folder: BoardFolder) -> bool:
    """A quick guess, which runs nothing: the board has no checks, or came with a clone."""
    return is_new(folder) or needs_approval(folder)
