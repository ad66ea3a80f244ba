"""What a rehearsal found, as Preview and the guided first run show it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.canary import Canary
from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import button, column, frame, paragraph, row
from kanban_desktop.ui.review.check_rows import check_row, signed


def problem_box(cause: str, advice: str, tone: str = Tone.BAD) -> QWidget:
    lines = [paragraph(translate(cause), "strong", tone), paragraph(translate(advice))]
    return frame(column(*lines[: 2 if advice else 1], spacing=4, margins=10), "box", tone)


def verdict(result: Rehearsal) -> tuple[str, str]:
    """Its tone and its words."""
    if not result.ready:
        return Tone.BAD, tr("No agent would be launched")
    return (Tone.WARNING, tr("Ready, with warnings")) if result.warnings else (Tone.GOOD, tr("Ready"))


def findings(result: Rehearsal, open_transcript: Callable[[str], object]) -> list[QWidget]:
    """All but the cause of a refusal."""
    # The cause has all that there is to say of a check that neither started nor printed,
    # and the warnings name the flaky tests.
    checks = [one.model_copy(update={"flaky": []}) for one in result.checks if one.started or one.output]
    # A test that fails on the base holds no run back, so it is no error.
    parts = [check_row(one, Tone.WARNING if result.ready and not one.passed else "") for one in checks]
    if result.canary is Canary.NOTICED:
        parts.append(signed(Tone.GOOD, paragraph(tr("The checks notice when a worktree's code is broken."))))
    if result.warnings:
        warnings = (paragraph(translate(text)) for text in result.warnings)
        parts.insert(0, frame(column(*warnings, spacing=4, margins=10), "box", Tone.WARNING))
    where = tr("On {base} at {commit}.", base=result.base, commit=result.commit[:7]) if result.commit else ""
    if result.reused:
        where += " " + tr("Nothing has changed since, so the result was kept.")
    footer = row(paragraph(where.strip(), "small"), spacing=10)
    footer.setStretch(0, 1)
    if result.log:
        footer.addWidget(button(tr("Open the transcript"), partial(open_transcript, result.log.name), "link"))
    return [*parts, frame(footer)]
