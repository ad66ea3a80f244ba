"""Which agent, model and thinking level a dispatch gets, and what follows a failure. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.agent_names import CURSOR_OTHER, NATIVE, ORCHESTRATOR
from kanban_desktop.model.card import Card
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.message import Message
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import (
    AGENT_STAGES,
    Cause,
    Stage,
)
from kanban_desktop.settings import declared, model_resolution
from kanban_desktop.settings.files import Settings
from kanban_desktop.settings.model_resolution import Resolved, ValueSource

# A reset that is due but has not happened is asked about again after this long.
_RETRY_MS = 60_000


@dataclass(frozen=True)
class RoutingPolicy:
    # An agent's name, or the orchestrator.
    choice: str
    # Those whose program was found.
    available: frozenset[str]
    settings: Settings
    # The stages that the pick is for.
    stages: tuple[str, ...] = AGENT_STAGES
    # Those that the orchestrator chooses among, in the order that breaks a tie.
    candidates: tuple[str, ...] = NATIVE

    @property
    def orchestrates(self) -> bool:
        return self.choice == ORCHESTRATOR

    @property
    def can_switch(self) -> bool:
        return self.orchestrates or bool(self.settings.get(declared.FALLBACK))


class FollowUp(StrEnum):
    """What comes after an attempt."""

    NOTHING = ""
    # The same stage again, by another agent or after a reset.
    SWITCH = "switch"
    # The same stage again, by a stronger model.
    ESCALATE = "escalate"
    END_RUN = "end"


class Unavailability(NamedTuple):
    """Why an agent takes no more work."""

    why: str
    resets_at: int | None = None
    # Whether it is back as soon as that time passes, and not only after a wait for it.
    returns: bool = False


@dataclass(frozen=True)
class RoutingMemory:
    """What one run has learnt."""

    out: Mapping[str, Unavailability] = field(default_factory=dict)
    # (card, agent) -> the models whose attempt was inconclusive
    tried: Mapping[tuple[str, str], frozenset[str]] = field(default_factory=dict)

    def with_out(self, agent: str, out: Unavailability) -> "RoutingMemory":
        return replace(self, out={**self.out, agent: out})

    def with_tried(self, card: str, agent: str, model: str) -> "RoutingMemory":
        tried = self.tried.get((card, agent), frozenset()) | {model}
        return replace(self, tried={**self.tried, (card, agent): tried})

    def after_wait(self, now: int) -> "RoutingMemory":
        return replace(
            self, out={name: out for name, out in self.out.items() if (out.resets_at or now + 1) > now}
        )

    def why_out(self, agent: str, now: int) -> Unavailability | None:
        out = self.out.get(agent)
        return None if out and out.returns and out.resets_at and out.resets_at <= now else out


class AgentChoice(NamedTuple):
    # Empty when no agent can take work.
    agent: str
    # For the orchestrator: why this one.
    why: str = ""
    # Every agent considered, in order, each with its figure or the reason for passing over it.
    ranking: tuple[str, ...] = ()
    # With no agent: the soonest time at which one is known to come back.
    resets_at: int | None = None


def _not_considered(policy: RoutingPolicy, agent: str) -> str:
    if agent in policy.settings.get(declared.EXCLUDED):
        return Message("left out in the settings")
    if agent not in policy.available:
        return Message("not found")
    has_model = any(
        model_resolution.of_stage(model_resolution.MODEL, stage, agent, policy.settings).value
        for stage in policy.stages
    )
    # With no model named, it would only be Auto a second time.
    return Message("no model is set for it") if agent == CURSOR_OTHER and not has_model else ""


def agent_of_stage(stage: str, settings: Settings) -> str:
    """Empty if the settings leave it to the loop's agent."""
    verifier = settings.get(declared.VERIFIER) if stage == Stage.VERIFICATION else ""
    return settings.get(declared.STAGE_AGENT, stage=stage) or verifier


def may_take_part(policy: RoutingPolicy) -> list[str]:
    settings = policy.settings
    if policy.orchestrates:
        names = [agent for agent in policy.candidates if not _not_considered(policy, agent)]
    else:
        names = [policy.choice, *settings.get(declared.FALLBACK)]
    stages = (one for one in AGENT_STAGES if one != Stage.VERIFICATION or settings.get(declared.VERIFY_CARDS))
    return list(dict.fromkeys(filter(None, [*names, *(agent_of_stage(stage, settings) for stage in stages)])))


def to_probe(policy: RoutingPolicy, memory: RoutingMemory, now: int) -> list[str]:
    considered = (
        agent for agent in policy.candidates if policy.orchestrates and not _not_considered(policy, agent)
    )
    return [agent for agent in considered if not memory.why_out(agent, now)]


def with_usage(memory: RoutingMemory, usage: Mapping[str, Usage | None], now: int) -> RoutingMemory:
    """A CLI at 0% is out until its reset, or for the run if it names none."""
    for agent, left in usage.items():
        if left and left.remaining <= 0 and (left.resets_at is None or left.resets_at > now):
            memory = memory.with_out(agent, Unavailability(Message("0% left"), left.resets_at, returns=True))
    return memory


