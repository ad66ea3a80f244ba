"""A run's status as text for another process, with the templates of its messages."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kanban_desktop.agents.events import PlanStep, StepState
from kanban_desktop.loop.live_conversation import LiveConversation, PermissionRequest
from kanban_desktop.loop.power import PowerState, Wakefulness
from kanban_desktop.loop.status import (
    RECENT_JOBS,
    ActiveJob,
    CardResult,
    FinishedJob,
    LaunchRecord,
    RunEnding,
    RunPhase,
    RunStatus,
    RunTotals,
    UpcomingStep,
)
from kanban_desktop.model import message
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.spending import Spending

if TYPE_CHECKING:
    from kanban_desktop.delivery.rehearsal import Rehearsal

_MESSAGE, _PATH = "$message", "$path"


def _encoded(value: Any) -> Any:
    if isinstance(value, message.Message):
        return {_MESSAGE: message.to_json(value)}
    if isinstance(value, Path):
        return {_PATH: str(value)}
    if isinstance(value, Mapping):
        return {key: _encoded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return list(map(_encoded, value))
    return value


def _decoded(values: dict[str, Any]) -> Any:
    if _MESSAGE in values:
        return message.from_json(values[_MESSAGE])
    return Path(values[_PATH]) if _PATH in values else values


def _fields_of(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def dumps(status: RunStatus, publisher: str) -> str:
    values = _fields_of(status) | {
        "history": status.history[-RECENT_JOBS:],
        "launches": status.launches[-RECENT_JOBS:],
        "upcoming": status.upcoming[:RECENT_JOBS],
        "totals": _fields_of(status.totals) | {"launches": list(status.totals.launches.items())},
        "link_problems": {name: str(error) for name, error in status.link_problems.items()},
    }
    if rehearsal := status.rehearsal:
        checks = [check.model_dump(mode="json") for check in rehearsal.checks]
        values["rehearsal"] = _fields_of(rehearsal) | {"checks": checks, "canary": rehearsal.canary.value}
    return json.dumps({"publisher": publisher, "status": _encoded(values)})


def _active_job(row: list[Any]) -> ActiveJob:
    job = ActiveJob(*row)
    job = job._replace(sandbox=SandboxKind(job.sandbox) if job.sandbox else None)
    if not job.live:
        return job
    live = LiveConversation(*job.live)
    plan = tuple(PlanStep(text, StepState(state)) for text, state in live.plan)
    request = PermissionRequest(*live.request) if live.request else None
    return job._replace(live=live._replace(plan=plan, request=request))


def _launch(row: list[Any]) -> LaunchRecord:
    launch = LaunchRecord(*row)
    return launch._replace(spent=Spending(*launch.spent))


def _finished_jobs(rows: list[Any]) -> tuple[FinishedJob, ...]:
    return tuple(FinishedJob(_active_job(job), *rest) for job, *rest in rows)


def _totals(values: dict[str, Any]) -> RunTotals:
    return replace(
        RunTotals(**values),
        implemented=frozenset(values["implemented"]),
        launches={tuple(key): count for key, count in values["launches"]},
        last_of_card={card: CardResult(*row) for card, row in values["last_of_card"].items()},
        last_attempts=_finished_jobs(values["last_attempts"]),
        spent=Spending(*values["spent"]),
    )


def _rehearsal(values: dict[str, Any]) -> "Rehearsal":
    # These bring pydantic, which a window that follows no run does without.
    from kanban_desktop.delivery.canary import Canary
    from kanban_desktop.delivery.rehearsal import Rehearsal
    from kanban_desktop.proof.command_results import CommandResult

    return replace(
        Rehearsal(**values),
        warnings=tuple(values["warnings"]),
        checks=list(map(CommandResult.model_validate, values["checks"])),
        canary=Canary(values["canary"]),
    )


def _power(row: list[Any] | None) -> PowerState:
    """A run that an earlier release started has none."""
    return PowerState(Wakefulness(row[0]), row[1]) if row else PowerState()


def loads(text: str) -> tuple[RunStatus, str]:
    """The status and its publisher. Raises ValueError for a text that this release did not write."""
    try:
        published = json.loads(text, object_hook=_decoded)
        values = published["status"]
        status = replace(
            RunStatus(**values),
            phase=RunPhase(values["phase"]),
            ended=RunEnding(values["ended"]) if values["ended"] else None,
            working=tuple(map(_active_job, values["working"])),
            retrying=frozenset(values["retrying"]),
            upcoming=tuple(UpcomingStep(*row) for row in values["upcoming"]),
            history=_finished_jobs(values["history"]),
            launches=tuple(map(_launch, values["launches"])),
            totals=_totals(values["totals"]),
            power=_power(values.get("power")),
            link_problems={name: BoardError(why) for name, why in values["link_problems"].items()},
            link_news=tuple(values.get("link_news", ())),
            pull_request_problems=tuple(values.get("pull_request_problems", ())),
            rehearsal=_rehearsal(values["rehearsal"]) if values["rehearsal"] else None,
        )
        return status, published["publisher"]
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("That is no run's status.") from error
