"""How one check went: its verdict, the tests that failed or were flaky, and its output."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from kanban_desktop.model.text import counted, cut, shortened
from kanban_desktop.proof.command_results import CommandResult, Excuse, Failure
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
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
from kanban_desktop.ui.wording import file_names

_SIGNS = {"good": "✓", "bad": "✕", "warning": "!"}
_FIRST_SHOWN, _MESSAGE_LINES = 3, 4
T = TypeVar("T")


def signed(tone: str, *lines: QWidget, sign: str = "", beside: QWidget | None = None) -> QWidget:
    is_loud = tone in _SIGNS
    mark = label(sign or _SIGNS.get(tone, "–"), "strong" if is_loud else "muted", tone)
    mark.setFixedWidth(14)
    layout = row(spacing=6)
    layout.addWidget(mark, 0, Qt.AlignmentFlag.AlignTop)
    layout.addLayout(column(*lines, spacing=2), 1)
    if beside:
        layout.addWidget(beside, 0, Qt.AlignmentFlag.AlignTop)
    return frame(layout)


class _TestName(ElidedLabel):
    """It gives way at its start, since a test's own name comes after its folders."""

    def __init__(self, name: str, look: str = "") -> None:
        super().__init__(shortened(name, 500), look)
        self.setToolTip(tooltip(name))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideLeft, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def _folded(items: Sequence[T], make: Callable[[T], QWidget], spacing: int) -> QWidget:
    """The first few, and the rest on a click."""
    shown = len(items) if len(items) <= _FIRST_SHOWN + 1 else _FIRST_SHOWN
    listed = column(*map(make, items[:shown]), spacing=spacing)
    whole = column(listed, spacing=2, margins=(0, 2, 0, 0))

    def unfold() -> None:
        more.hide()
        for item in items[shown:]:
            listed.addWidget(make(item))

    if items[shown:]:
        more = button(tr("Show {count} more", count=f"{len(items) - shown:,}"), unfold, "link")
        whole.addLayout(row(more, STRETCH))
    return frame(whole)


def name_list(names: Sequence[str]) -> QWidget:
    return _folded(names, lambda name: _TestName(name, "small"), 2)


def _failure_box(failure: Failure) -> QWidget:
    layout = column(_TestName(failure.name, "strong"), spacing=2, margins=(10, 6, 10, 6))
    if first_lines := [line for line in failure.message.splitlines() if line.strip()][:_MESSAGE_LINES]:
        message = paragraph(cut("\n".join(first_lines), 400), "muted")
        message.setFont(theme.fixed_font())
        message.setToolTip(tooltip(failure.message))
        layout.addWidget(message)
    return frame(layout, "box")


def failure_list(failures: Sequence[Failure]) -> QWidget:
    return _folded(failures, _failure_box, 4)


def _counts(ran: CommandResult) -> Iterator[str]:
    if ran.tests and ran.tests.passed:
        yield tr("{tests} passed", tests=counted(ran.tests.passed, "test", "tests"))
    if ran.tests and ran.tests.skipped:
        yield tr("{skipped} skipped", skipped=f"{ran.tests.skipped:,}")


def _tests(ran: CommandResult) -> Iterator[QWidget]:
    if ran.failures:
        yield failure_list(ran.failures)
    if ran.broken_before:
        yield paragraph(
            tr("Broken before this card: {broken_before}", broken_before=file_names(ran.broken_before, 3)),
            "small",
        )
    if ran.flaky:
        yield paragraph(
            tr("Flaky, since it failed once and passed once: {flaky}", flaky=file_names(ran.flaky)),
            "small",
            "warning",
        )


def _command_row(
    ran: CommandResult, tone: str, words: str, below: Sequence[QWidget], *, is_open: bool
) -> QWidget:
    output = named(
        styled(QPlainTextEdit(ran.output, readOnly=True), "output"), tr("Output of {ran}", ran=ran.id)
    )
    output.setFont(theme.fixed_font())
    output.setFixedHeight(min(ran.output.count("\n") + 2, 11) * output.fontMetrics().lineSpacing() + 24)
    output.moveCursor(QTextCursor.MoveOperation.End)
    toggle = (
        button(tr("Output"), lambda: output.setVisible(output.isHidden()), "link") if ran.output else None
    )
    command = ElidedLabel(ran.command, "small")
    command.setToolTip(tooltip(ran.command))
    head = signed(tone, paragraph(f"{ran.id} · {words}"), command, beside=toggle)
    whole = frame(column(head, column(*below, spacing=4, margins=(20, 0, 0, 0)), output, spacing=4))
    output.setVisible(bool(ran.output) and is_open)
    return whole


def tone_of(ran: CommandResult) -> str:
    if ran.passed or ran.excuse is Excuse.TESTS_FAIL_ON_BASE:
        return "good"
    return "bad" if ran.is_blamed else "warning"


def check_row(ran: CommandResult, tone: str = "", *, with_tests: bool = True) -> QWidget:
    """`tone` is for a result that is not simply good or bad, such as one that is stale."""
    tone, words = tone or tone_of(ran), " · ".join([translate(ran.verdict), *_counts(ran)])
    # Where the failed tests are named, the output is seldom needed.
    is_open = tone != "good" and ran.is_blamed and not ran.failures
    return _command_row(ran, tone, words, list(_tests(ran)) if with_tests else [], is_open=is_open)


def base_row(ran: CommandResult, *, shows_the_change: bool) -> QWidget:
    """The card's tests on the base's code, where they are meant to fail."""
    failed = tr("Fails there, as it should") if shows_the_change else tr("Fails there for another reason")
    words = tr("Passes there too") if ran.passed else failed
    return _command_row(ran, "", words, [], is_open=False)
