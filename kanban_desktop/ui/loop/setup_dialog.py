"""The guided first run: the project, an agent, the checks, and a rehearsal of them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.delivery.run_command import RunOffer
from kanban_desktop.loop import project_setup, setup_trial
from kanban_desktop.loop.setup_plan import ChecksSource, SetupPlan, SetupProblem, SetupProblemKind
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import visible
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop import rehearsal_view
from kanban_desktop.ui.loop.agent_choice import AgentDialog, title_of
from kanban_desktop.ui.loop.sandbox_step import SandboxStep
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
)
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.parts.progress import Progress
from kanban_desktop.ui.parts.steps import GuideStep
from kanban_desktop.ui.review.run_command_form import RunCommandField
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.workspace.check_profile import CheckCommand

_SOURCES = {
    ChecksSource.KEPT: tr("The board's own"),
    ChecksSource.DETECTED: tr("Proposed from the project's files"),
    ChecksSource.AGENT: tr("Proposed by the agent"),
    ChecksSource.TYPED: tr("As you typed them"),
}


class Ending(IntEnum):
    CLOSED = 0
    START = 1
    START_WITHOUT_CHECKS = 2
    RUN_ANYWAY = 3
    ADD_A_CARD = 4


def _box(problem: SetupProblem, tone: str = Tone.BAD) -> QWidget:
    return rehearsal_view.problem_box(problem.cause, problem.advice, tone)


def _caption(command: CheckCommand) -> QWidget:
    name = tr("{command}, in {cwd}", command=command.id, cwd=command.cwd) if command.cwd else command.id
    return paragraph(visible(name), "section")


class SetupDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: BoardSession,
        open_transcript: Callable[[str], object],
        *,
        starting: bool,
    ) -> None:
        """`starting` says that the person has asked for a run, which this comes before."""
        super().__init__(parent)
        self._session, self._open_transcript, self._starting = session, open_transcript, starting
        self.plan: SetupPlan | None = None
        # `result` is a method of every dialog.
        self.result_: Rehearsal | None = None
        self._task: asyncio.Task[None] | None = None
        self._is_busy = self._is_closed = self._was_stopped = False
        self._fields: dict[str, TextField] = {}
        self._run_field: RunCommandField | None = None
        self._wants_hook = self._wants_merge_driver = True

        self.project, self.agent = GuideStep(1, tr("Project")), GuideStep(2, tr("Agent"))
        self.checks, self.rehearsal = GuideStep(3, tr("Checks")), GuideStep(4, tr("Rehearsal"))
        self.sandbox = SandboxStep(5, session)
        self.sandbox.changed.connect(self._scroll_down)
        self._look_again = button(tr("Look again"), partial(self._do, self._survey), "link")
        self._change = button(tr("Change…"), partial(self._do, self._choose_agent), "link")
        self._ask = button(tr("Let the agent propose them"), partial(self._do, self._read_by_agent), "link")
        for step, link in (
            (self.project, self._look_again),
            (self.agent, self._change),
            (self.checks, self._ask),
        ):
            step.head.addWidget(link)
        self._reading, self.progress = Progress(), Progress()
        self.checks.body.addWidget(self._reading)
        self.rehearsal.body.addWidget(self.progress)

        self.problem = paragraph(tone=Tone.BAD)
        self._without = button(tr("Start without checks"), partial(self.done, Ending.START_WITHOUT_CHECKS))
        self._anyway = button(tr("Run anyway"), partial(self.done, Ending.RUN_ANYWAY))
        self._close = button(tr("Cancel"), self.reject)
        self.go_ahead = button("", self._go_ahead, "primary")
        self.go_ahead.setDefault(True)

        title = tr("Set up {project} for its first night", project=session.board.folder.project.name)
        about = tr(
            "Each card gets a worktree of its own, and the project's tests judge the agent's work there."
        )
        head = column(
            paragraph(title, "heading"), paragraph(about, "muted"), spacing=4, margins=(24, 22, 24, 14)
        )
        steps = (self.project, self.agent, self.checks, self.rehearsal, self.sandbox)
        self._scroll = scrolling(column(*steps, STRETCH, spacing=0, margins=(24, 6, 24, 12)))
        buttons = row(self._without, self._anyway, STRETCH, self._close, self.go_ahead)
        layout = column(head, spacing=0)
        layout.addWidget(self._scroll, 1)
        layout.addWidget(frame(column(self.problem, buttons, margins=(24, 12, 24, 14)), "bottom"))
        self.setLayout(layout)
        self.setWindowTitle(tr("Set up the project"))
        self.resize(680, min(600, self.screen().availableSize().height() - 60))
        self.project.show_state(Tone.ACCENT, tr("Looking…"))
        self._do(self._survey)

    def done(self, result: int) -> None:
        self._is_closed = True
        self._reading.stop()
        self.progress.stop()
        self.sandbox.stop()
        super().done(result)

    async def settled(self) -> None:
        """After it is closed, until nothing that it started is left."""
        if self._task:
            await asyncio.wait([self._task])
        await self.sandbox.settled()

    def _do(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                if not self._is_closed:
                    await work()
            except BoardError as error:
                self.problem.setText(translate(str(error)))
            finally:
                self._is_busy = False
                self._show_buttons()
                self._focus_next()

        if not self._is_busy:
            self._is_busy = True
            self.problem.clear()
            self._show_buttons()
            self._task = self._session.tasks.spawn(run())

    async def _survey(self) -> None:
        self.result_, self._was_stopped = None, False
        self._show(await asyncio.to_thread(project_setup.survey, self._session.board.folder))

    async def _choose_agent(self) -> None:
        assert self.plan
        dialog = AgentDialog(self, self.plan.agents, tr("Choose"), self.plan.agent)
        dialog.remember.hide()
        if await finished(dialog):
            self.plan = replace(self.plan, agent=dialog.chosen())
            await asyncio.to_thread(setup_trial.save_agent, self.plan)
            self._show_agent(self.plan)

    async def _read_by_agent(self) -> None:
        plan, earlier = self.plan, self.result_
        assert plan and plan.reader
        words = tr("{reader} is reading the project…", reader=plan.reader.label)
        if read := await self._reading.follow(
            words, lambda stop: setup_trial.read_by_agent(plan, stop, earlier)
        ):
            self.result_ = None
            self._show(read)

    def _as_typed(self, plan: SetupPlan) -> SetupPlan:
        shown = {one.id: visible(one.line) for one in plan.checks}
        typed = {name: field.text() for name, field in self._fields.items()}
        edited = {name: line for name, line in typed.items() if line != shown.get(name)}
        plan = project_setup.with_lines(plan, edited) if edited else plan
        return project_setup.with_hook(plan) if self._wants_hook else plan

    async def _try_out(self) -> None:
        assert self.plan
        plan, again = self._as_typed(self.plan), self.result_ is not None
        if command := self._run_field and self._run_field.command():
            plan = await asyncio.to_thread(setup_trial.approve_run, plan, command)
        elif plan.run.needs_approval:
            plan = replace(plan, run=RunOffer())
        if self._wants_merge_driver:
            plan = await asyncio.to_thread(setup_trial.install_merge_driver, plan)
        self.result_, self._was_stopped = None, False
        self._show(plan)
        self.checks.show_state(Tone.GOOD, _SOURCES[plan.source])
        self.rehearsal.show_state(Tone.ACCENT, "")

        async def work(stop: asyncio.Event) -> Rehearsal:
            await asyncio.to_thread(setup_trial.save_agent, plan)
            return await setup_trial.try_out(
                self._session.board, plan, stop, self.progress.doing, again=again
            )

        self._scroll_down()
        try:
            self.result_ = await self.progress.follow(tr("Making a fresh worktree"), work)
            self._was_stopped = self.result_ is None
        finally:
            self._show(await asyncio.to_thread(project_setup.as_saved, plan))
            self._scroll_down()

    def _focus_next(self) -> None:
        empty = (field for field in self._fields.values() if not field.text())
        next(empty, self.go_ahead).setFocus()

    def _scroll_down(self) -> None:
        """Once the layout has made room."""
        bar = self._scroll.verticalScrollBar()
        QTimer.singleShot(50, self, lambda: bar.setValue(self.rehearsal.y() - 6))

    def _edited(self) -> None:
        if self.result_ and self.plan:
            self.result_ = None
            self._show_rehearsal(self.plan)
        self._show_buttons()

    def _failure(self) -> SetupProblem | None:
        return setup_trial.problem_in(self.plan, self.result_) if self.plan and self.result_ else None

    @property
    def _is_ready(self) -> bool:
        return bool(self.plan and self.result_ and not self._failure() and not self.plan.problems)

    def _has_cards(self) -> bool:
        return any(True for _ in self._session.snapshot)

    def _go_ahead(self) -> None:
        if self._is_ready:
            self.done(Ending.START if self._starting or self._has_cards() else Ending.ADD_A_CARD)
        elif self.result_ and not self._failure():
            self._do(self._choose_agent)
        else:
            self._do(self._try_out)

    def _show(self, plan: SetupPlan) -> None:
        self.plan = plan
        self._show_project(plan)
        self._show_agent(plan)
        self._show_checks(plan)
        self._show_rehearsal(plan)
        self._show_buttons()

    def _show_project(self, plan: SetupPlan) -> None:
        if plan.git_problem:
            self.project.show_state(Tone.BAD, "", [_box(plan.git_problem)])
            return
        summary = tr("Cards start from {base}, and land there", base=plan.base) if plan.base else ""
        lines: list[QWidget] = (
            [paragraph(" · ".join(map(translate, plan.parts)), "small")] if plan.parts else []
        )
        lines += [paragraph(translate(text), "small", Tone.WARNING) for text in plan.warnings]
        lines += [self._merge_driver_offer()] if plan.lacks_merge_driver else []
        self.project.show_state(Tone.WARNING if plan.warnings else Tone.GOOD, summary, lines)

    def _merge_driver_offer(self) -> QWidget:
        def toggled(wanted: bool) -> None:
            self._wants_merge_driver = wanted

        box = QCheckBox(tr("Have git merge the board's cards by field, in this clone"))
        box.setChecked(self._wants_merge_driver)
        box.toggled.connect(toggled)
        return box

    def _show_agent(self, plan: SetupPlan) -> None:
        if problem := plan.agent_problem:
            self.agent.show_state(Tone.WARNING, "", [_box(problem, Tone.WARNING)])
        else:
            about = tr("It works under your account, and can edit the project's files and run commands.")
            self.agent.show_state(Tone.GOOD, title_of(plan.agent, plan.agents), [paragraph(about, "small")])

    def _field(self, name: str, line: str) -> TextField:
        field = TextField(
            tr("Command of {name}", name=name), tr("Command, such as npm test"), enter_submits=True
        )
        field.setFont(theme.fixed_font())
        field.start_with(visible(line))
        field.typed.connect(self._edited)
        field.submitted.connect(self.go_ahead.click)
        self._fields[name] = field
        return field

    def _hook_offer(self, plan: SetupPlan) -> list[QWidget]:
        def toggled(wanted: bool) -> None:
            self._wants_hook = wanted
            self._edited()

        box = QCheckBox(tr("Also run my pre-commit hook on each card's changes"))
        box.setChecked(self._wants_hook)
        box.toggled.connect(toggled)
        text = tr(
            "{visible}, as the base branch has it. Otherwise landings pass over it.",
            visible=visible(plan.hook),
        )
        return [box, paragraph(text, "small")]

    def _run_offer(self, command: CheckCommand) -> list[QWidget]:
        self._run_field = field = RunCommandField(command)
        field.typed.connect(self._edited)
        field.submitted.connect(self.go_ahead.click)
        text = tr("Try it starts this in a card's worktree. It is not rehearsed, and you can leave it empty.")
        return [label(tr("Run command"), "section"), field, paragraph(text, "small")]

    def _show_checks(self, plan: SetupPlan) -> None:
        self._fields, self._run_field = {}, None
        parts: list[QWidget] = [paragraph(plan.reason[:600], "small")] if plan.reason else []
        if problem := plan.checks_problem:
            parts.insert(0, _box(problem, Tone.WARNING))
        if plan.setup:
            (setup := paragraph(visible(plan.setup.line))).setFont(theme.fixed_font())
            parts += [label(tr("Setup command"), "section"), frame(row(setup, margins=(9, 7, 9, 7)), "box")]
        for command in plan.checks:
            parts += [_caption(command), self._field(command.id, command.line)]
        if problem and problem.kind == SetupProblemKind.NO_CHECKS:
            parts += [label(tr("The command that runs the tests"), "section"), self._field("tests", "")]
        if plan.hook and not plan.checks_the_hook:
            parts += self._hook_offer(plan)
        if plan.run.command:
            parts += self._run_offer(plan.run.command)
        if problem:
            self.checks.show_state(Tone.WARNING, "", parts)
        elif plan.is_approved or self.result_:
            self.checks.show_state(Tone.GOOD, _SOURCES[plan.source], parts)
        else:
            text = tr("They run under your account. What you approve is saved for this board only.")
            self.checks.show_state(Tone.ACCENT, _SOURCES[plan.source], [*parts, paragraph(text, "small")])

    def _show_rehearsal(self, plan: SetupPlan) -> None:
        self.sandbox.follow(plan, None if self._failure() or self._is_closed else self.result_)
        if not (result := self.result_):
            text = tr(
                "Makes a fresh worktree with the project's dependencies, runs the checks there, "
                "and sees whether they notice broken code. No agent is launched."
            )
            tone: str = Tone.ACCENT if plan.can_be_tried and plan.is_approved else Tone.QUIET
            self.rehearsal.show_state(
                tone, tr("Stopped") if self._was_stopped else "", [paragraph(text, "small")]
            )
            return
        tone, words = rehearsal_view.verdict(result)
        parts = rehearsal_view.findings(result, self._open_transcript)
        if failure := self._failure():
            tone, words, parts = Tone.BAD, "" if result.ready else words, [_box(failure), *parts]
        self.rehearsal.show_state(tone, words, parts)

    def _next_step(self, plan: SetupPlan | None) -> str:
        if self._is_ready:
            return tr("Start loop") if self._starting or self._has_cards() else tr("Add the first card")
        if self.result_:
            return tr("Rehearse again") if self._failure() else tr("Choose the agent…")
        is_as_approved = (
            plan
            and plan.is_approved
            and not (plan.hook and self._wants_hook)
            and not (self._run_field and (plan.run.needs_approval or self._run_field.is_edited))
            and [one.text() for one in self._fields.values()] == [visible(one.line) for one in plan.checks]
        )
        return tr("Rehearse") if is_as_approved else tr("Approve and rehearse")

    def _show_buttons(self) -> None:
        plan, is_idle, failure = self.plan, not self._is_busy, self._failure()
        has_commands = any(field.text().strip() for field in self._fields.values())
        self.go_ahead.setText(self._next_step(plan))
        self.go_ahead.setEnabled(is_idle and has_commands and bool(plan and not plan.git_problem))
        self._close.setText(tr("Close") if self.result_ else tr("Cancel"))
        self._without.setVisible(self._starting and is_idle and bool(plan and not plan.saved_profile))
        self._anyway.setVisible(self._starting and is_idle and bool(failure and plan and plan.saved_profile))
        self._look_again.setVisible(is_idle and bool(not plan or plan.problems or plan.warnings or failure))
        self._change.setVisible(is_idle and plan is not None)
        self._ask.setVisible(is_idle and bool(plan and plan.reader and (plan.checks_problem or failure)))
        self.problem.setVisible(bool(self.problem.text()))
        for field in filter(None, (*self._fields.values(), self._run_field)):
            field.setReadOnly(not is_idle)
