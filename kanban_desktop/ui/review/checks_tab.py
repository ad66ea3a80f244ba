"""The Checks tab: each criterion with its evidence, what weakens it, and each command's output."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import checking
from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.delivery.review import Review
from kanban_desktop.model import proof
from kanban_desktop.model.claims import Claims
from kanban_desktop.proof.evidence import Evidence, gather
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    Elided,
    button,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
    styled,
)
from kanban_desktop.ui.review import mapping
from kanban_desktop.ui.review.check_rows import check_row, signed
from kanban_desktop.ui.sentences import said
from kanban_desktop.ui.wording import file_names

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage

_TONES = {"passed": "good", "failed": "bad", "unproven": "warning"}
_MOST_CRITERIA = 100


def _verdict(receipt: Receipt) -> tuple[str, str]:
    if receipt.waits_for:
        return said(proof.WAITS), "warning"
    if receipt.is_calm:
        return said(receipt.mark), ""
    state = proof.state_of(receipt.mark)
    return said(proof.UNPROVEN if state == "unproven" else receipt.mark[:60]), _TONES[state]


def _weighed(evidence: Evidence, receipt: Receipt | None, *, holds: bool) -> tuple[str, str]:
    names = ", ".join(evidence.checks)
    if evidence.human:
        return "warning", tr("A person judges it")
    if not evidence.checks:
        return "warning", tr("No check proves it")
    if failed := [one.id for one in receipt.failed if one.id in evidence.checks] if receipt else []:
        return "bad", tr("Failed: %1", ", ".join(failed))
    if receipt and receipt.proves(evidence):
        return (
            ("good", tr("Proven by %1", names))
            if holds
            else ("warning", tr("%1 passed, but see above", names))
        )
    return "", tr("To be checked by %1", names)


class ChecksTab(QWidget):
    def __init__(self, page: "BoardPage") -> None:
        super().__init__()
        self._page = page
        self._shown: object = ()
        self.heading, self._when = label(look="strong"), Elided(look="small")
        self.again = button(tr("Run again"), lambda: page.actions_.run("card.checks", page.drawer.cards()))
        self._list = column(spacing=10)
        head = row(column(self.heading, self._when, spacing=1), STRETCH, self.again)
        self.setLayout(column(head, self._list, STRETCH, spacing=12, margins=(18, 12, 18, 12)))

    def show_review(self, review: Review | None) -> None:
        self.again.setEnabled(self._page.actions_.is_enabled("card.checks", self._page.drawer.cards()))
        shown = review and (review.card, review.inputs, review.receipt, review.landing, review.stale)
        if shown == self._shown:
            return
        self._shown, receipt = shown, review and review.receipt
        self.again.setText(tr("Run again") if receipt else tr("Run the checks"))
        self.again.setVisible(bool(review and (review.inputs.profile or receipt)))
        text, tone, when = (
            tr("Not checked yet") if review else tr("Looking…"),
            "",
            tr("The app runs them when an agent has finished."),
        )
        if review and receipt:
            text, tone = (tr("Stale"), "warning") if review.stale else _verdict(receipt)
            when = times.exact(receipt.finished_at) + (" · " + tr("tree %1", receipt.tree[:7])) * bool(
                receipt.tree
            )
        styled(self.heading, "strong", tone).setText(text)
        self._when.setText(when)
        refill(self._list, list(self._parts(review)) if review else [])

    def _parts(self, review: Review) -> Iterator[QWidget]:
        receipt, inputs, run = review.receipt, review.inputs, self._page.actions_.run
        warnings = [review.stale, inputs.fault, *(receipt.doubts if receipt else ())]
        if warnings := list(dict.fromkeys(text for text in warnings if text and text != checking.NO_PROFILE)):
            yield frame(column(*map(paragraph, map(said, warnings)), spacing=4, margins=10), "box", "warning")
        if not inputs.profile and not inputs.fault:
            text = paragraph(tr("The project has no checks, so an agent's “done” is only its word."))
            propose = button(tr("Propose checks"), partial(run, "board.propose"), "primary")
            yield frame(
                column(
                    text,
                    row(propose, button(tr("Write them"), partial(run, "board.checks")), STRETCH),
                    margins=12,
                ),
                "box",
            )
        if inputs.criteria:
            yield label(tr("Criteria"), "section")
        holds = bool(receipt and not review.stale and not receipt.weakened)
        for evidence in gather(inputs.criteria[:_MOST_CRITERIA], inputs.profile, Claims()):
            tone, words = _weighed(evidence, receipt, holds=holds)
            change = button(tr("Change…"), look="link")
            change.clicked.connect(partial(self._map, evidence.criterion, change))
            yield signed(
                tone, paragraph(evidence.criterion[:600]), paragraph(words, "small", tone), beside=change
            )
        if receipt and receipt.checks:
            yield from self._commands(tr("Commands"), receipt)
        if receipt and receipt.on_base:
            yield label(tr("New tests, on the base commit"), "section")
            yield paragraph(
                tr("%1 They are in %2.", said(receipt.on_base_account()), file_names(receipt.new_tests)),
                "small",
            )
            yield from (check_row(one, "warning" if one.passed else "good") for one in receipt.on_base)
        if receipt and receipt.litter:
            yield paragraph(
                tr("Made while the checks ran, and no part of the work: %1.", file_names(receipt.litter)),
                "small",
            )
        if review.landing and review.landing.checks:
            yield from self._commands(tr("On the merged result"), review.landing)

    def _commands(self, heading: str, receipt: Receipt) -> Iterator[QWidget]:
        whole = button(
            tr("Open the transcript"), partial(self._page.loop.open_transcript, receipt.log), "link"
        )
        yield frame(row(label(heading, "section"), STRETCH, whole))
        yield from map(check_row, receipt.checks)

    def _map(self, criterion: str, at: QWidget, _checked: bool = False) -> None:
        self._page.session.spawn(mapping.offer(self._page, criterion, at))
