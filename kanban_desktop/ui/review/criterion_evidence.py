"""What stands behind each criterion, in the words that the Overview and the Checks tab share."""

from collections.abc import Sequence
from typing import NamedTuple

from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.delivery.review import Review
from kanban_desktop.model.criteria_claims import CriteriaClaims
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.proof.evidence import WORDS, CriterionEvidence, EvidenceKind, gather
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.review.checks_headline import ChecksHeadline

_MOST_CRITERIA = 100


class EvidenceText(NamedTuple):
    # Empty before the checks, for a criterion that nobody has mapped.
    words: str = ""
    tone: str = ""
    # The tests or checks that prove it.
    names: Sequence[str] = ()
    note: str = ""


def _planned(evidence: CriterionEvidence) -> EvidenceText:
    if evidence.human:
        return EvidenceText(translate(WORDS[EvidenceKind.PERSON]).capitalize())
    return (
        EvidenceText(tr("To be checked by {checks}", checks=", ".join(evidence.checks)))
        if evidence.checks
        else EvidenceText()
    )


def _recorded(evidence: CriterionEvidence, receipt: Receipt) -> EvidenceText:
    failed = [one.id for one in receipt.failed if one.id in evidence.checks]
    if failed and not evidence.human:
        return EvidenceText(tr("Failed: {failed}", failed=", ".join(failed)), Tone.BAD)
    proven = "" if receipt.weakened or receipt.failed else Tone.GOOD
    if not (kind := evidence.ground):
        # An older receipt knows only which checks passed.
        if receipt.proves(evidence):
            return EvidenceText(tr("Passed: {checks}", checks=", ".join(evidence.checks)), proven)
        return (
            _planned(evidence)
            if evidence.human or evidence.checks
            else EvidenceText(tr("No check proves it"))
        )
    words = translate(WORDS[kind]).capitalize()
    if evidence.is_proven:
        return EvidenceText(words, proven, evidence.tests or evidence.checks, translate(evidence.note))
    if kind is EvidenceKind.VERIFIER:
        return EvidenceText(words, Tone.ACCENT, note=evidence.note)
    return EvidenceText(words, Tone.WARNING if evidence.human else "", note=translate(evidence.note))


def of(review: Review, verdict: ChecksHeadline) -> dict[str, EvidenceText]:
    """By the text of each criterion that the card has now."""
    receipt, found = review.receipt, {}
    recorded = {one.criterion: one for one in receipt.criteria} if receipt else {}
    for now in gather(review.inputs.criteria[:_MOST_CRITERIA], review.inputs.profile, CriteriaClaims()):
        then = recorded.get(now.criterion)
        is_remapped = bool(review.stale and then and (then.human, then.checks) != (now.human, now.checks))
        if not (receipt and then) or is_remapped:
            found[now.criterion] = _planned(now)
            continue
        backing = _recorded(then, receipt)
        if verdict.is_past and not then.human:
            backing = backing._replace(words=tr("Earlier: {words}", words=backing.words))
        found[now.criterion] = backing._replace(tone=verdict.allows(backing.tone))
    return found
