"""Who works on a card."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.columns import Column
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import AGENT_STAGES, CODE_STAGES, ActorKind, Stage

LEASE_MS = 15 * 60_000
STAGE_NAMES: dict[str, str] = {
    Stage.DEFINITION: Message("definition"),
    Stage.TRIAGE: Message("triage"),
    Stage.IMPLEMENTATION: Message("implementation"),
    Stage.VERIFICATION: Message("verification"),
    Stage.CHECKS: Message("checks"),
}
DOING: dict[str, str] = {
    Stage.DEFINITION: Message("Defining"),
    Stage.TRIAGE: Message("Triaging"),
    Stage.IMPLEMENTATION: Message("Implementing"),
    Stage.VERIFICATION: Message("Verifying"),
    Stage.CHECKS: Message("Running checks"),
    Stage.ACCEPTED: Message("Waits to land"),
    Stage.LANDING: Message("Landing"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Lease(ByValue):
    """What all four kinds have. By itself it is a lease whose stage only a later version knows."""

    card: str
    session: str
    holder: str
    stage: str
    # The column that the card was in. The work is void once it leaves.
    column: str
    started_at: int
    expires_at: int
    # The transcript's name in local/runs.
    log: str = ""
    # An agent's stage is done in a chat of the person's, so anyone's marker in Activity counts.
    by_chat: bool = False
    # On a server's board: where the holder is.
    machine: str = ""

    # Only a Claim has other values for these.
    seen_at = 0
    patience_ms = 0

    @property
    def lapses_at(self) -> int:
        return self.seen_at + self.patience_ms

    @property
    def can_expire(self) -> bool:
        """A server cannot see a loop die, as the loop's own machine can."""
        return bool(self.machine)

    @property
    def is_queued(self) -> bool:
        return isinstance(self, LandingPlace)

    def is_of(self, actor: Actor) -> bool:
        return self.session == actor.session

    def void_because(self, column: Column, for_ai: bool) -> str:
        """Why the work no longer counts, given where the card is now and whose it is."""
        if column.id != self.column:
            return Message("The card was moved to {title}.", title=column.title)
        if self.stage in CODE_STAGES and not for_ai:
            return Message("The card is no longer assigned to AI.")
        return ""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: Callable[..., Any]) -> dict[str, Any]:
        """Has pydantic read a lease with `from_json`. It is spelled out so that nothing imports pydantic."""
        return {"type": "function-plain", "function": {"type": "no-info", "function": from_json}}


@dataclass(frozen=True, eq=False, repr=False)
class AgentLease(Lease):
    """An agent that the loop started does one stage."""

    # The permission that it waits for.
    asks: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class CheckLease(Lease):
    """The app runs the card's checks."""

    stage: str = field(default=Stage.CHECKS, init=False)


@dataclass(frozen=True, eq=False, repr=False)
class Claim(Lease):
    """Someone whom the loop did not start has taken the card: an agent in a terminal, or a person."""

    stage: str = field(default=Stage.CLAIM, init=False)
    # The holder's last sign of life, and how much silence the claim outlasts.
    seen_at: int = 0
    patience_ms: int = 0
    by_person: bool = False

    @property
    def can_expire(self) -> bool:
        """It ends by `session.is_lost` instead."""
        return False

    def is_of(self, actor: Actor) -> bool:
        """A person has no session, and goes by name."""
        is_that_person = self.by_person and (actor.kind, actor.name) == (ActorKind.PERSON, self.holder)
        return is_that_person or super().is_of(actor)

    def renewed(self, now: int) -> "Claim":
        return replace(self, seen_at=now, expires_at=now + self.expires_at - self.seen_at)


@dataclass(frozen=True, eq=False, repr=False)
class LandingPlace(Lease):
    """A place in the landing queue. Its stage is ACCEPTED until its turn comes, and then LANDING."""

    # The Done column to end in.
    goal: str = ""
    # The person wants it even if checks fail.
    forced: bool = False
    # If no person asked for it: the tree that was proven, and the inputs that it was proven for.
    proven: str = ""


_CLASS_OF_STAGE: dict[str, type[Lease]] = {
    **dict.fromkeys(AGENT_STAGES, AgentLease),
    Stage.CHECKS: CheckLease,
    Stage.ACCEPTED: LandingPlace,
    Stage.LANDING: LandingPlace,
    Stage.CLAIM: Claim,
}


def from_json(values: Any) -> Lease:
    """The stage tells the kind. Keys of the other kinds, which old files have, are passed over.

    Raises ValueError for anything that is no lease.
    """
    try:
        kind = _CLASS_OF_STAGE.get(values["stage"], Lease)
        given = {one: values[one.name] for one in fields(kind) if one.init and one.name in values}
        if all(type(value) is one.type for one, value in given.items()):
            return kind(**{one.name: value for one, value in given.items()})
    except (KeyError, TypeError) as error:
        raise ValueError("It is not a lease") from error
    raise ValueError("A value of the lease has the wrong type")


def queue_of(leases: Mapping[str, Lease], machine: str) -> list[LandingPlace]:
    places = (one for one in leases.values() if isinstance(one, LandingPlace) and one.machine == machine)
    return sorted(places, key=lambda place: (place.stage != Stage.LANDING, place.started_at, place.card))
