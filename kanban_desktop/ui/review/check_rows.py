"""How one check went: its verdict, the tests that failed or were flaky, and its output."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from kanban_desktop.model.text import counted, cut, shortened
from kanban_desktop.model.vocabulary import Tone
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

_SIGNS: dict[str, str] = {Tone.GOOD: "✓", Tone.BAD: "✕", Tone.WARNING: "!"}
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


def _counts(check: CommandResult) -> Iterator[str]:
    if check.tests and check.tests.passed:
        yield tr("{tests} passed", tests=counted(check.tests.passed, "test", "tests"))
    if check.tests and check.tests.skipped:
        yield tr("{skipped} skipped", skipped=f"{check.tests.skipped:,}")


def _tests(check: CommandResult) -> Iterator[QWidget]:
    if check.failures:
        yield failure_list(check.failures)
    if check.broken_before:
        yield paragraph(
            tr("Broken before this card: {broken_before}", broken_before=file_names(check.broken_before, 3)),
            "small",
        )
    if check.flaky:
        yield paragraph(
            tr("Flaky, since it failed once and passed once: {flaky}", flaky=file_names(check.flaky)),
            "small",
            Tone.WARNING,
        )


def _command_row(
    check: CommandResult, tone: str, words: str, below: Sequence[QWidget], *, is_open: bool
) -> QWidget:
    output = named(
        styled(QPlainTextEdit(check.output, readOnly=True), "output"), tr("Output of {check}", check=check.id)
    )
    output.setFont(theme.fixed_font())
    output.setFixedHeight(min(check.output.count("\n") + 2, 11) * output.fontMetrics().lineSpacing() + 24)
    output.moveCursor(QTextCursor.MoveOperation.End)
    toggle = (
        button(tr("Output"), lambda: output.setVisible(output.isHidden()), "link") if check.output else None
    )
    command = ElidedLabel(check.command, "small")
    command.setToolTip(tooltip(check.command))
    head = signed(tone, paragraph(f"{check.id} · {words}"), command, beside=toggle)
    whole = frame(column(head, column(*below, spacing=4, margins=(20, 0, 0, 0)), output, spacing=4))
    output.setVisible(bool(check.output) and is_open)
    return whole


def tone_of(check: CommandResult) -> str:
    if check.passed or check.excuse is Excuse.TESTS_FAIL_ON_BASE:
        return Tone.GOOD
    return Tone.BAD if check.is_blamed else Tone.WARNING


def check_row(check: CommandResult, tone: str = "", *, with_tests: bool = True) -> QWidget:
    """`tone` is for a result that is not simply good or bad, such as one that is stale."""
    tone, words = tone or tone_of(check), " · ".join([translate(check.verdict), *_counts(check)])
    # Where the failed tests are named, the output is seldom needed.
    is_open = tone != Tone.GOOD and check.is_blamed and not check.failures
    return _command_row(check, tone, words, list(_tests(check)) if with_tests else [], is_open=is_open)


def base_row(check: CommandResult, *, shows_the_change: bool) -> QWidget:
    """The card's tests on the base's code, where they are meant to fail."""
    failed = tr("Fails there, as it should") if shows_the_change else tr("Fails there for another reason")
    words = tr("Passes there too") if check.passed else failed
    return _command_row(check, "", words, [], is_open=False)
