"""`kanban loop run`."""

import asyncio
import signal
import sys
from argparse import Namespace

from kanban_desktop.agents.finding import Agent, find_agents
from kanban_desktop.cli import output
from kanban_desktop.loop import recovery
from kanban_desktop.loop.runner import Runner
from kanban_desktop.loop.starting import chosen_agent, why_not_runnable
from kanban_desktop.loop.status import RunStatus
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.ops import cards, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files

_WAITING_SHOWN = 20


def _agent(name: str, settings: files.Settings) -> Agent:
    agents = find_agents(settings)
    if agent := chosen_agent(name, agents):
        return agent
    found = [agent for agent in agents.values() if agent.command]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"Say which agent to run, with --agent: {', '.join(agent.name for agent in found)}.")
    raise BoardError("No agent CLI was found.\n" + "\n".join(agent.problem for agent in agents.values()))


def _card_for_ai(board: Board, name: str) -> str:
    recovery.recover(board)
    board.wait_until_loaded()
    card = board.call(queries.show, name).summary
    if reason := why_not_runnable(board.snapshot(), card):
        raise BoardError(reason)
    if not card.for_ai:
        board.call(cards.edit, card.id, assignee="ai")
    return card.id


class _Progress:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet, self._last = quiet, RunStatus(0)

    def __call__(self, status: RunStatus) -> None:
        lines = [
            f"  {one.outcome}" + (f": {shortened(one.reason, 300)}" if one.reason else "")
            for one in status.attempts[len(self._last.attempts) :]
        ]
        if (now := status.working) and now != self._last.working:
            lines.append(f"{short_id(now.card)}  {now.stage} by {now.agent}: {now.title}")
        self._last = status
        if lines and not self._quiet:
            print(printable("\n".join(lines)), file=sys.stderr, flush=True)


async def _run(runner: Runner) -> RunStatus:
    loop = asyncio.get_running_loop()
    # SIGHUP is the terminal closing: the agent, in its own session, would otherwise work on unseen.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and (
            name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
        ):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(runner.stop))
    return await runner.run()


def run(options: Namespace, board: Board) -> int:
    if (options.max_dispatches or 0) < 0:
        raise UsageError("--max-dispatches takes a number from 0.")
    settings = files.load(board.folder.settings)
    for problem in settings.problems:
        output.warn(problem)
    agent = _agent(options.agent or settings.get(declared.AGENT), settings)
    runner = Runner(
        board, agent, settings, _Progress(quiet=options.json), max_dispatches=options.max_dispatches
    )
    if options.card:
        runner.take_card(_card_for_ai(board, options.card))
    else:
        runner.take_board()
    status = asyncio.run(_run(runner))
    waiting = [f"{short_id(one.card)}  {one.title}: {one.waits}" for one in status.upcoming if one.waits]
    if len(waiting) > _WAITING_SHOWN:
        waiting[_WAITING_SHOWN:] = [f"and {len(waiting) - _WAITING_SHOWN:,} more"]
    lines = [f"{status.ended.capitalize()}: {status.reason}", status.tally(), *waiting]
    output.emit(options, status.as_json(), "\n".join(lines))
    return BoardError.code if status.ended == "failed" else 0
