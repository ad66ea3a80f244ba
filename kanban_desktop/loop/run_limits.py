"""When a run may start nothing more, and how it then says that it ended. Pure."""

from typing import Any

from kanban_desktop.loop.routing_policy import AgentChoice
from kanban_desktop.loop.status import FinishedJob, RunStatus
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

FAILURES_IN_A_ROW = 3


class Ended(Exception):
    def __init__(self, how: str, reason: str) -> None:
        self.how, self.reason = how, reason


def is_over(status: RunStatus, now: int) -> bool:
    return bool(status.stops_at and now >= status.stops_at)


def over_budget(status: RunStatus, promised: int) -> str:
    """`promised` dispatches are about to be made."""
    if status.budget and status.dispatches + promised >= status.budget:
        cap = counted(status.budget, "dispatch", "dispatches")
        return Message(
            "Reached the budget of {cap}; no credits ran out. Raise or clear `loop.max_dispatches`.", cap=cap
        )
    return ""


def _only_failures(status: RunStatus) -> list[FinishedJob]:
    latest = [one for one in status.attempts if one.outcome != "escalated"][-FAILURES_IN_A_ROW:]
    return latest if all(one.outcome in ("failed", "unlaunchable") for one in latest) else []


def _cause(attempt: FinishedJob) -> str:
    return attempt.reason.partition("\n\n")[0]


def refuse_if_failing(status: RunStatus) -> None:
    if len(latest := _only_failures(status)) == FAILURES_IN_A_ROW:
        last = latest[-1]
        raise Ended(
            "failed",
            Message(
                "{agent} failed {count} times in a row. {cause}",
                agent=last.working.agent,
                count=len(latest),
                cause=_cause(last),
            ),
        )


def wait_for_reset(status: RunStatus, picked: AgentChoice, settings: Settings) -> dict[str, Any]:
    """With no agent to take work: the status of a run that waits. Raises Ended if it cannot."""
    until, why = (
        picked.resets_at,
        Message("No agent can take work ({ranking}).", ranking="; ".join(picked.ranking)),
    )
    if not until or not settings.get(declared.WAIT_FOR_RESET):
        how = "failed" if _only_failures(status) else "paused"
        raise Ended(
            how, Message("{why} Restore an allowance or set up another CLI, then start again.", why=why)
        )
    if status.stops_at and until >= status.stops_at:
        raise Ended("paused", Message("{why} The next reset is after the stop time.", why=why))
    return {"phase": "waiting", "resumes_at": until, "reason": why}


def of(status: RunStatus, ending: Ended | None, now: int) -> Ended:
    """For a run that has no job left, and can take no step."""
    if status.phase == "stopping":
        return Ended("cancelled", Message("Stopped on request."))
    if ending:
        return ending
    if all(step.waits for step in status.upcoming):
        for last in _only_failures(status)[-1:]:
            return Ended(
                "failed", Message("{agent} failed. {cause}", agent=last.working.agent, cause=_cause(last))
            )
        waiting = Message(
            "{wait}; nothing else is left.", wait=counted(len(status.upcoming), "card waits", "cards wait")
        )
        return Ended(
            "finished", waiting if status.upcoming else Message("Nothing is left for the agent to do.")
        )
    if status.stops_at and status.phase != "finishing":
        return Ended(
            "paused",
            Message("Reached its stop time, {time_of_day}.", time_of_day=time_of_day(status.stops_at, now)),
        )
    return Ended("paused", Message("Stopped after the stage that was running."))
