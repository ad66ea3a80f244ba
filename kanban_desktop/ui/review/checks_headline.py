"""The one headline for a card's checks, and how much colour the rest of their result may have."""

from collections.abc import Sequence
from typing import NamedTuple

from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.delivery.review import Review
from kanban_desktop.model import waivers
from kanban_desktop.model.vocabulary import ProofKind, Role, Stage, Tone
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.model.work_state import NOT_PROVEN, WAITS_FOR_BASE, Proof
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.language import tr, translate


class ChecksHeadline(NamedTuple):
    heading: str
    tone: str = ""
    reasons: Sequence[str] = ()
    # The receipt says how things were, and not how they are.
    is_past: bool = False
    is_calm: bool = False
    # Each would take away one of the reasons.
    waivable: Sequence[Waiver] = ()

    def allows(self, tone: str) -> str:
        """`tone`, or none: what is past has no colour, and what is calm has no warning."""
        return "" if self.is_past or (self.is_calm and tone == Tone.WARNING) else tone


def calm_advice() -> str:
    return tr("That is usual for a refactoring, docs or a new version number.")


def _about_old_tests(receipt: Receipt) -> set[str]:
    if not (found := receipt.findings):
        return set()
    return set(found.doubts(receipt.waivers)) - set(found.doubts(list(Waiver)))


def _waivable(receipt: Receipt, detail: CardDetail) -> list[Waiver]:
    if detail.lease or detail.columns.showing(detail.card.column).acts_as == Role.DONE:
        return []
    helps = {Waiver.BEHAVIOUR_STAYS: receipt.is_unshown, Waiver.TESTS_MAY_CHANGE: _about_old_tests(receipt)}
    return [waiver for waiver in Waiver if helps[waiver] and waiver not in waivers.given_in(detail.events)]


def _missing(receipt: Receipt) -> list[str]:
    """What it lacks for a proof. The old tests that it changed have lists of their own."""
    listed = _about_old_tests(receipt)
    return [
        tr("It changes old tests, as listed below.") if doubt in listed else translate(doubt)
        for doubt in receipt.doubts
    ]


def _passed(receipt: Receipt) -> ChecksHeadline:
    if not (found := receipt.findings):
        return ChecksHeadline(translate(receipt.proof.text), Tone.GOOD)
    if found.newly_passing:
        return ChecksHeadline(
            tr("Proven"), Tone.GOOD, [tr("Its tests fail without the change and pass with it.")]
        )
    return ChecksHeadline(
        tr("Nothing broke"), Tone.GOOD, [tr("Behaviour is meant to stay, so no test need show it.")]
    )


def _of_receipt(receipt: Receipt) -> ChecksHeadline:
    if receipt.failed:
        return ChecksHeadline(translate(receipt.proof.text), Tone.BAD)
    if receipt.waits_for:
        reason = translate(receipt.proof.reason)
        return ChecksHeadline(translate(WAITS_FOR_BASE), Tone.WARNING, [reason])
    if receipt.is_calm:
        return ChecksHeadline(translate(receipt.proof.text), Tone.QUIET, [calm_advice()], is_calm=True)
    if receipt.doubts:
        return ChecksHeadline(translate(NOT_PROVEN), Tone.WARNING, list(dict.fromkeys(_missing(receipt))))
    return _passed(receipt)


def _why_stale(review: Review, receipt: Receipt, detail: CardDetail) -> str:
    if review.stale:
        return translate(review.stale)
    if set(receipt.waivers) - waivers.given_in(detail.events):
        return tr("The proof must show more now than when the checks ran.")
    # Once the card has lost its green mark, only another run of the checks gives it back.
    on_card = Proof.of(detail.card)
    if receipt.proof.kind is ProofKind.PASSED and on_card and on_card.kind is ProofKind.UNPROVEN:
        return translate(on_card.reason)
    return ""


def failed_landing(review: Review) -> Receipt | None:
    """If that is the last that is known of the work."""
    landing, receipt = review.landing, review.receipt
    if landing and landing.failed and (not receipt or landing.finished_at > receipt.finished_at):
        return landing
    return None


def of(review: Review | None, detail: CardDetail) -> ChecksHeadline:
    if not review:
        return ChecksHeadline(tr("Looking…"))
    if detail.lease and detail.lease.stage == Stage.CHECKS:
        return ChecksHeadline(tr("Running the checks…"), Tone.ACCENT, is_past=True)
    if landing := failed_landing(review):
        reason = tr("That was on the work merged with {base}.", base=landing.base or tr("its base"))
        return ChecksHeadline(translate(landing.proof.text), Tone.BAD, [reason], is_past=True)
    if not (receipt := review.receipt):
        reason = translate(review.inputs.fault) or tr("The app runs them when an agent has finished.")
        return ChecksHeadline(tr("Not checked yet"), Tone.WARNING if review.inputs.fault else "", [reason])
    if reason := _why_stale(review, receipt, detail):
        reasons = [reason, *filter(None, [translate(review.inputs.fault)])]
        return ChecksHeadline(tr("Stale"), Tone.WARNING, reasons, is_past=True)
    return _of_receipt(receipt)._replace(waivable=_waivable(receipt, detail))
