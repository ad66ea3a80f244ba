"""The one place that holds a run's current state."""

import asyncio
from collections.abc import Callable
from typing import Any

from kanban_desktop.loop.run_state import RunState
from kanban_desktop.loop.status import RunStatus


class RunTracker:
    """Read `state` and pass its successor to `update` with no `await` between, or a change may be lost."""

    def __init__(self, state: RunState, on_status: Callable[[RunStatus], None]) -> None:
        self.state, self._on_status = state, on_status
        # Set when the run should plan again.
        self.changed = asyncio.Event()

    @property
    def status(self) -> RunStatus:
        return self.state.status

    def update(self, state: RunState) -> None:
        before, self.state = self.state, state
        if state.scope is not before.scope:
            self.changed.set()
        if state.status != before.status:
            self._on_status(state.status)

    def publish(self, **changes: Any) -> None:
        self.update(self.state.with_status(**changes))

    def set_aside(self, card_id: str, why: str) -> None:
        self.update(self.state.with_card_set_aside(card_id, why))
