"""Trying the sandbox on a project before it is offered, and turning it on."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.loop import setup_trial
from kanban_desktop.model import sandboxing
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import Opening
from kanban_desktop.ops.board import Board
from kanban_desktop.proof.command_results import CommandResult
from kanban_desktop.sandbox import availability
from kanban_desktop.settings import declared, editing, user_folders
from kanban_desktop.settings.files import Settings, key_of

OFFER = Message(
    "In the sandbox, agents and checks cannot read your keys or other projects, or change your checkout. "
    "It holds for all your projects."
)


@dataclass(frozen=True)
class SandboxTrial:
    # Why it is not offered.
    problem: str = ""
    # With these allowed, another trial may pass.
    wanted: tuple[Opening, ...] = ()


def is_to_be_offered(settings: Settings) -> bool:
    """Elsewhere than on Linux there is nothing to try, so it is left to the settings."""
    return availability.uses_bubblewrap() and not availability.is_chosen(settings)


def _is_no_worse(inside: CommandResult, outside: CommandResult | None) -> bool:
    if not outside or outside.passed:
        return inside.passed
    return {one.name for one in inside.failures} <= {
        one.name for one in outside.failures
    } and not inside.refusals


def _judge(inside: Rehearsal, outside: Rehearsal) -> SandboxTrial:
    before = {one.id: one for one in outside.checks}
    worse = [one.id for one in inside.checks if not _is_no_worse(one, before.get(one.id))]
    if inside.ready and not worse:
        return SandboxTrial()
    cause = inside.cause or Message("{checks} fails in the sandbox.", checks=", ".join(worse))
    refused = sandboxing.account_of(inside.refusals)
    return SandboxTrial(joined(" ", [cause, refused]), tuple(sandboxing.allowable(inside.refusals)))


async def try_out(
    board: Board, choice: str, outside: Rehearsal, stop: asyncio.Event, doing: Callable[[str], object]
) -> SandboxTrial:
    """`outside` is the rehearsal without it. Raises StoppedError."""
    if problem := await asyncio.to_thread(availability.problem):
        return SandboxTrial(problem)
    changes = {key_of(declared.SANDBOX_MODE): declared.ON}
    return _judge(await setup_trial.rehearse(board, choice, stop, doing, user_changes=changes), outside)


def turn_on() -> None:
    editing.put(user_folders.user_settings_file(), key_of(declared.SANDBOX_MODE), declared.ON)
