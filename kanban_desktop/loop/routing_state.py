"""The router's effects for one run: its memory, the usage probes, and the retries that it has decided on."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kanban_desktop.agents import probes
from kanban_desktop.agents.custom import CustomCommand
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.loop import routing_policy
from kanban_desktop.loop.outcome import AttemptOutcome, without_advice
from kanban_desktop.loop.routing_policy import (
    AgentChoice,
    FollowUp,
    RoutingMemory,
    RoutingPolicy,
    Unavailability,
)
from kanban_desktop.model.agent_names import CHAT, NATIVE
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import STAGE_WORDS
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import (
    Cause,
    Outcome,
    Stage,
)
from kanban_desktop.settings import declared, model_resolution
from kanban_desktop.settings.files import Settings
from kanban_desktop.settings.model_resolution import Resolved, ValueSource

_USAGE_KEPT_MS = 60_000
_UNUSABLE = Unavailability(Message("it is signed out or cannot start"))


class Route(NamedTuple):
    """How one attempt is made."""

    name: str
    label: str
    # For a chat: the CLI to open, if any.
    agent: Agent | None
    model: Resolved
    thinking: Resolved
    applies_thinking: bool
    # The model that an inconclusive attempt would escalate to.
    next_model: str = ""
    # The event that starts it: STARTED, TOOK_OVER or ESCALATED.
    start: EventType = EventType.STARTED
    # Why an earlier attempt gave way to this one.
    interruption: str = ""
    why: str = ""
    ranking: tuple[str, ...] = ()

    @property
    def is_chat(self) -> bool:
        return self.name == CHAT

    @property
    def level(self) -> str:
        return self.thinking.value if self.applies_thinking else ""

    def account(self) -> str:
        """For the timeline: which values ran, and where they came from."""
        lines = [self.interruption]
        if self.why:
            lines.append(Message("Chosen by the orchestrator: {why}.", why=self.why))
        if self.model.value:
            lines.append(
                Message("Model: {model}, from {origin}", model=self.model.value, origin=self.model.origin)
            )
        if self.thinking.value:
            words = (
                Message("Thinking: {level}, from {origin}")
                if self.applies_thinking
                else Message("Thinking: {level}, from {origin}, not applied: {agent} does not take it")
            )
            lines.append(
                words.format(level=self.thinking.value, origin=self.thinking.origin, agent=self.label)
            )
        return joined("\n", lines)


class _Retry(NamedTuple):
    stage: str
    after: Route
    reason: str
    # The ladder's model for `after`'s agent, if the card has escalated.
    rung: str
    was_spent: bool = False


def policy_of(choice: str, agents: Mapping[str, Agent], settings: Settings) -> RoutingPolicy:
    found = frozenset(name for name, agent in agents.items() if agent.command)
    # A plain command may be for one board only. The ranking need not name each ACP agent that is not there.
    candidates = tuple(
        name
        for name, agent in agents.items()
        if name in NATIVE or (name in found and not isinstance(agent.driver, CustomCommand))
    )
    return RoutingPolicy(choice, found, settings, candidates=candidates)


class RoutingState:
    def __init__(
        self, choice: str, agents: Mapping[str, Agent], settings: Settings, clock: Callable[[], int]
    ) -> None:
        self.agents = agents
        self.policy = policy_of(choice, agents, settings)
        self._clock = clock
        self._memory = RoutingMemory()
        self._usage: dict[str, tuple[int, Usage | None]] = {}
        self._probe_errors: dict[str, str] = {}
        self._retries: dict[str, _Retry] = {}
        self._preferred: dict[str, str] = {}
        # (agent, model, level) that a CLI has refused, so that it costs one launch and not one for each card.
        self._refused: set[tuple[str, str, str]] = set()

    @property
    def retrying(self) -> frozenset[str]:
        return frozenset(self._retries)

    def use(self, settings: Settings) -> None:
        self.policy = replace(self.policy, settings=settings)

    def prefer(self, card_id: str, agent: str) -> None:
        """A person's choice for one card."""
        self._preferred[card_id] = agent

    def forget(self, card_id: str) -> None:
        self._retries.pop(card_id, None)

    def waited(self) -> None:
        self._memory = self._memory.after_wait(self._clock())
        self._usage.clear()

    async def _probe(self, name: str) -> None:
        usage = None
        self._probe_errors.pop(name, None)
        try:
            usage = await probes.usage(self.agents[name])
        except probes.ProbeError as error:
            self._probe_errors[name] = Message(
                "{name}: its usage could not be read. {error}", name=name, error=error
            )
        self._usage[name] = (self._clock(), usage)

    async def pick(self, card_id: str = "", stay: str = "", stage: str = "") -> AgentChoice:
        """`stay` is the agent whose conversation the card would go on with."""
        named = routing_policy.agent_of_stage(stage, self.policy.settings) if stage else ""
        if named and named not in self.agents:
            words = Message("The settings name {agent} for {stage}, and there is no such agent.")
            raise BoardError(words.format(agent=quoted(named), stage=STAGE_WORDS.get(stage, stage)))
        preferred = self._preferred.get(card_id, "")
        # Whoever is chosen for one card's work does not also get to verify it.
        for wished in (named, preferred) if stage == Stage.VERIFICATION else (preferred, named):
            if wished in self.agents and not self._memory.why_out(wished, self._clock()):
                return AgentChoice(wished)
        if self.policy.choice == CHAT:
            return AgentChoice(CHAT)
        names = routing_policy.to_probe(self.policy, self._memory, now := self._clock())
        stale = [
            name for name in names if name not in self._usage or now - self._usage[name][0] >= _USAGE_KEPT_MS
        ]
        await asyncio.gather(*map(self._probe, stale))
        usage, now = {name: self._usage[name][1] for name in names}, self._clock()
        self._memory = routing_policy.with_usage(self._memory, usage, now)
        retry = self._retries.get(card_id)
        policy = replace(self.policy, stages=(stage,)) if stage else self.policy
        picked = routing_policy.pick(
            policy, self._memory, usage, now, retry.after.name if retry and retry.rung else stay
        )
        return picked._replace(ranking=(*picked.ranking, *self._probe_errors.values()))

    def route(self, card: Card, stage: str, picked: AgentChoice) -> Route:
        settings, name = self.policy.settings, picked.agent
        if name == CHAT:
            opens = settings.get(declared.CHAT_OPENS)
            model, thinking = (
                model_resolution.resolve(axis, card, stage, opens, settings)
                for axis in (model_resolution.MODEL, model_resolution.THINKING)
            )
            return Route(
                CHAT, Message("Chat"), self.agents.get(opens), model, thinking, applies_thinking=True
            )
        agent, retry = self.agents[name], self._retries.get(card.id)
        retry = retry if retry and retry.stage == stage else None
        rung = retry.rung if retry and retry.after.name == name else ""
        model = routing_policy.model_for(card, stage, name, settings, rung)
        thinking = model_resolution.resolve(model_resolution.THINKING, card, stage, name, settings)
        applies = (
            agent.driver.can_apply(thinking.value)
            and (name, model.value, thinking.value) not in self._refused
        )
        route = Route(
            name, agent.label, agent, model, thinking, applies, why=picked.why, ranking=picked.ranking
        )
        route = route._replace(
            next_model=routing_policy.next_model(settings, self._memory, card, stage, name, model.value)
        )
        if retry and retry.was_spent and retry.after.name == name:
            return route._replace(
                interruption=Message("Resumed after the reset. {reason}", reason=retry.reason)
            )
        if retry and rung:
            before = retry.after.model.value or Message("its default model")
            return route._replace(
                start=EventType.ESCALATED,
                interruption=Message(
                    "Escalated from {before} to {rung}. {reason}",
                    before=before,
                    rung=rung,
                    reason=retry.reason,
                ),
            )
        if retry:
            return route._replace(
                start=EventType.TOOK_OVER,
                interruption=Message(
                    "Takes over from {after}. {reason}", after=retry.after.label, reason=retry.reason
                ),
            )
        return route

    def conclude(self, card_id: str, stage: str, route: Route, outcome: AttemptOutcome) -> FollowUp:
        """Learn from an attempt."""
        now, name, known = self._clock(), route.name, self._usage.get(route.name, (0, None))[1]
        self.forget(card_id)
        if outcome.usage:
            self._usage[name] = (now, known := outcome.usage)
        if outcome.refused_thinking:
            self._refused.add((name, route.model.value, route.thinking.value))
        if outcome.cause == Cause.ALLOWANCE:
            self._memory = routing_policy.with_spent(
                self.policy, self._memory, name, outcome.resets_at, known, now
            )
        elif outcome.kind is Outcome.INTERRUPTED:
            limited = Unavailability(
                Message("it is held up by a rate limit"), outcome.resets_at, returns=True
            )
            self._memory = self._memory.with_out(name, limited)
        elif outcome.cause == Cause.SIGN_IN or outcome.kind is Outcome.UNLAUNCHABLE:
            self._memory = self._memory.with_out(name, _UNUSABLE)
        elif outcome.cause in (Cause.BLOCKED, Cause.NO_EVIDENCE) or route.start is EventType.ESCALATED:
            self._memory = self._memory.with_tried(card_id, name, route.model.value)
        cause = Cause.ALLOWANCE if outcome.kind is Outcome.INTERRUPTED else outcome.cause
        follows = routing_policy.follows(self.policy, cause, route.next_model)
        if self.policy.orchestrates and outcome.is_unusable:
            self._memory, follows = self._memory.with_out(name, _UNUSABLE), FollowUp.SWITCH
        reason = shortened(without_advice(outcome.reason), 400)
        if follows is FollowUp.SWITCH:
            rung = route.model.value if route.model.source == ValueSource.LADDER else ""
            self._retries[card_id] = _Retry(stage, route, reason, rung, was_spent=True)
        elif follows is FollowUp.ESCALATE:
            if outcome.cause == Cause.BLOCKED:
                reason = Message("The last attempt was blocked: {reason}", reason=reason)
            self._retries[card_id] = _Retry(stage, route, reason, route.next_model)
        return follows
