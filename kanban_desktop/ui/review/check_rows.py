"""How one check went: its verdict, the tests that failed or were flaky, and its output."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from kanban_desktop.model.text import cut
from kanban_desktop.proof.runs import Ran
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    Elided,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    row,
    styled,
    tooltip,
)
from kanban_desktop.ui.sentences import said
from kanban_desktop.ui.wording import file_names

_SIGNS = {"good": "✓", "bad": "✕", "warning": "!", "": "–"}
_MOST_FAILURES, _MESSAGE_LINES = 5, 4


def signed(tone: str, *lines: QWidget, beside: QWidget | None = None) -> QWidget:
    sign = label(_SIGNS[tone], "strong" if tone else "muted", tone)
    sign.setFixedWidth(14)
    layout = row(spacing=6)
    layout.addWidget(sign, 0, Qt.AlignmentFlag.AlignTop)
    layout.addLayout(column(*lines, spacing=2), 1)
    if beside:
        layout.addWidget(beside, 0, Qt.AlignmentFlag.AlignTop)
    return frame(layout)


def _one_line(text: str, look: str) -> QWidget:
    line = Elided(text, look)
    line.setToolTip(tooltip(text))
    return line


def _tests(ran: Ran) -> Iterator[QWidget]:
    for failure in ran.failures[:_MOST_FAILURES]:
        message = paragraph(cut("\n".join(failure.message.splitlines()[:_MESSAGE_LINES]), 400), "muted")
        message.setFont(theme.fixed_font())
        name = paragraph(failure.name[:300], "strong")
        lines = [name, message] if failure.message else [name]
        yield frame(column(*lines, spacing=2, margins=(10, 6, 10, 6)), "box")
    if more := [one.name for one in ran.failures[_MOST_FAILURES:]]:
        yield paragraph(tr("These failed too: %1", file_names(more, 3)), "small")
    if ran.broken_before:
        yield paragraph(tr("Broken before this card: %1", file_names(ran.broken_before, 3)), "small")
    if ran.flaky:
        yield paragraph(
            tr("Flaky, since it failed once and passed once: %1", file_names(ran.flaky)), "small", "warning"
        )


def check_row(ran: Ran, tone: str = "") -> QWidget:
    """`tone` is for a result that is not simply good or bad, such as a failure that was intended."""
    tone = tone or ("good" if ran.passed else "bad" if ran.is_blamed else "warning")
    output = named(styled(QPlainTextEdit(ran.output, readOnly=True), "output"), tr("Output of %1", ran.id))
    output.setFont(theme.fixed_font())
    output.setFixedHeight(min(ran.output.count("\n") + 2, 11) * output.fontMetrics().lineSpacing() + 24)
    output.moveCursor(QTextCursor.MoveOperation.End)
    toggle = (
        button(tr("Output"), lambda: output.setVisible(output.isHidden()), "link") if ran.output else None
    )
    verdict = paragraph(f"{ran.id} · {said(ran.verdict)}")
    head = signed(tone, verdict, _one_line(ran.command, "small"), beside=toggle)
    whole = frame(column(head, column(*_tests(ran), spacing=4, margins=(20, 0, 0, 0)), output, spacing=4))
    # Where the failed tests are named, the output is seldom needed.
    output.setVisible(bool(ran.output) and tone != "good" and ran.is_blamed and not ran.failures)
    return whole
