"""A conversation with one agent. Its log and its sandbox exist only here.

Each turn has a process of its own, so that nothing runs in a worktree while the work is committed.
"""

import asyncio
import uuid
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from pathlib import Path

from kanban_desktop.agents import sandboxing
from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.driver import Ability
from kanban_desktop.agents.events import AgentEvent, TurnEnded, TurnEnding, TurnState
from kanban_desktop.agents.pictures import Picture, PictureQueue
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.running_turn import RunningTurn, TurnLimits
from kanban_desktop.agents.spawn import Adapt, api_key_of, spawn
from kanban_desktop.agents.transcript import Transcript, TranscriptWriter
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.process.process_tree import marks
from kanban_desktop.sandbox.confinement import Confinement, SandboxSpec
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings


@dataclass(frozen=True)
class LaunchSpec:
    """Where an agent belongs, and within what bounds it runs."""

    board: Path
    session: str
    variables: Mapping[str, str]
    settings: Settings
    sandbox_spec: SandboxSpec
    adapt: Adapt = dict


class AgentSession:
    """Use it from the event loop's thread."""

    def __init__(
        self, agent: Agent, request: AgentRequest, transcript: Transcript, stop: asyncio.Event
    ) -> None:
        self.agent, self.request, self.stop = agent, request, stop
        self.log = TranscriptWriter(transcript)
        # Empty until the CLI has named one that can be resumed.
        self.conversation, self.cost = request.resume, request.cost_before
        # What people have written, and the agent has not had.
        self.unheard: list[str] = []
        self.pictures = PictureQueue()
        # All that it was to be told, and how many of those its conversation has had.
        self._prompts: list[str] = []
        self._delivered = 0
        self._running: RunningTurn | None = None
        self._cancelled: TurnEnding | None = None
        # Of its latest turn.
        self.confinement = Confinement()

    @property
    def told(self) -> str:
        return "\n".join(self._prompts)

    def forget_conversation(self) -> None:
        self.conversation, self.cost = "", 0

    def offer_pictures(self, pictures: Sequence[Picture]) -> None:
        """They go with the next prompt or note, if the CLI takes any."""
        if self.agent.driver.can(Ability.TAKE_PICTURES):
            self.pictures.offer(pictures)

    def _request_for(self, prompt: str) -> AgentRequest:
        if prompt not in self._prompts[self._delivered :]:
            self._prompts.append(prompt)
        if not self.conversation:
            self.pictures.seen.clear()
        request = replace(self.request, pictures=tuple(self.pictures.for_prompt()))
        if self.conversation:
            new = "\n".join(self._prompts[self._delivered :])
            return replace(request, prompt=new, resume=self.conversation, cost_before=self.cost)
        # An agent that cannot resume a conversation needs all that it was told.
        fresh_id = str(uuid.uuid4()) if self.agent.driver.can(Ability.TAKE_ID) else ""
        return replace(request, prompt=self.told, resume="", cost_before=0, fresh_id=fresh_id)

    async def _start(self, request: AgentRequest, spec: LaunchSpec) -> AgentProcess:
        driver = self.agent.driver

        def adapt(inherited: Mapping[str, str]) -> Mapping[str, str]:
            return {**driver.default_variables(request), **spec.adapt(inherited)}

        variables = {**driver.variables(request), **spec.variables}
        marked = marks(spec.board, spec.session)
        own = sandboxing.own_sandbox(self.agent, spec.settings)
        arguments = [*driver.arguments(request), *(own.arguments if own else ())]
        return await spawn(self.agent, arguments, request.folder, marked, self.confinement, variables, adapt)

    def _learn(self, request: AgentRequest, state: TurnState) -> None:
        # A CLI may not have saved a conversation in which nothing happened.
        if state.began:
            self._delivered = len(self._prompts)
            self.pictures.note_delivery(of_notes_too=not self.unheard)
            if is_argument(named := state.conversation or request.fresh_id):
                self.conversation = named
        self.cost += state.spent.cost_usd or 0

    async def turn(self, prompt: str, spec: LaunchSpec) -> AsyncGenerator[AgentEvent]:
        """Close it when done. While the caller awaits anything else, no timeout is looked at."""
        _, key = await asyncio.to_thread(api_key_of, self.agent)
        async with AsyncExitStack() as stack:
            try:
                entering = sandboxing.confined_agent(self.agent, spec.sandbox_spec, spec.settings)
                self.confinement = await stack.enter_async_context(entering)
                is_sandboxed = bool(self.confinement.sandbox)
                request = replace(self._request_for(prompt), api_key=key, is_sandboxed=is_sandboxed)
                process = await self._start(request, spec)
            except (OSError, ValueError, BoardError) as error:
                words = Message("It could not be started: {error}.", error=error)
                yield TurnEnded(TurnEnding.NOT_STARTED, TurnState(), words)
                return
            async for event in await stack.enter_async_context(
                aclosing(self._follow(request, process, spec))
            ):
                yield event

    async def _follow(
        self, request: AgentRequest, process: AgentProcess, spec: LaunchSpec
    ) -> AsyncGenerator[AgentEvent]:
        idle_s, total_s = (
            spec.settings.get(one) * 60 for one in (declared.IDLE_MINUTES, declared.STAGE_MINUTES)
        )
        limits = TurnLimits(idle_s, total_s, self.stop)
        self._running = running = RunningTurn(
            self.agent.driver, request, process, self.log, self.unheard, self.pictures, limits
        )
        if self._cancelled:
            running.cut_short(self._cancelled)
        try:
            async with aclosing(running.events()) as events:
                async for event in events:
                    if isinstance(event, TurnEnded):
                        self._learn(request, event.state)
                    yield event
        finally:
            self._running = self._cancelled = None

    def steer(self, note: str) -> None:
        """The note stays in `unheard` until the agent has it, which for some CLIs is never in this turn."""
        self.unheard.append(note)
        if self._running:
            self._running.turn.steer()

    def respond(self, request_id: str, *, allow: bool) -> None:
        if self._running:
            self._running.turn.respond(request_id, allow=allow)

    def withdraw_cancel(self) -> None:
        self._cancelled = None

    def cancel(self, ending: TurnEnding = TurnEnding.INTERRUPTED) -> None:
        """Ends the turn, or the one that is about to begin, and keeps the conversation."""
        self._cancelled = ending
        if self._running:
            self._running.cut_short(ending)
