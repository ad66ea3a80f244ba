"""What a reviewer reads first: the agent's summary, the verdict, and the evidence for each criterion."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.review import Review
from kanban_desktop.model import criteria, questions
from kanban_desktop.model.events import Event
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.attachments.strip import AttachmentStrip
from kanban_desktop.ui.drawer.child_list import ChildList
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, column, frame, label, paragraph, refill, row, styled
from kanban_desktop.ui.review import checks_headline, criterion_evidence, findings_view
from kanban_desktop.ui.review.check_rows import name_list, signed
from kanban_desktop.ui.review.checks_headline import ChecksHeadline
from kanban_desktop.ui.review.criterion_evidence import EvidenceText
from kanban_desktop.ui.review.question_box import QuestionBox

_MOST_CRITERIA = 100
# A Markdown view pads its text by this much, and the rest lines up with that.
_INSET = (6, 0, 6, 0)


def _section(title: str, content: QWidget) -> QWidget:
    return frame(column(row(label(title, "section"), margins=_INSET), content, spacing=4))


def _criterion(text: str, evidence: EvidenceText) -> QWidget:
    lines: list[QWidget] = [paragraph(text[:600])]
    if evidence.words:
        lines.append(paragraph(evidence.words, "small", evidence.tone))
    if evidence.names:
        lines.append(name_list(evidence.names))
    if evidence.note:
        lines.append(paragraph(evidence.note[:1000], "small"))
    return signed(evidence.tone, *lines)


def _parts_of(report: Event) -> tuple[str, str]:
    """The summary, and the steps and evidence that follow it, which would push the criteria out of sight."""
    text, summary = translate(report.data.get("text", "")), str(report.data.get("summary", ""))
    return (
        (summary, text.removeprefix(summary).strip()) if summary and text.startswith(summary) else (text, "")
    )


class ReviewSummary(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._shown: object = None
        self.verdict, self._reasons = paragraph(look="strong"), paragraph()
        self._verdict_box = frame(column(self.verdict, self._reasons, spacing=3, margins=(12, 9, 12, 10)))
        self._verdict = frame(row(self._verdict_box, margins=_INSET))
        self.report = CardText(context.session, tr("Summary of the work"))
        self.description = CardText(context.session, tr("Description"))
        self.account = CardText(context.session, tr("The agent's account"))
        self._account = _section(tr("The agent's account"), self.account)
        self._report = _section(tr("Summary of the work"), self.report)
        self._description = _section(tr("Description"), self.description)
        self._evidence = column(spacing=10, margins=(6, 2, 6, 0))
        self._criteria = _section(tr("Acceptance criteria"), frame(self._evidence))
        self._findings = column(spacing=10, margins=(6, 2, 6, 0))
        self._tests = _section(tr("Tests to look at"), frame(self._findings))
        self.attachments = AttachmentStrip(context.session)
        self._attached = _section(tr("Attachments"), frame(column(self.attachments, margins=_INSET)))
        self.question = QuestionBox(context.session, context.work.questions)
        self._asking = _section(tr("Ask the agent"), frame(row(self.question, margins=_INSET)))
        self.child_list = ChildList(context)
        evidence = (self._verdict, self._report, self._tests, self._criteria, self.child_list, self._attached)
        self.setLayout(
            column(
                *evidence,
                self._asking,
                self._account,
                self._description,
                STRETCH,
                spacing=14,
                margins=(12, 12, 12, 16),
            )
        )

    def show_card(self, detail: CardDetail, review: Review | None, *, with_verdict: bool) -> None:
        report = questions.last_report(detail.events)
        summary, rest = _parts_of(report) if report else ("", "")
        self.account.show_text(rest, detail)
        self._account.setVisible(bool(rest))
        self.report.show_text(summary, detail)
        self._report.setVisible(bool(summary))
        self.description.show_text(detail.card.description, detail)
        self._description.setVisible(bool(detail.card.description))
        self.attachments.show_detail(detail)
        self._attached.setVisible(bool(detail.card.attachments))
        self.child_list.show_card(detail.summary)
        self.question.show_card(detail.card.id)
        self._asking.setVisible(questions.has_work_to_ask_about(detail.events))
        now = checks_headline.of(review, detail)
        self._show_verdict(now)
        self._verdict.setVisible(with_verdict)
        listed = [one.text for one in criteria.listed(detail.card.criteria)[:_MOST_CRITERIA]]
        if (
            shown := (listed, now, review and (review.inputs, review.receipt, review.landing))
        ) != self._shown:
            self._shown = shown
            evidence = criterion_evidence.of(review, now) if review else {}
            refill(self._evidence, [_criterion(text, evidence.get(text, EvidenceText())) for text in listed])
            refill(self._findings, list(self._tests_to_look_at(review, now)))
            self._criteria.setVisible(bool(listed))
            self._tests.setVisible(self._findings.count() > 0)

    def _show_verdict(self, now: ChecksHeadline) -> None:
        styled(self._verdict_box, "box", now.tone or Tone.QUIET)
        styled(self.verdict, "strong", now.tone).setText(now.heading)
        self._reasons.setText("\n".join(now.reasons))
        self._reasons.setVisible(bool(now.reasons))

    def _tests_to_look_at(self, review: Review | None, now: ChecksHeadline) -> Iterator[QWidget]:
        if review and (receipt := checks_headline.failed_landing(review) or review.receipt):
            yield from findings_view.worries(receipt, now)
