"""The Checks tab: one headline, the tests behind it, each criterion's evidence, and the commands."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.delivery.review import Review
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import BlockKind, Tone
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.drawer.context import DrawerContext, TabHost
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
    styled,
)
from kanban_desktop.ui.review import (
    checks_headline,
    criterion_evidence,
    criterion_menu,
    diff_margin,
    findings_view,
)
from kanban_desktop.ui.review.check_rows import base_row, check_row, name_list, signed, tone_of
from kanban_desktop.ui.review.checks_headline import ChecksHeadline
from kanban_desktop.ui.review.criterion_evidence import EvidenceText
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold, Margins
from kanban_desktop.ui.review.waiver_boxes import WaiverBoxes
from kanban_desktop.ui.wording import file_names

_OFFERS = {
    Waiver.BEHAVIOUR_STAYS: tr("Say that behaviour is meant to stay"),
    Waiver.TESTS_MAY_CHANGE: tr("Say that old tests may change"),
}


def _section(title: str, *beside: QWidget) -> QWidget:
    return frame(row(label(title, "section"), STRETCH, *beside, margins=(0, 8, 0, 0)))


def _reason(text: str, *, is_one_of_many: bool) -> QWidget:
    return signed("", paragraph(text), sign="•") if is_one_of_many else paragraph(text)


class ChecksTab(QWidget):
    def __init__(self, context: DrawerContext, host: TabHost) -> None:
        super().__init__()
        self._context, self._host = context, host
        self._shown: object = ()
        self.heading, self._when = paragraph(look="strong"), ElidedLabel(look="small")
        self.again = button("", lambda: context.actions.run("card.checks", host.cards()), "link")
        self._reasons = column(spacing=4)
        self._answer = button(tr("Tell the agent how to go on"), lambda: host.show_question(), "link")
        foot = row(self._when, STRETCH, self.again)
        self._headline = frame(
            column(
                self.heading,
                self._reasons,
                row(self._answer, STRETCH),
                foot,
                spacing=5,
                margins=(12, 10, 12, 8),
            )
        )
        self._findings, self._commands = column(spacing=10), column(spacing=10)
        self.waivers = WaiverBoxes(context.waivers)
        layout = column(
            self._headline,
            self._findings,
            _section(tr("What the proof need not show")),
            self.waivers,
            self._commands,
            STRETCH,
            spacing=10,
            margins=(18, 12, 18, 12),
        )
        self.setLayout(layout)

    def show_review(self, review: Review | None, detail: CardDetail, margins: Margins) -> None:
        self.again.setEnabled(self._context.actions.is_enabled("card.checks", self._host.cards()))
        self._answer.setVisible(detail.card.block_kind is BlockKind.CHECK_FAILED and not detail.lease)
        self.waivers.show_detail(detail)
        now = checks_headline.of(review, detail)
        shown = (now, margins, review and (review.card, review.inputs, review.receipt, review.landing))
        if shown != self._shown:
            self._shown = shown
            self._show_headline(review, now)
            refill(self._findings, list(self._finding_parts(review, now, margins)) if review else [])
            refill(self._commands, list(self._command_parts(review, now)) if review else [])

    def _show_headline(self, review: Review | None, now: ChecksHeadline) -> None:
        receipt = review.receipt if review else None
        offers = [
            frame(row(button(_OFFERS[waiver], self.waivers.boxes[waiver].click, "link"), STRETCH))
            for waiver in now.waivable
        ]
        styled(self._headline, "box", now.tone)
        styled(self.heading, "strong", now.tone).setText(now.heading)
        reasons = [_reason(text, is_one_of_many=len(now.reasons) > 1) for text in now.reasons]
        refill(self._reasons, [*reasons, *offers])
        when = [times.exact(receipt.finished_at)] if receipt else []
        if receipt and receipt.tree:
            when.append(tr("tree {commit}", commit=receipt.tree[:7]))
        if (
            receipt
            and receipt.checks
            and all(one.sandbox is SandboxKind.BUBBLEWRAP for one in receipt.checks)
        ):
            when.append(translate(SandboxKind.BUBBLEWRAP.words))
        self._when.setText(" · ".join(when))
        self.again.setText(tr("Run again") if receipt else tr("Run the checks"))
        self.again.setVisible(bool(review and (review.inputs.profile or receipt)))

    def _finding_parts(self, review: Review, now: ChecksHeadline, margins: Margins) -> Iterator[QWidget]:
        if not review.inputs.profile and not review.inputs.fault:
            yield self._offer_of_checks()
        if landing := checks_headline.failed_landing(review):
            yield from self._runs(tr("On the merged result"), landing)
        elif receipt := review.receipt:
            yield from findings_view.figures(receipt, now)
            # With no test to name, the command's own output says what failed.
            for check in (*receipt.failed, *receipt.waits_for):
                if not check.failures:
                    yield check_row(check, now.allows(tone_of(check)) or Tone.QUIET, with_tests=False)
            yield from findings_view.lists(receipt, now)
            yield from self._lines(receipt, now, margins)
        if review.inputs.criteria:
            yield _section(tr("Criteria"))
        for criterion, backing in criterion_evidence.of(review, now).items():
            yield self._criterion(criterion, backing)

    def _offer_of_checks(self) -> QWidget:
        run = self._context.actions.run
        text = paragraph(tr("The project has no checks, so an agent's “done” is only its word."))
        propose = button(tr("Propose checks"), partial(run, "board.propose"), "primary")
        write = button(tr("Write them"), partial(run, "board.checks"))
        return frame(column(text, row(propose, write, STRETCH), margins=12), "box")

    def _lines(self, receipt: Receipt, now: ChecksHeadline, margins: Margins) -> Iterator[QWidget]:
        if not (counts := diff_margin.counts(*margins.values())):
            return
        hold = LineHold.NOT_HELD if counts[LineHold.NOT_HELD] else LineHold.HELD
        paths = [path for path, lines in margins.items() if hold in lines.values()]
        lines_counted = translate(counted(counts[hold], "line", "lines"))
        if hold is LineHold.NOT_HELD:
            title, about = (
                tr("No test holds {lines_counted}", lines_counted=lines_counted),
                tr("A small change there went unnoticed."),
            )
        else:
            title, about = (
                tr("Its tests hold {lines_counted}", lines_counted=lines_counted),
                tr("They noticed each small change there."),
            )
        lines = [label(title, "strong"), paragraph(about, "small")]
        if receipt.findings and receipt.findings.held and receipt.findings.held.ran_out_of_time:
            lines.append(paragraph(tr("The time ran out before every line was tried."), "small"))
        show = button(tr("Show the lines"), lambda: self._host.show_changes(paths[0]), "link")
        yield signed(now.allows(MARKS[hold].tone), *lines, sign=MARKS[hold].sign, beside=show)

    def _criterion(self, text: str, backing: EvidenceText) -> QWidget:
        change = button(tr("Change…"), look="link")
        change.clicked.connect(partial(self._map, text, change))
        chip = label(backing.words[:60] or tr("No evidence yet"), "chip", backing.tone)
        layout = column(paragraph(text[:600]), row(chip, STRETCH, change), spacing=4, margins=(12, 9, 12, 10))
        if backing.names:
            layout.addWidget(name_list(backing.names))
        if backing.note:
            layout.addWidget(paragraph(backing.note[:1000], "small"))
        return frame(layout, "panel")

    def _command_parts(self, review: Review, now: ChecksHeadline) -> Iterator[QWidget]:
        receipt, landing = review.receipt, review.landing
        if receipt and receipt.checks:
            yield self._heading_of_runs(tr("Commands"), receipt)
            for check in receipt.checks:
                if check.failures or check not in (*receipt.failed, *receipt.waits_for):
                    yield check_row(check, now.allows(tone_of(check)) or Tone.QUIET, with_tests=False)
        if receipt and receipt.sandbox_account:
            yield paragraph(translate(receipt.sandbox_account), "small")
        if receipt and receipt.on_base:
            yield _section(tr("Its tests, without the change"))
            if account := receipt.on_base_account():
                yield paragraph(
                    tr(
                        "{account} They are in {new_tests}.",
                        account=account,
                        new_tests=file_names(receipt.new_tests),
                    ),
                    "small",
                )
            is_shown = not receipt.findings or bool(receipt.findings.newly_passing)
            yield from (base_row(check, shows_the_change=is_shown) for check in receipt.on_base)
        if receipt and receipt.litter:
            litter = file_names(receipt.litter)
            yield paragraph(
                tr("Made while the checks ran, and no part of the work: {litter}.", litter=litter), "small"
            )
        if landing and landing.checks and not checks_headline.failed_landing(review):
            yield from self._runs(tr("On the merged result"), landing)

    def _heading_of_runs(self, heading: str, receipt: Receipt) -> QWidget:
        read = partial(self._context.loop.open_transcript, receipt.log)
        return _section(heading, button(tr("Open the transcript"), read, "link"))

    def _runs(self, heading: str, receipt: Receipt) -> Iterator[QWidget]:
        yield self._heading_of_runs(heading, receipt)
        yield from map(check_row, receipt.checks)

    def _map(self, criterion: str, at: QWidget, _checked: bool = False) -> None:
        self._context.session.spawn(criterion_menu.offer(self, self._context, criterion, at))
