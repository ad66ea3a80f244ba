"""A receipt, test by test: its figures, and the names behind each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.proof.command_results import MOST_NAMED, CommandResult
from kanban_desktop.proof.findings import ProofFindings
from kanban_desktop.proof.lost_tests import LossKind
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import column, frame, label, named, paragraph, row
from kanban_desktop.ui.review.check_rows import failure_list, name_list, signed
from kanban_desktop.ui.review.checks_headline import ChecksHeadline

_LOSSES = {
    LossKind.DELETED: tr("Deleted tests"),
    LossKind.SKIPPED: tr("Newly skipped tests"),
    LossKind.DESELECTED: tr("Tests that no longer run"),
    LossKind.EMPTIED: tr("Emptied tests"),
}


class _Figure(NamedTuple):
    number: int
    words: str
    tone: str = ""


def _broken_before(check: CommandResult) -> int:
    """A receipt names only so many tests of each kind, and counts all that failed."""
    if check.tests and len(check.broken_before) >= MOST_NAMED > len(check.failures):
        return check.tests.failed - len(check.failures)
    return len(check.broken_before)


def _failing(check: CommandResult) -> int:
    if check.tests and len(check.failures) >= MOST_NAMED:
        return check.tests.failed - len(check.broken_before)
    return len(check.failures)


def _figures(receipt: Receipt) -> Iterator[_Figure]:
    checks, found = receipt.checks, receipt.findings
    passing = sum(one.tests.passed for one in checks if one.tests)
    if failing := sum(map(_failing, receipt.failed)):
        yield _Figure(failing, tr("failing"), Tone.BAD)
    if found:
        new = len(found.newly_passing)
        if new >= MOST_NAMED:
            new = max(new, passing - found.still_passing)
        yield _Figure(new, tr("newly passing"), Tone.GOOD)
        yield _Figure(found.still_passing, tr("still passing"))
    else:
        yield _Figure(passing, tr("passing"))
    yield _Figure(sum(map(_broken_before, checks)), tr("broken before"))
    if flaky := sum(len(one.flaky) for one in checks):
        yield _Figure(flaky, tr("flaky"), Tone.WARNING)


def figures(receipt: Receipt, verdict: ChecksHeadline) -> Iterator[QWidget]:
    if not (receipt.findings or any(one.tests for one in receipt.checks)):
        return
    layout = row(spacing=6)
    for one in _figures(receipt):
        tone = verdict.allows(one.tone) if one.number else ""
        number = named(label(f"{one.number:,}", "heading", tone), f"{one.number:,} {one.words}")
        cell = column(number, paragraph(one.words, "small"), spacing=0, margins=(10, 7, 4, 8))
        cell.addStretch(1)
        layout.addWidget(frame(cell, "panel"), 1)
    yield frame(layout)


def _group(sign: str, tone: str, title: str, about: str, listed: QWidget) -> QWidget:
    lines = [label(title, "strong"), *([paragraph(about, "small")] if about else []), listed]
    return signed(tone, *lines, sign=sign)


def _old_tests(found: ProofFindings, waivers: Sequence[Waiver], verdict: ChecksHeadline) -> Iterator[QWidget]:
    is_allowed = Waiver.TESTS_MAY_CHANGE in waivers
    sign, tone = ("–", "") if is_allowed else ("!", verdict.allows(Tone.WARNING))
    allowed = tr("A person said that old tests may change.") if is_allowed else ""
    if found.changed_expectations:
        about = " ".join(filter(None, (tr("The base's versions of these fail on the new code."), allowed)))
        yield _group(sign, tone, tr("Changed expectations"), about, failure_list(found.changed_expectations))
    for loss, title in _LOSSES.items():
        if names := [one.name for one in found.lost if one.loss is loss]:
            yield _group(sign, tone, title, allowed, name_list(names))


def worries(receipt: Receipt, verdict: ChecksHeadline) -> Iterator[QWidget]:
    """The tests that fail, and the old ones that the card changed."""
    if failures := [failure for one in receipt.failed for failure in one.failures]:
        yield _group("✕", verdict.allows(Tone.BAD), tr("Failing"), "", failure_list(failures))
    if found := receipt.findings:
        yield from _old_tests(found, receipt.waivers, verdict)


def lists(receipt: Receipt, verdict: ChecksHeadline) -> Iterator[QWidget]:
    yield from worries(receipt, verdict)
    if found := receipt.findings:
        if found.newly_passing:
            yield _group(
                "✓", verdict.allows(Tone.GOOD), tr("Newly passing"), "", name_list(found.newly_passing)
            )
        if found.only_importing:
            about = tr("They pass once the card's new names exist, whatever is behind them.")
            yield _group("–", "", tr("Tests that show nothing"), about, name_list(found.only_importing))
    if broken := [name for one in receipt.checks for name in one.broken_before]:
        about = tr("They fail on the base too, and do not count.")
        yield _group("–", "", tr("Broken before"), about, name_list(broken))
    if flaky := [name for one in receipt.checks for name in one.flaky]:
        about = tr("Each failed once and passed once, so it proves nothing.")
        yield _group("≈", verdict.allows(Tone.WARNING), tr("Flaky"), about, name_list(flaky))
