"""`kanban loop run` and `kanban loop brief`."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kanban_desktop.agents.finding import Agent, find_agents
from kanban_desktop.cli import output, work_commands
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.delivery import branching
from kanban_desktop.loop import morning_brief, recovery
from kanban_desktop.loop.git_wait import GIT_WAIT_S, SCRIPT_GIT_WAIT_S
from kanban_desktop.loop.preview import preview
from kanban_desktop.loop.runner import Runner, RunOptions
from kanban_desktop.loop.starting import is_choice, refuse_if_missing, why_not_runnable
from kanban_desktop.loop.status import RunStatus, UpcomingStep
from kanban_desktop.model import agent_names
from kanban_desktop.model.card import short_id
from kanban_desktop.model.clock import local, next_time, time_of_day
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, printable, quoted, shortened
from kanban_desktop.ops import cards, queries
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.settings import declared, files
from kanban_desktop.store.folder import BoardFolder

_WAITING_SHOWN = 20


def _choice(name: str, agents: Mapping[str, Agent]) -> str:
    if is_choice(name, agents):
        return name
    if name != agent_names.ASK:
        names = ", ".join([*agents, agent_names.ORCHESTRATOR, agent_names.CHAT])
        raise UsageError(f"There is no agent {quoted(name)}. The agents are {names}.")
    found = [name for name, agent in agents.items() if agent.command and name != agent_names.CURSOR_OTHER]
    # A custom agent may be for one board only, so it is never taken unasked.
    if len(clis := [name for name in found if name in agent_names.CLIS]) == 1:
        return clis[0]
    if found:
        raise UsageError(f"Say which agent to run, with --agent: {', '.join(found)}.")
    raise BoardError(
        "No agent CLI was found.\n" + "\n".join(agents[name].problem for name in agent_names.CLIS)
    )


def _runnable(board: Board, name: str) -> str:
    board.wait_until_loaded()
    card = board.call(queries.show, name).summary
    if reason := why_not_runnable(board.snapshot(), card):
        raise BoardError(reason)
    return card.id


class _Progress:
    def __init__(self, opening: str, *, quiet: bool) -> None:
        """`opening` is said before the first news, so that a run with nothing to do stays silent."""
        self._opening, self._quiet, self._last = opening, quiet, RunStatus(0)

    def _news(self, status: RunStatus, last: RunStatus) -> Iterator[str]:
        if status.rehearsing not in ("", last.rehearsing):
            yield f"Rehearsal: {status.rehearsing}"
        for one in status.history[len(last.history) :]:
            words = f"{short_id(one.working.card)}  {one.working.stage}: {one.outcome.replace('_', ' ')}"
            yield words + (f": {shortened(one.reason, 300)}" if one.reason else "")
        for now in status.working:
            if now.agent and now.log not in [one.log for one in last.working]:
                yield f"{short_id(now.card)}  {now.stage} by {now.how}: {now.title}"
        for name, error in status.link_problems.items():
            if str(error) != str(last.link_problems.get(name)):
                yield f"{name}: {error}"
        if status.phase == "running" and status.reason not in ("", last.reason):
            yield status.reason
        if status.resumes_at and not last.resumes_at:
            yield f"{status.reason} Waiting until {time_of_day(status.resumes_at, now_ms())}; Ctrl+C cancels."

    def __call__(self, status: RunStatus) -> None:
        lines = [] if self._quiet else list(self._news(status, self._last))
        for now in (now for now in status.working if now.prompt and now not in self._last.working):
            lines.append(f"Give this prompt to your chat. The run waits for the card.\n\n{now.prompt}")
        self._last = status
        if lines and self._opening and not self._quiet:
            lines, self._opening = [self._opening, *lines], ""
        if lines:
            print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def _tell_of_outages(board: Board) -> None:
    was_away = False

    def tell(now: Snapshot) -> None:
        nonlocal was_away
        if was_away != (was_away := bool(now.offline)):
            output.warn(
                f"{now.offline} Waiting for it; Ctrl+C cancels." if was_away else "The server is back."
            )

    board.follow(tell)


async def _run(runner: Runner) -> RunStatus:
    loop = asyncio.get_running_loop()
    on_signals(lambda: loop.call_soon_threadsafe(runner.stop))
    return await runner.run()


def _waiting(steps: Sequence[UpcomingStep]) -> list[str]:
    lines = [f"  {short_id(one.card)}  {one.title}: {one.waits}" for one in steps if one.waits]
    more = [f"  and {len(lines) - _WAITING_SHOWN:,} more"] * (len(lines) > _WAITING_SHOWN)
    return ["", "Waiting", *lines[:_WAITING_SHOWN], *more] if lines else []


def _brief(report: dict[str, Any]) -> list[str]:
    brief = morning_brief.brief_in(report)
    lines = [brief.headline, *(f"Warning: {warning}" for warning in brief.warnings)]
    if (rehearsed := report.get("rehearsal")) and not rehearsed["ready"]:
        lines.append("To run anyway, add --skip-rehearsal.")
    for section, heading in morning_brief.SECTIONS.items():
        items = [
            f"  {short_id(one.card)}  {one.title}: {one.note}"
            for one in brief.items
            if one.section == section
        ]
        lines += ["", heading, *items] if items else []
    return [*lines, "", *brief.spending]


def _dry_run(
    options: Namespace,
    board: Board,
    orders: RunOptions,
    agents: Mapping[str, Agent],
    settings: files.Settings,
) -> int:
    card = _runnable(board, options.card) if options.card else ""
    seen = asyncio.run(preview(board, orders.choice, agents, settings, card))
    budget = orders.budget(settings)
    lines = [
        f"{number:>3}. {short_id(one.card)}  {one.stage} by {one.how}: {one.title}"
        + " (past the budget)" * (0 < budget < number)
        for number, one in enumerate(seen.dispatches, 1)
    ]
    lines += ["     and more"] * seen.cut_short
    caps = [f"Budget: {counted(budget, 'dispatch', 'dispatches') if budget else 'none'}."]
    caps += [f"At once: {counted(orders.at_once(board, settings), 'card', 'cards')}."]
    caps += [f"No stage starts after {time_of_day(orders.stops_at, now_ms())}."] if orders.stops_at else []
    heading = "If every stage goes well, and triage chooses AI:" if lines else "There is nothing to dispatch."
    values = seen.as_json() | {"max_dispatches": budget, "stops_at": orders.stops_at}
    lines = [heading, *lines, *_waiting(seen.waiting), "", *caps, *seen.terms]
    values["rehearsal"] = None
    if not orders.skip_rehearsal:
        rehearsed = work_commands.rehearse(options, board, in_place=orders.choice == agent_names.CHAT)
        values["rehearsal"] = rehearsed.as_json()
        lines += ["", rehearsed.account()]
    output.emit(options, values, "\n".join(lines))
    return 0


def run(options: Namespace, board: Board) -> int:
    if (options.max_dispatches or 0) < 0:
        raise UsageError("--max-dispatches takes a number from 0.")
    if options.parallel is not None and options.parallel < 1:
        raise UsageError("--parallel takes a number from 1.")
    stops_at = next_time(options.until, now_ms()) if options.until else None
    settings = files.load(board.folder.settings)
    settings.refuse_if_unreadable()
    for problem in settings.problems:
        output.warn(problem)
    agents = find_agents(settings)
    orders = RunOptions(
        _choice(options.agent or settings.get(declared.AGENT), agents),
        options.max_dispatches,
        stops_at,
        options.parallel,
        options.watch,
        options.skip_rehearsal,
        git_wait_s=GIT_WAIT_S if sys.stderr.isatty() else SCRIPT_GIT_WAIT_S,
    )
    if options.dry_run:
        return _dry_run(options, board, orders, agents, settings)
    work_commands.settle_trust(options, board)
    where = "" if orders.choice == agent_names.CHAT else branching.where_cards_land(board.folder, settings)
    runner = Runner(board, orders, agents, settings, _Progress(where, quiet=options.json))
    if options.card:
        recovery.recover(board, refuse_if_busy=True)
        card = board.call(queries.show, _runnable(board, options.card)).summary
        if not card.for_ai:
            refuse_if_missing(orders.choice, agents)
            board.call(cards.edit, card.id, assignee="ai")
        runner.take_card(card.id)
    else:
        runner.take_board()
    if not options.json:
        _tell_of_outages(board)
    status = asyncio.run(_run(runner))
    report = morning_brief.report_of(status, board.snapshot())
    # Cron mails whatever is printed.
    if status.history or status.ended != "finished" or options.json or sys.stdout.isatty():
        output.emit(options, report, "\n".join([*_brief(report), *_waiting(status.upcoming)]))
    if runner.board_note and not options.json:
        output.warn(runner.board_note)
    if any(isinstance(error, AuthError) for error in status.link_problems.values()):
        return AuthError.code
    return BoardError.code if status.ended == "failed" else 0


def brief(options: Namespace, folder: BoardFolder) -> None:
    reports = morning_brief.past(folder)
    if options.list:
        lines = (
            f"{number:>3}. {local(one.started_at):%Y-%m-%d %H:%M}  {shortened(one.headline, 90)}"
            for number, one in enumerate(map(morning_brief.brief_in, reports), 1)
        )
        output.emit(options, reports, "\n".join(lines))
    elif not 1 <= options.number <= len(reports):
        raise BoardError(f"This machine has {counted(len(reports), 'brief', 'briefs')} of this board.")
    else:
        output.emit(options, reports[options.number - 1], "\n".join(_brief(reports[options.number - 1])))
