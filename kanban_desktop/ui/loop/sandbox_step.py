"""The guide's last step: the rehearsal again in the sandbox, which is offered if that passes."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.loop import sandbox_terms, sandbox_trial
from kanban_desktop.loop.sandbox_trial import SandboxTrial
from kanban_desktop.loop.setup_plan import SetupPlan
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.sandbox import availability, openings
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, frame, paragraph, row
from kanban_desktop.ui.parts.progress import Progress
from kanban_desktop.ui.parts.steps import GuideStep
from kanban_desktop.ui.session import BoardSession


class SandboxStep(GuideStep):
    """It holds nothing up: the loop can be started while it is still trying."""

    # It has something new to show.
    changed = Signal()

    def __init__(self, number: int, session: BoardSession) -> None:
        super().__init__(number, tr("Sandbox"), is_last=True)
        self._session = session
        self._outside: Rehearsal | None = None
        self._is_on = False
        self._tasks: list[asyncio.Task[Any]] = []
        self.progress = Progress()
        self.body.addWidget(self.progress)

    async def settled(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    def stop(self) -> None:
        self._outside = None
        self.progress.stop()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(self._session.tasks.spawn(work))

    def follow(self, plan: SetupPlan, passed: Rehearsal | None) -> None:
        """`passed` is the rehearsal without the sandbox, once there is a good one."""
        if passed and passed is self._outside:
            return
        self.stop()
        if self._is_on or availability.is_set_on(plan.settings):
            self._show_as_on()
        elif not sandbox_trial.is_to_be_offered(plan.settings):
            self.show_state(
                Tone.QUIET, tr("Off"), [paragraph(tr("Settings has the switch for it."), "small")]
            )
        else:
            text = tr("A rehearsal that passes is made again in a sandbox, which stays off until you say so.")
            self.show_state(Tone.QUIET, "", [paragraph(text, "small")])
            if passed:
                self._outside = passed
                self._spawn(self._try(plan, passed))

    def _show_as_on(self) -> None:
        about = sandbox_trial.OFFER if availability.uses_bubblewrap() else sandbox_terms.WITHOUT_BUBBLEWRAP
        self.show_state(Tone.GOOD, tr("On"), [paragraph(translate(about), "small")])

    async def _try(self, plan: SetupPlan, outside: Rehearsal) -> None:
        if outside is not self._outside:
            return
        self.show_state(Tone.ACCENT, "", [])
        trial = await self.progress.follow(
            tr("Rehearsing in the sandbox"),
            lambda stop: sandbox_trial.try_out(
                self._session.board, plan.agent, outside, stop, self.progress.doing
            ),
        )
        if outside is self._outside:
            self._show_trial(plan, outside, trial)
            self.changed.emit()

    def _show_trial(self, plan: SetupPlan, outside: Rehearsal, trial: SandboxTrial | None) -> None:
        async def allow_and_try() -> None:
            if trial and trial.wanted:
                await asyncio.to_thread(openings.allow, plan.folder.project, list(trial.wanted))
            await self._try(plan, outside)

        if trial and not trial.problem:
            turn_on = button(tr("Turn the sandbox on"), lambda: self._spawn(self._turn_on()))
            about = paragraph(translate(sandbox_trial.OFFER), "small")
            self.show_state(
                Tone.ACCENT, tr("The checks do as well in it"), [about, frame(row(turn_on, STRETCH))]
            )
            return
        words = tr("Allow that, and try again") if trial and trial.wanted else tr("Try again")
        parts: list[QWidget] = [paragraph(translate(trial.problem), "small")] if trial else []
        parts.append(frame(row(button(words, lambda: self._spawn(allow_and_try())), STRETCH)))
        self.show_state(Tone.WARNING if trial else Tone.QUIET, tr("Off"), parts)

    async def _turn_on(self) -> None:
        await asyncio.to_thread(sandbox_trial.turn_on)
        self._is_on = True
        self._show_as_on()
