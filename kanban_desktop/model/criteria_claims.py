"""What agents have said of a card's criteria, by each one's text. The app has confirmed none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kanban_desktop.model import rework
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import Event, in_force


@dataclass(frozen=True)
class CriteriaClaims:
    # An agent has reported the work as done.
    is_reported: bool = False
    # What its `criteria_met` left out.
    unmet: Sequence[str] = ()
    # The tests that it named.
    tests: Mapping[str, Sequence[str]] = field(default_factory=dict)
    verifier_passed: bool = False
    # The verifier's reason for each criterion that it passed.
    judged: Mapping[str, str] = field(default_factory=dict)


def made_in(events: Sequence[Event]) -> CriteriaClaims:
    """Of the work as it is now."""
    kinds = {*types_with(Trait.REPORTS_WORK | Trait.DROPS_WORK), EventType.VERIFIED}
    stages = [one for one in in_force(events) if one.type in kinds]
    verdict = stages[-1].data if stages and stages[-1].type == EventType.VERIFIED else {}
    built = [one for one in stages if one.type != EventType.VERIFIED][-1:]
    report = built[0].data if built else {}
    return CriteriaClaims(
        is_reported=any(one.type in types_with(Trait.REPORTS_WORK) for one in built),
        unmet=report.get("unmet", ()),
        tests=report.get("tests", {}),
        verifier_passed=rework.has_verdict_pass(events),
        judged=verdict.get("judged", {}),
    )
