"""The Changes tab: the card's files, one file's diff, and comments on its lines."""

import asyncio
from collections import Counter
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QSplitter, QWidget

from kanban_desktop.delivery.review import Review
from kanban_desktop.delivery.review_comments import Comment
from kanban_desktop.delivery.reviewed_commit import WorktreeDrift
from kanban_desktop.model.questions import CodeLine
from kanban_desktop.model.text import counted, one_line
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    styled,
    tooltip,
)
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.parts.fitted_area import FittedArea
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.review import diff_margin
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold, Margins
from kanban_desktop.ui.review.diff_view import DiffRow, DiffView, place_of
from kanban_desktop.ui.review.highlighting import highlighted
from kanban_desktop.ui.review.question_box import AnswerList
from kanban_desktop.ui.wording import file_names
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.diffs import DiffLine, FileChange

_WORDS = {"A": (tr("New"), Tone.GOOD), "D": (tr("Deleted"), Tone.BAD), "R": (tr("Renamed"), "muted")}
_SIDE_BY_SIDE = 760
_TALLEST_ANSWERS = 170


def _read(review: Review, change: FileChange) -> list[DiffRow]:
    assert review.repository and review.span, "there are no changes without them"
    lines = diffs.lines(review.repository, review.span, change)
    return list(map(DiffRow, lines, highlighted(change.path, lines)))


def _of_drift(drift: WorktreeDrift) -> list[str]:
    if not drift.paths:
        return []
    if drift.has_strayed:
        return [
            tr(
                "Its worktree has left the reviewed commit, {commit}. That is shown, and lands.",
                commit=drift.recorded[:7],
            )
        ]
    return [
        tr(
            "Changed since the last checks, and landed if you accept here: {paths}.",
            paths=file_names(drift.paths, 3),
        )
    ]


