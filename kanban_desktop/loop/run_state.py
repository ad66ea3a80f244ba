"""All that a run knows of itself, and how that changes. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from kanban_desktop.loop.planner import RunScope
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.run_selection import RunSelection
from kanban_desktop.loop.status import (
    RECENT_JOBS,
    FinishedJob,
    LaunchRecord,
    RunEnding,
    RunPhase,
    RunStatus,
)
from kanban_desktop.loop.stop_reason import StopReason
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import StopKind

_STALE_TRIES = 5


@dataclass(frozen=True)
class RunState:
    status: RunStatus
    # A run that watches never ends, so it keeps only its recent jobs and launches.
    watches: bool = False
    scope: RunScope = field(default_factory=lambda: RunScope(whole_board=False))
    # Once set, no stage starts, and the run ends this way when its jobs have.
    ending: EndOfRun | None = None
    stop_reason: StopReason | None = None
    # By card: how often a step failed because the snapshot was behind the disk.
    stale_tries: Mapping[str, int] = field(default_factory=dict)

    @property
    def may_start_stages(self) -> bool:
        return self.status.phase is RunPhase.RUNNING and not self.ending

    @property
    def certain_end(self) -> EndOfRun | None:
        """A stop comes before whatever else was going to end the run."""
        return EndOfRun(RunEnding.CANCELLED, self.stop_reason.text) if self.stop_reason else self.ending

    def only_defines(self, card_id: str) -> bool:
        return card_id in self.scope.define and card_id not in self.scope.run

    def with_status(self, **changes: Any) -> Self:
        return replace(self, status=replace(self.status, **changes))

    def _with_scope(self, **changes: Any) -> Self:
        return replace(self, scope=replace(self.scope, **changes))

    def with_selection(self, selection: RunSelection) -> Self:
        return replace(self, scope=self.scope.with_selection(selection))

    def with_card(self, card_id: str, *, define_only: bool) -> Self:
        set_aside = {other: why for other, why in self.scope.set_aside.items() if other != card_id}
        if define_only:
            return self._with_scope(define=self.scope.define | {card_id}, set_aside=set_aside)
        return self._with_scope(run=self.scope.run | {card_id}, set_aside=set_aside)

    def without_definition_of(self, card_id: str) -> Self:
        return self._with_scope(define=self.scope.define - {card_id})

    def with_card_set_aside(self, card_id: str, why: str) -> Self:
        why = Message("Left for the next run. {why}", why=why)
        return self._with_scope(set_aside={**self.scope.set_aside, card_id: why})

    def reconsidered(self, board: Snapshot) -> Self:
        """A run that never ends must come back to a card once its ticket is free, or it was seen to."""
        if not self.watches:
            return self

        def has_failed(card_id: str) -> bool:
            card = board.card(card_id)
            # What withdrew a card from its agent keeps the planner off it for as long as it lasts.
            return bool(card and card.stopped and card.stop_kind is not StopKind.WITHDRAWN)

        set_aside = self.scope.set_aside.items()
        return self._with_scope(set_aside={one: why for one, why in set_aside if has_failed(one)})

    def after_stale_step(self, card_id: str, why: str) -> Self:
        tries = {**self.stale_tries, card_id: self.stale_tries.get(card_id, 0) + 1}
        if tries[card_id] < _STALE_TRIES:
            return replace(self, stale_tries=tries)
        del tries[card_id]
        return replace(self, stale_tries=tries).with_card_set_aside(card_id, why)

    def stopping(self, reason: StopReason) -> Self:
        if self.stop_reason or self.status.ended:
            return self
        return replace(self, stop_reason=reason).with_status(phase=RunPhase.STOPPING, resumes_at=None)

    def finishing(self) -> Self:
        if self.status.phase not in (RunPhase.RUNNING, RunPhase.WAITING):
            return self
        return self.with_status(phase=RunPhase.FINISHING, resumes_at=None)

    def ending_with(self, end: EndOfRun) -> Self:
        """The first cause stands."""
        return self if self.ending else replace(self, ending=end).with_status(resumes_at=None)

    def without_ending(self) -> Self:
        return replace(self, ending=None)

    def waiting(self, until: int, why: str) -> Self:
        return self.with_status(phase=RunPhase.WAITING, resumes_at=until, reason=why)

    def resumed(self) -> Self:
        return self.with_status(phase=RunPhase.RUNNING, resumes_at=None, reason="")

    def ended(self, end: EndOfRun, now: int) -> Self:
        return self.with_status(
            phase=RunPhase.ENDED, ended=end.how, reason=end.reason, ended_at=now, retrying=frozenset()
        )

    def with_finished(self, job: FinishedJob) -> Self:
        history = [*self.status.history, job]
        if self.watches:
            del history[:-RECENT_JOBS]
        elif (old := len(history) - RECENT_JOBS - 1) >= 0:
            history[old] = history[old].for_the_report()
        return self.with_status(history=tuple(history), totals=self.status.totals.with_job(job))

    def with_launch(self, launch: LaunchRecord) -> Self:
        launches = (*self.status.launches, launch)
        return self.with_status(
            launches=launches[-RECENT_JOBS:] if self.watches else launches,
            totals=self.status.totals.with_launch(launch),
        )