def with_spent(
    policy: RoutingPolicy,
    memory: RoutingMemory,
    agent: str,
    stated_reset: int | None,
    usage: Usage | None,
    now: int,
) -> RoutingMemory:
    """Only the orchestrator comes back to a spent CLI by itself, and only to one whose usage it can read."""
    resets_at = stated_reset or (usage.resets_at if usage else None)
    if resets_at is not None and resets_at <= now:
        resets_at = now + _RETRY_MS
    return memory.with_out(
        agent,
        Unavailability(Message("its allowance is spent"), resets_at, policy.orchestrates and bool(usage)),
    )


def _rank(order: int, usage: Usage | None, now: int) -> tuple[tuple[float, ...], str]:
    """Allowance that is unused at a reset is lost, so the soonest to reset is spent first."""
    if usage is None or (usage.resets_at and usage.resets_at <= now):
        return (1, order), Message("usage unknown, so it is used until it stops")
    if usage.resets_at:
        figure = Message(
            "{remaining}% left, resets {time_of_day}",
            remaining=f"{usage.remaining:g}",
            time_of_day=time_of_day(usage.resets_at, now),
        )
        return (0, usage.resets_at, -usage.remaining, order), figure
    return (2, -usage.remaining, order), Message(
        "{remaining}% left, no reset time", remaining=f"{usage.remaining:g}"
    )


def pick(
    policy: RoutingPolicy, memory: RoutingMemory, usage: Mapping[str, Usage | None], now: int, stay: str = ""
) -> AgentChoice:
    """`stay` is the agent of an escalation, which keeps the card while it can take work."""
    order = (
        policy.candidates if policy.orchestrates else (policy.choice, *policy.settings.get(declared.FALLBACK))
    )
    passed: dict[str, str] = {}
    for agent in dict.fromkeys(order):
        if out := memory.why_out(agent, now):
            passed[agent] = out.why + (
                Message(" until {time_of_day}", time_of_day=time_of_day(out.resets_at, now))
                if out.resets_at
                else ""
            )
        elif policy.orchestrates and (why := _not_considered(policy, agent)):
            passed[agent] = why
        # A missing first choice is a fault to report, not a reason to switch.
        elif agent not in policy.available and agent != policy.choice:
            passed[agent] = Message("not found")
    eligible = dict.fromkeys((agent for agent in order if agent not in passed), "")
    if policy.orchestrates:
        ranks = sorted((*_rank(order.index(agent), usage.get(agent), now), agent) for agent in eligible)
        eligible = {agent: figure for _, figure, agent in ranks}
    lines = [
        Message("{agent}: {figure}", agent=agent, figure=figure)
        for agent, figure in eligible.items()
        if figure
    ]
    ranking = (
        *lines,
        *(Message("{agent}: passed over, {why}", agent=agent, why=why) for agent, why in passed.items()),
    )
    if not eligible:
        resets = (out.resets_at for agent, out in memory.out.items() if agent in passed and out.resets_at)
        return AgentChoice("", ranking=ranking, resets_at=min(resets, default=None))
    agent = stay if stay in eligible else next(iter(eligible))
    return AgentChoice(agent, eligible[agent], ranking)


def next_model(
    settings: Settings, memory: RoutingMemory, card: Card, stage: str, agent: str, current: str
) -> str:
    """The rung to try if the attempt on `current` is inconclusive, or nothing."""
    pinned = (
        model_resolution.resolve(model_resolution.MODEL, card, stage, agent, settings).source
        == ValueSource.CARD
    )
    if not settings.get(declared.ESCALATE) or (pinned and not settings.get(declared.ESCALATE_CARD_MODELS)):
        return ""
    ladder = settings.get(declared.LADDER, agent=agent)
    above = ladder[ladder.index(current) + 1 :] if current in ladder else ladder
    tried = memory.tried.get((card.id, agent), frozenset()) | {current}
    return next((model for model in above if model not in tried), "")


def model_for(card: Card, stage: str, agent: str, settings: Settings, rung: str = "") -> Resolved:
    return (
        Resolved(rung, ValueSource.LADDER)
        if rung
        else model_resolution.resolve(model_resolution.MODEL, card, stage, agent, settings)
    )


def follows(policy: RoutingPolicy, cause: str, rung: str) -> FollowUp:
    if cause == Cause.ALLOWANCE:
        can_go_on = policy.can_switch or policy.settings.get(declared.WAIT_FOR_RESET)
        return FollowUp.SWITCH if can_go_on else FollowUp.END_RUN
    if cause in (Cause.BLOCKED, Cause.NO_EVIDENCE) and rung:
        return FollowUp.ESCALATE
    # Every other card would fail the same way.
    return FollowUp.END_RUN if cause == Cause.SIGN_IN and not policy.orchestrates else FollowUp.NOTHING
