"""When a run may start nothing more, and how it then says that it ended. Pure."""

from kanban_desktop.loop.outcome import FAILURES, without_advice
from kanban_desktop.loop.routing_policy import AgentChoice
from kanban_desktop.loop.status import FAILURES_IN_A_ROW, FinishedJob, RunEnding, RunPhase, RunStatus
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import counted
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings


class EndOfRun(Exception):
    def __init__(self, how: RunEnding, reason: str) -> None:
        self.how, self.reason = how, reason


def _only_failures(status: RunStatus) -> tuple[FinishedJob, ...]:
    latest = status.totals.last_attempts
    return latest if all(one.outcome in FAILURES for one in latest) else ()


def refuse_if_failing(status: RunStatus) -> None:
    if len(latest := _only_failures(status)) == FAILURES_IN_A_ROW:
        last = latest[-1]
        raise EndOfRun(
            RunEnding.FAILED,
            Message(
                "{agent} failed {count} times in a row. {cause}",
                agent=last.working.agent,
                count=len(latest),
                cause=without_advice(last.reason),
            ),
        )


def next_reset(status: RunStatus, picked: AgentChoice, settings: Settings) -> tuple[int, str]:
    """With no agent to take work: until when the run waits, and why. Raises EndOfRun if it cannot."""
    until, why = (
        picked.resets_at,
        Message("No agent can take work ({ranking}).", ranking=joined("; ", picked.ranking)),
    )
    if not until or not settings.get(declared.WAIT_FOR_RESET):
        how = RunEnding.FAILED if _only_failures(status) else RunEnding.PAUSED
        raise EndOfRun(
            how, Message("{why} Restore an allowance or set up another CLI, then start again.", why=why)
        )
    if status.stops_at and until >= status.stops_at:
        raise EndOfRun(RunEnding.PAUSED, Message("{why} The next reset is after the stop time.", why=why))
    return until, why


def natural_end(status: RunStatus, now: int) -> EndOfRun:
    """For a run that has no job left, and can take no step."""
    if all(step.waits for step in status.upcoming):
        if failures := _only_failures(status):
            last = failures[-1]
            return EndOfRun(
                RunEnding.FAILED,
                Message(
                    "{agent} failed. {cause}", agent=last.working.agent, cause=without_advice(last.reason)
                ),
            )
        waiting = Message(
            "{waiting}; nothing else is left.",
            waiting=counted(len(status.upcoming), "card waits", "cards wait"),
        )
        return EndOfRun(
            RunEnding.FINISHED,
            waiting if status.upcoming else Message("Nothing is left for the agent to do."),
        )
    if status.stops_at and status.phase is not RunPhase.FINISHING:
        return EndOfRun(
            RunEnding.PAUSED,
            Message("Reached its stop time, {time}.", time=time_of_day(status.stops_at, now)),
        )
    return EndOfRun(RunEnding.PAUSED, Message("Stopped after the stage that was running."))
