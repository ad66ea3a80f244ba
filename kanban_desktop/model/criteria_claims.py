"""What agents have said of a card's criteria, by each one's text. The app has confirmed none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kanban_desktop.model import rework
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
    kinds = ("implemented", "review", "rewound", "discarded", "verified")
    stages = [one for one in in_force(events) if one.type in kinds]
    verdict = stages[-1].data if stages and stages[-1].type == "verified" else {}
    built = [one for one in stages if one.type != "verified"][-1:]
    report = built[0].data if built else {}
    return CriteriaClaims(
        is_reported=any(one.type in ("implemented", "review") for one in built),
        unmet=report.get("unmet", ()),
        tests=report.get("tests", {}),
        verifier_passed=rework.has_verdict_pass(events),
        judged=verdict.get("judged", {}),
    )