class ChangesTab(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._session, self._comments = context.session, context.work.comments
        self._trying = context.trying
        self._review: Review | None = None
        self._margins: Margins = {}
        self._path = ""
        self._code: list[DiffRow] = []
        self._wanted: object = None
        self._writing: Comment | None = None
        self.summary, self._place = label(look="strong"), ElidedLabel(look="small")
        self.wide = button(tr("Fill the window"), partial(context.actions.run, "board.wide"), "link")
        self.warning, self.empty = paragraph(look="small", tone=Tone.WARNING), paragraph(look="muted")
        self.files, self.diff = RowList(tr("Changed files"), lines=1), DiffView()
        self.files.selectionModel().currentChanged.connect(self._file_chosen)
        self.diff.chosen.connect(self._begin_comment)
        self._about = ElidedLabel(look="small")
        self.comment = TextField(tr("Comment"), tr("What should change here?"), enter_submits=True)
        self.comment.typed.connect(self._typed)
        self.comment.submitted.connect(self._end_comment)
        self._split = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._split.addWidget(self.files)
        self.ask = button(tr("Ask"), self._ask)
        self.ask.setToolTip(
            tooltip(tr("Send this as a question instead. The agent answers, and changes nothing."))
        )
        self.answers = AnswerList(self._session, context.work.questions)
        writing = row(self.comment, self.ask, spacing=6)
        writing.setAlignment(self.ask, Qt.AlignmentFlag.AlignTop)
        answers = FittedArea(column(self.answers, margins=(0, 0, 0, 4)), _TALLEST_ANSWERS)
        about = row(self._about, STRETCH, button(tr("Open in editor"), self._open_in_editor, "link"))
        code = column(column(about, writing, answers, spacing=4, margins=(18, 0, 18, 0)), spacing=6)
        self._counts = {hold: label(look="small") for hold in MARKS}
        for hold, count in self._counts.items():
            count.setToolTip(tooltip(MARKS[hold].meaning))
        self.legend = frame(row(*self._counts.values(), STRETCH, spacing=12, margins=(8, 6, 18, 0)))
        code.insertWidget(0, self.legend)
        code.insertWidget(1, self.diff, 1)
        self._split.addWidget(frame(code))
        self._split.setStretchFactor(1, 1)
        head = row(self.summary, self._place, STRETCH, self.wide)
        layout = column(column(head, self.warning, self.empty, spacing=6, margins=(18, 10, 18, 0)))
        layout.addWidget(self._split, 1)
        layout.addStretch(0)
        self.setLayout(layout)
        self.show_review(None, {})

    def show_review(self, review: Review | None, margins: Margins) -> None:
        old, self._review, self._margins = self._review, review, margins
        changes = review.changes if review else ()
        if not (old and review and old.card == review.card):
            self._path, self._writing = "", None
        count = translate(counted(len(changes), "file", "files"))
        self.summary.setText(f"{count}  {diffs.tally(changes)}" if changes else "")
        self._place.setText(translate(review.place) if review and changes else "")
        self._place.setToolTip(tooltip(self._place.text()))
        shared = (
            [
                tr("“{title}” also changes {files}.", title=title, files=file_names(files, 3))
                for title, files in review.overlaps[:3]
            ]
            if review
            else []
        )
        shared += _of_drift(review.drift) if review and review.drift else []
        self.warning.setText("\n".join(shared))
        self.warning.setVisible(bool(shared))
        nothing = (
            tr("Nothing has been changed.")
            if review and review.span
            else tr("No agent has worked on this card yet. Its changes will appear here.")
        )
        self.empty.setText((translate(review.problem) or nothing) if review else tr("Looking…"))
        self.empty.setVisible(not changes)
        self._split.setVisible(bool(changes))
        paths = [one.path for one in changes]
        if self._path not in paths:
            # Where a reviewer should begin.
            loose = [path for path, lines in margins.items() if LineHold.NOT_HELD in lines.values()]
            self._path = next(iter([*loose, *paths]), "")
        self._list_files()
        if not old or len(old.changes) != len(changes):
            self._arrange()
        self._load()

    def on_show(self) -> Review | None:
        return self._review if self.isVisible() else None

    def show_file(self, path: str) -> None:
        self._path, self._writing = path, None
        self._list_files()
        self._load()

    def _holds_in(self, path: str) -> tuple[str, str]:
        """The count that matters most, and its tone."""
        counts = diff_margin.counts(self._margins.get(path, {}))
        for hold in (LineHold.NOT_HELD, LineHold.HELD):
            if counts[hold]:
                return diff_margin.count_in_words(hold, counts[hold]), MARKS[hold].tone
        return "", ""

    def _list_files(self) -> None:
        changes = self._review.changes if self._review else ()
        commented = [one.path for one in self._comments.of(self._review.card)] if self._review else []
        rows = []
        for one in changes:
            word, tone = _WORDS.get(one.status, ("", "muted"))
            comments = (
                translate(counted(commented.count(one.path), "comment", "comments"))
                if one.path in commented
                else ""
            )
            holds, holds_tone = self._holds_in(one.path)
            tone = holds_tone or tone
            hint = " · ".join(
                filter(None, (holds, comments, word, tr("Binary") if one.binary else diffs.tally([one])))
            )
            detail = (f"{one.old_path} → " if one.status is diffs.ChangeStatus.RENAMED else "") + one.path
            rows.append(
                Row(one_line(one.path), None, one_line(detail), hint, Tone.WARNING if comments else tone)
            )
        path = self._path
        self.files.show_rows(rows)
        self.files.select_row(next((place for place, one in enumerate(changes) if one.path == path), 0))

    def _file_chosen(self) -> None:
        if self._review and (place := self.files.currentIndex().row()) >= 0:
            if (path := self._review.changes[place].path) != self._path:
                self._path, self._writing = path, None
            self._load()

    def _load(self) -> None:
        review = self._review
        change = next((one for one in review.changes if one.path == self._path), None) if review else None
        if review and change and (wanted := (review.card, change.path, review.span)) != self._wanted:
            keep_place = isinstance(self._wanted, tuple) and self._wanted[:2] == wanted[:2]
            self._wanted, self._code = wanted, self._code if keep_place else []
            self._session.spawn_for(self, self._fetch(review, change, wanted))
        self._show_diff()

    async def _fetch(self, review: Review, change: FileChange, wanted: object) -> None:
        await self._comments.load(review.card)
        code = await asyncio.to_thread(_read, review, change)
        if wanted == self._wanted:
            keep_place, self._code = bool(self._code), code
            self._show_diff(keep_place=keep_place)
            self._list_files()

    def _show_diff(self, *, keep_place: bool = True) -> None:
        own = (
            [one for one in self._comments.of(self._review.card) if one.path == self._path]
            if self._review
            else []
        )
        self.diff.show_diff(self._code, own, self._margins.get(self._path), keep_place=keep_place)
        counts = Counter(one.hold for one in self.diff.rows if one.hold)
        for hold, count in self._counts.items():
            count.setText(diff_margin.count_in_words(hold, counts[hold]))
            styled(count, "small", MARKS[hold].tone if counts[hold] else "")
        self.legend.setVisible(bool(counts))
        writing = self._writing
        self.comment.setVisible(writing is not None)
        self.ask.setVisible(writing is not None)
        self.answers.show_card(self._review.card if self._review and self._path else "", self._path)
        self._about.setText(
            tr("On line {line}. Request changes sends it.", line=writing.line)
            if writing
            else tr("Click a line to comment on it.")
        )

    def _begin_comment(self, line: DiffLine) -> None:
        if self._review:
            blank = Comment(self._path, *place_of(line), line.text, "")
            self._writing = next(
                (one for one in self._comments.of(self._review.card) if one[:3] == blank[:3]), blank
            )
            self.comment.start_with(self._writing.text)
            self._show_diff()
            self.comment.setFocus()
            self.comment.moveCursor(QTextCursor.MoveOperation.End)

    def _open_in_editor(self) -> None:
        """At the chosen line, or for one that was removed, at the next that the file still has."""
        if self._review and (card := self._session.snapshot.card(self._review.card)):
            onward = self.diff.rows[max(self.diff.currentIndex().row(), 0) :]
            line = next((one.line.new for one in onward if one.line.new), 0)
            self._session.spawn(self._trying.open_in_editor(card, self._path, line))

    def _typed(self) -> None:
        if self._review and self._writing:
            self._comments.put(self._review.card, self._writing._replace(text=self.comment.text()))

    def _ask(self) -> None:
        if self._review and self._writing and self.comment.text().strip() and not self.answers.is_waiting:
            card_id, asked = self._review.card, self._writing._replace(text=self.comment.text())
            # Or Request changes would send the question too.
            self._comments.put(card_id, asked._replace(text=""))
            self._end_comment()
            self._session.spawn_for(self, self._send_question(card_id, asked))

    async def _send_question(self, card_id: str, asked: Comment) -> None:
        if await self.answers.ask(card_id, asked.text, CodeLine(asked.path, asked.line, asked.removed)):
            return
        # So that it need not be typed again.
        if all(one[:3] != asked[:3] for one in self._comments.of(card_id)):
            self._comments.put(card_id, asked)
            self._show_diff()
            self._list_files()

    def _end_comment(self) -> None:
        self.diff.setFocus()
        self.forget_comment()

    def forget_comment(self) -> None:
        self._writing = None
        self._show_diff()
        self._list_files()

    def _arrange(self) -> None:
        is_wide = self.width() >= _SIDE_BY_SIDE
        self._split.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)
        listed = (
            min(380, self.width() * 2 // 5)
            if is_wide
            else max(1, min(len(self.files.rows), 4)) * (self.fontMetrics().height() + 16) + 2
        )
        self.files.setMinimumHeight(30)
        self._split.setSizes([listed, max((self.width() if is_wide else self._split.height()) - listed, 200)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (event.oldSize().width() >= _SIDE_BY_SIDE) != (self.width() >= _SIDE_BY_SIDE):
            self._arrange()
