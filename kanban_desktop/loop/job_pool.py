"""The jobs that a run has going, and what each gives at its end."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from kanban_desktop.loop.outcome import AttemptOutcome
from kanban_desktop.loop.routing_state import Route
from kanban_desktop.loop.status import ActiveJob, FinishedJob
from kanban_desktop.loop.stop_reason import StopReason
from kanban_desktop.model.snapshot import Snapshot


@dataclass(frozen=True)
class CardJobKey:
    """A card has one job at a time: an attempt, or its checks."""

    card: str


@dataclass(frozen=True)
class LandingJobKey:
    """One job lands the whole queue, beside the cards' jobs."""


JobKey = CardJobKey | LandingJobKey
LANDING_JOB = LandingJobKey()


class AttemptEnded(NamedTuple):
    job: ActiveJob
    route: Route
    outcome: AttemptOutcome


class ChecksEnded(NamedTuple):
    job: FinishedJob


class ChecksNotRun(NamedTuple):
    card: str
    reason: str


@dataclass(frozen=True)
class QueueDrained:
    """Or its server is away, and the queue is taken up again when that is back."""


JobResult = AttemptEnded | ChecksEnded | ChecksNotRun | QueueDrained


class JobWorker(Protocol):
    def stop(self, reason: StopReason, /) -> None: ...

    def notice(self, board: Snapshot) -> None:
        """The board has changed, which may void the work."""


class _PooledJob(NamedTuple):
    worker: JobWorker
    task: "asyncio.Task[JobResult]"


class JobPool:
    def __init__(
        self, on_working: Callable[[tuple[ActiveJob, ...]], object], on_done: Callable[[], object]
    ) -> None:
        self._on_working, self._on_done = on_working, on_done
        self._jobs: dict[JobKey, _PooledJob] = {}
        self._working: dict[JobKey, ActiveJob] = {}

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __contains__(self, key: JobKey) -> bool:
        return key in self._jobs

    @property
    def keys(self) -> frozenset[JobKey]:
        return frozenset(self._jobs)

    @property
    def cards(self) -> frozenset[str]:
        return frozenset(key.card for key in self._jobs if isinstance(key, CardJobKey))

    def start(self, key: JobKey, worker: JobWorker, work: Coroutine[Any, Any, JobResult]) -> None:
        self._jobs[key] = job = _PooledJob(worker, asyncio.create_task(work))
        job.task.add_done_callback(lambda _task: self._on_done())

    def show(self, key: JobKey, working: ActiveJob) -> None:
        # Progress comes from other threads, and so may arrive after its job has gone.
        if key in self._jobs:
            self._working[key] = working
            self._on_working(tuple(self._working.values()))

    def hide(self, key: JobKey) -> None:
        self._working.pop(key, None)
        self._on_working(tuple(self._working.values()))

    def finished(self) -> list[JobKey]:
        return [key for key, job in self._jobs.items() if job.task.done()]

    def take_result(self, key: JobKey) -> JobResult:
        """Raises what the job raised. It stays on show until `hide`, so that it can be recorded first."""
        return self._jobs.pop(key).task.result()

    def worker(self, key: JobKey) -> JobWorker | None:
        return self._jobs[key].worker if key in self._jobs else None

    def notice(self, board: Snapshot) -> None:
        for job in self._jobs.values():
            job.worker.notice(board)

    def stop(self, key: JobKey, reason: StopReason) -> None:
        if job := self._jobs.get(key):
            job.worker.stop(reason)

    def stop_all(self, reason: StopReason) -> None:
        for job in self._jobs.values():
            job.worker.stop(reason)

    async def wait(self) -> None:
        await asyncio.gather(*(job.task for job in self._jobs.values()), return_exceptions=True)
