"""What an attempt shares with whoever does its work, be that an agent CLI or a chat."""

import asyncio
from dataclasses import dataclass, field

from kanban_desktop.agents.output import TOOL_CALLS, OutputKind, OutputLine
from kanban_desktop.agents.transcript import Transcript, read_tail
from kanban_desktop.loop import prompts
from kanban_desktop.loop.attempt_context import AttemptContext
from kanban_desktop.loop.attempt_workspace import AttemptWorkspace
from kanban_desktop.loop.outcome import AttemptOutcome, UnfinishedError
from kanban_desktop.loop.routing_state import Route
from kanban_desktop.loop.turn_supervisor import TurnSupervisor
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import SandboxKind, SandboxRefusal
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import ActorKind, Cause, Outcome
from kanban_desktop.ops import loop_stages
from kanban_desktop.ops.board import Board
from kanban_desktop.process.bubblewrap import Mount
from kanban_desktop.sandbox import refusals
from kanban_desktop.sandbox.confinement import Confinement
from kanban_desktop.settings import declared
from kanban_desktop.store import disk

_SEARCHED_BYTES = 512 * 1024


@dataclass
class AgentConversation:
    """One attempt's dealings with whoever does the work."""

    board: Board
    stage: str
    route: Route
    context: AttemptContext
    transcript: Transcript
    stop: asyncio.Event
    workspace: AttemptWorkspace
    # It was ended from outside, and may have been at work without having said so yet.
    cut_off: bool = False
    usage: Usage | None = None
    refused_thinking: bool = False
    # A person interrupted it, and did not have it go on.
    was_left: bool = False
    # While an agent CLI is at work.
    supervisor: TurnSupervisor | None = None
    relay: Mount | None = None
    # Of the latest launch.
    confinement: Confinement = field(default_factory=Confinement)

    def begin(self) -> None:
        """Before each dispatch."""
        if self.stop.is_set():
            raise UnfinishedError(AttemptOutcome(Outcome.STOPPED, cause=Cause.CANCELLED))
        if refusal := self.context.spend():
            raise UnfinishedError(AttemptOutcome(Outcome.BUDGET, refusal))

    async def commit_work(self, card: Card) -> None:
        try:
            await self.workspace.commit_work(card)
        except BoardError as error:
            reason = Message("The agent's work could not be committed. {error}", error=error)
            raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.ERROR)) from error

    def prompt_paths(self) -> prompts.PromptPaths:
        workspace = self.workspace
        return prompts.PromptPaths(
            self.board.folder,
            workspace.folder,
            workspace.is_worktree,
            workspace.conflicts,
            workspace.briefing,
            workspace.checkout_top,
            self.context.settings.get(declared.STAGE_INSTRUCTIONS, stage=self.stage),
            self.context.sandbox is SandboxKind.BUBBLEWRAP,
        )

    def sandbox_refusals(self) -> list[SandboxRefusal]:
        """Those that the transcript shows. Blocks."""
        if not self.confinement.spec:
            return []
        lines = read_tail(self.transcript.path, most_bytes=_SEARCHED_BYTES).lines
        output = "\n".join(line.text for line in lines if line.kind not in (*TOOL_CALLS, OutputKind.MORE))
        return refusals.found_in(output, self.confinement)

    def note(self, *texts: str) -> None:
        with disk.saving(Message("the transcript")):
            self.transcript.write(OutputLine(OutputKind.NOTE, text) for text in texts)

    def remark(self, card: Card, kind: EventType, heading: str, text: str) -> None:
        self.board.acting_as(Actor(ActorKind.LOOP)).call(loop_stages.remark, card.id, kind, heading, text)
        self.note(joined(": ", [heading, text]))
