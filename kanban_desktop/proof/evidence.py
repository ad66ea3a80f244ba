"""What stands behind each of a card's criteria. Pure."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum

from pydantic import BaseModel

from kanban_desktop.model.criteria_claims import CriteriaClaims
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import some
from kanban_desktop.proof.results import CaseOutcome, CaseResult
from kanban_desktop.proof.shown_text import ShownText
from kanban_desktop.workspace.check_profile import Profile

_WORD = re.compile(r"\w+")


class EvidenceKind(StrEnum):
    # The app saw the named tests fail without the change and pass with it.
    TESTS = "tests"
    # A person mapped a check to this criterion, and it passed.
    CHECK = "check"
    VERIFIER = "verifier"
    AGENT = "agent"
    PERSON = "person"


WORDS = {
    EvidenceKind.TESTS: Message("proven by tests"),
    EvidenceKind.CHECK: Message("proven by its check"),
    EvidenceKind.VERIFIER: Message("judged by the verifier"),
    EvidenceKind.AGENT: Message("claimed by the agent"),
    EvidenceKind.PERSON: Message("for a person"),
}


class CriterionEvidence(BaseModel):
    criterion: str
    # The ids of the checks that a person mapped to it.
    checks: list[str]
    human: bool = False
    # None in a receipt of format 1 that was made without it, where `checks` also has the default ones.
    ground: EvidenceKind | None = None
    tests: list[str] = []
    # The verifier's reason, or why the tests that the agent named do not count.
    note: ShownText = ""

    @property
    def is_proven(self) -> bool:
        return self.ground in (EvidenceKind.TESTS, EvidenceKind.CHECK)


def _ends_with(words: list[str], wanted: list[str]) -> bool:
    return words[-len(wanted) :] == wanted


def _has_in_order(words: list[str], wanted: list[str]) -> bool:
    rest = iter(words)
    return words[-1:] == wanted[-1:] and all(word in rest for word in wanted)


def _answering_to(name: str, results: Sequence[CaseResult]) -> list[CaseResult]:
    """Agents write a test's name with dots, slashes or arrows, and with or without its file.

    Only the closest kind of match counts, or a test with a like name would stand in for the one meant.
    """
    if not (wanted := _WORD.findall(name)):
        return []
    for fits in (_ends_with, _has_in_order):
        found = [
            test
            for test in results
            if any(fits(_WORD.findall(whole), wanted) for whole in (test.id, test.family))
        ]
        if found:
            return found
    # A file, a class or a `describe` stands for the tests in it.
    group = re.compile(rf"(^|::| > |/){re.escape(name)}(::| > |\.)")
    return [test for test in results if name == test.file or group.search(test.id)]


def _confirmed(
    names: Sequence[str], results: Sequence[CaseResult], needed: Collection[str]
) -> tuple[list[str], str]:
    """The named tests that need the change, or why they prove nothing."""
    found: list[CaseResult] = []
    for name in names:
        matching = [test for test in _answering_to(name, results) if test.outcome is not CaseOutcome.SKIPPED]
        if not matching:
            return [], Message("The agent named {name}, which did not run.", name=name)
        found += matching
    if failing := [test.id for test in found if test.outcome is CaseOutcome.FAILED]:
        return [], Message("The agent named {names}, which failed.", names=some(failing, 3))
    ids = list(dict.fromkeys(test.id for test in found if test.id in needed))
    if names and not ids:
        return [], Message("The agent named {names}, which did not need the change.", names=some(names, 3))
    return ids, ""


def gather(
    criteria: Sequence[str],
    profile: Profile | None,
    claims: CriteriaClaims,
    *,
    passed_checks: Collection[str] = (),
    results: Sequence[CaseResult] = (),
    needed: Collection[str] = (),
) -> list[CriterionEvidence]:
    """`needed` has the ids of the tests that fail without the change."""
    proving = {check.id for check in profile.to_run() if check.proves} if profile else set()
    found = []
    for text in criteria:
        mapped = profile.mapping(text) if profile else None
        checks = [name for name in mapped.checks if name in proving] if mapped else []
        human = bool(mapped and (mapped.human or not checks))
        tests, note = _confirmed(claims.tests.get(text, ()), results, needed)
        if human:
            kind = EvidenceKind.PERSON
        elif tests:
            kind = EvidenceKind.TESTS
        elif checks and set(checks) <= set(passed_checks):
            kind = EvidenceKind.CHECK
        elif text in claims.judged or claims.verifier_passed:
            kind, note = EvidenceKind.VERIFIER, joined(" ", [claims.judged.get(text, ""), note])
        elif claims.is_reported and text not in claims.unmet:
            kind = EvidenceKind.AGENT
        else:
            kind = EvidenceKind.PERSON
        found.append(
            CriterionEvidence(
                criterion=text, checks=checks, human=human, ground=kind, tests=tests[:20], note=note
            )
        )
    return found
