"""Trying the sandbox on a project before it is offered, and turning it on."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.loop import setup_trial
from kanban_desktop.model import sandboxing
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import Opening
from kanban_desktop.model.text import counted, shortened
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


def _how_it_is_worse(inside: CommandResult, outside: CommandResult) -> str:
    """Empty if it is not."""
    known = {one.name for one in outside.failures}
    if new := [one for one in inside.failures if one.name not in known]:
        return Message("{check} fails in the sandbox: {cause}", check=inside.id, cause=new[0].line)
    if outside.passed and not inside.passed:
        last_words = shortened(inside.output.rpartition("\n")[2], 200)
        return Message(
            "{check} fails in the sandbox: {cause}", check=inside.id, cause=last_words or inside.verdict
        )
    if inside.tests and outside.tests and (fewer := outside.tests.passed - inside.tests.passed) > 0:
        tests = counted(fewer, "test", "tests")
        return Message(
            "In the sandbox {check} skips {tests} that it runs outside.", check=inside.id, tests=tests
        )
    return ""


def _judge(inside: Rehearsal, outside: Rehearsal) -> SandboxTrial:
    before = {one.id: one for one in outside.checks}
    worse = (_how_it_is_worse(one, before[one.id]) for one in inside.checks if one.id in before)
    if not (cause := inside.cause or joined("\n", worse)):
        return SandboxTrial()
    refused = sandboxing.account_of(inside.refusals)
    return SandboxTrial(joined("\n", [cause, refused]), tuple(sandboxing.allowable(inside.refusals)))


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
