"""How the agents of a run are paid, and whether the person has been told of a key that bills by use."""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.agents import probes
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.driver import Ability
from kanban_desktop.loop import routing_policy
from kanban_desktop.loop.routing_state import policy_of
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.settings import user_folders
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk


class AgentPayment(NamedTuple):
    name: str
    label: str
    payment: Payment
    # Only then can a cap hold it.
    reports_cost: bool
    # It has a subscription to go back to, if its key is withheld.
    has_plan: bool

    def in_words(self) -> str:
        return Message("{agent} is {paid}.", agent=self.label, paid=self.payment.in_words())

    def way_to_subscription(self) -> str:
        """A sentence to append to a command's warning. Empty if there is no such way."""
        command = f"kanban config set agents.{self.name}.ignore_api_key true"
        return f" To use your subscription: {command}" if self.has_plan else ""

    def as_json(self) -> dict[str, str | None]:
        return {"agent": self.label, "kind": self.payment.kind, "source": self.payment.source or None}


async def _payment_of(agent: Agent) -> AgentPayment:
    driver, payment = agent.driver, await probes.payment(agent)
    has_plan = driver.can(Ability.TELL_PAYMENT) and payment.source in driver.key_variables
    return AgentPayment(agent.name, agent.label, payment, driver.can(Ability.REPORT_COST), has_plan)


async def of_agents(agents: Iterable[Agent]) -> tuple[AgentPayment, ...]:
    """A custom agent's is its owner's business."""
    known = (agent for agent in agents if agent.command and not agent.driver.is_custom)
    return tuple(await asyncio.gather(*map(_payment_of, known)))


async def of_run(choice: str, agents: Mapping[str, Agent], settings: Settings) -> tuple[AgentPayment, ...]:
    names = routing_policy.may_take_part(policy_of(choice, agents, settings))
    return await of_agents(agents[name] for name in names if name in agents)


class Notice(StrEnum):
    """A warning in a terminal may have gone unread, so the window still asks."""

    ASKED = "asked"
    WARNED = "warned"


def _mark(one: AgentPayment, notice: Notice) -> Path:
    source = hashlib.sha256(one.payment.source.encode()).hexdigest()[:12]
    return user_folders.config_folder() / "metered" / f"{one.name}-{source}.{notice}"


def in_words(payments: Iterable[AgentPayment]) -> dict[str, str]:
    """By the agent's name."""
    return {one.name: one.payment.in_words() for one in payments}


def untold(payments: Iterable[AgentPayment], notice: Notice) -> list[AgentPayment]:
    return [
        one
        for one in payments
        if one.payment.kind is PaymentKind.METERED
        and not (_mark(one, notice).exists() or _mark(one, Notice.ASKED).exists())
    ]


def note_told(payments: Iterable[AgentPayment], notice: Notice) -> None:
    for one in payments:
        disk.replace_text(_mark(one, notice), f"{one.payment.source}\n")
