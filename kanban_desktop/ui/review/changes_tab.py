"""The Changes tab: what the card changed, in all or since its last review, and what to beware of."""

import asyncio
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import review_diff
from kanban_desktop.delivery.review import Review
from kanban_desktop.delivery.review_diff import DiffScope, ReviewDiff
from kanban_desktop.delivery.reviewed_commit import WorktreeDrift
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.diff import keys
from kanban_desktop.ui.diff.keys import DiffCommand
from kanban_desktop.ui.diff.pane import DiffPane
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
    tooltip,
)
from kanban_desktop.ui.review.diff_margin import Margins
from kanban_desktop.ui.wording import file_names
from kanban_desktop.workspace import diffs

# In a narrower tab the branch is only in the summary's tooltip.
_NAMES_BRANCH_FROM = 600
_SCOPES = {DiffScope.SINCE_REVIEW: tr("Since the last review"), DiffScope.ALL: tr("All changes")}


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


def _overlaps(review: Review) -> list[str]:
    return [
        tr("“{title}” also changes {files}.", title=title, files=file_names(files, 3))
        for title, files in review.overlaps
    ]


def _warnings(review: Review) -> list[str]:
    """In few lines, since on a busy night most cards share a file with another."""
    shared = _overlaps(review)
    if len(shared) > 1:
        paths = sorted({path for _, files in review.overlaps for path in files})
        shared = [
            tr("{count} other open cards change {files}.", count=len(shared), files=file_names(paths, 3))
        ]
    return shared + (_of_drift(review.drift) if review.drift else [])


class ChangesTab(QWidget):
    changed = Signal()

    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._session, self._comments = context.session, context.work.comments
        self._review: Review | None = None
        self._margins: Margins = {}
        # The diff on show, and the review that it was read for.
        self._diff = ReviewDiff()
        self._shown: Review | None = None
        # None until the person chooses.
        self._scope: DiffScope | None = None
        self._wanted: object = None
        self._wanted_path = self._problem = ""
        self._is_loading = False
        self.pane = pane = DiffPane(context)
        self.diff, self.files, self.legend = pane.view, pane.tree, pane.legend
        self.comment = pane.commenting.editor.field
        self.summary, self._place = label(look="strong"), ElidedLabel(look="small")
        self.wide = button(tr("Fill the window"), partial(context.actions.run, "board.wide"), "link")
        self.warning, self.empty = paragraph(look="small", tone=Tone.WARNING), paragraph(look="muted")
        self._scope_buttons = {
            scope: button(words, partial(self._choose, scope), "segment") for scope, words in _SCOPES.items()
        }
        for choice in self._scope_buttons.values():
            choice.setCheckable(True)
        self._scopes = frame(row(*self._scope_buttons.values(), STRETCH, spacing=2))
        self._tools = frame(row(pane.tree_button, pane.split_button, pane.search_button, spacing=2))
        head = row(self.summary, pane.progress, self._place, STRETCH, self.wide, self._tools)
        layout = column(
            column(head, self._scopes, self.warning, self.empty, spacing=4, margins=(18, 6, 12, 6)), spacing=0
        )
        layout.addWidget(pane, 1)
        layout.addStretch(0)
        self.setLayout(layout)
        self.setFocusProxy(self.diff)
        self._show()

    def show_review(self, review: Review | None, margins: Margins) -> None:
        old, self._review = self._review, review
        if (old, self._margins) == (review, margins):
            return
        self._margins = margins
        if not (old and review and old.card == review.card):
            self._scope, self._diff, self._shown, self._problem = None, ReviewDiff(), None, ""
            # A file may be asked for before its card has been read.
            self._wanted_path = "" if old else self._wanted_path
        elif old.history.reviewed != review.history.reviewed:
            self._scope = None
        self._load()

    def on_show(self) -> Review | None:
        """The review whose changes the person has before them."""
        return self._shown if self.isVisible() and not self._problem else None

    def show_file(self, path: str) -> None:
        self._wanted_path = path
        self._go_to_wanted_file()

    def forget_comment(self) -> None:
        self.pane.commenting.end()

    def _choose(self, scope: DiffScope) -> None:
        self._scope = scope
        self._load()

    def _needs(self) -> object:
        """All that the diff is read from."""
        review = self._review
        return (review.card, review.span, review.history, self._scope) if review and review.span else None

    def _load(self) -> None:
        if not (needs := self._needs()):
            self._diff, self._shown, self._wanted = ReviewDiff(), self._review, None
        elif needs == self._wanted and self._shown and not self._is_loading:
            self._shown = self._review
        elif not self._is_loading:
            self._is_loading = True
            self._session.spawn_for(self, self._fetch())
        self._show()

    async def _fetch(self) -> None:
        try:
            while (review := self._review) and (needs := self._needs()):
                unsent, problem = await self._comments.load(review.card), ""
                try:
                    diff = await asyncio.to_thread(review_diff.read, review, unsent, self._scope)
                except BoardError as error:
                    diff, problem = ReviewDiff(), str(error)
                if needs == self._needs():
                    self._diff, self._shown, self._wanted, self._problem = diff, self._review, needs, problem
                    break
                if self._review and self._review.card == review.card:
                    # While an agent works, there may always be a newer one.
                    self._diff, self._shown = diff, review
                    self._show()
        finally:
            self._is_loading = False
        self._show()

    def _why_empty(self) -> str:
        if not (review := self._shown):
            return tr("Looking…")
        if problem := self._problem or review.problem:
            return translate(problem)
        if self._diff.scope is DiffScope.SINCE_REVIEW:
            return tr("Nothing has changed since the last review.")
        if review.span:
            return tr("Nothing has been changed.")
        board = self._session.snapshot
        if (card := board.card(review.card)) and board.children(card):
            return tr("A parent has no changes of its own. Each child has its part.")
        return tr("No agent has worked on this card yet. Its changes will appear here.")

    def _show(self) -> None:
        review, diff = self._shown, self._diff
        count = translate(counted(len(diff.changes), "file", "files"))
        self.summary.setText(f"{count}  {diffs.tally(diff.changes)}" if diff.changes else "")
        self._place.setText(translate(review.place) if review and diff.changes else "")
        for one in (self.summary, self._place):
            one.setToolTip(tooltip(self._place.text()))
        self.warning.setText("\n".join(_warnings(review) if review else ()))
        self.warning.setToolTip(tooltip("\n".join(_overlaps(review) if review else ())))
        self.warning.setVisible(bool(self.warning.text()))
        self.empty.setText(self._why_empty())
        self.empty.setVisible(not diff.changes)
        self._scopes.setVisible(diff.changed_since is not None)
        for scope, choice in self._scope_buttons.items():
            choice.setChecked(scope is diff.scope)
        self._tools.setVisible(bool(diff.files))
        self.pane.show_diff(review, diff, self._margins)
        self._go_to_wanted_file()
        self.changed.emit()

    def _go_to_wanted_file(self) -> None:
        if not (self._wanted_path and self._shown) or self._is_loading:
            return
        if self.pane.show_file(self._wanted_path) or self._diff.scope is DiffScope.ALL:
            self._wanted_path = ""
        else:
            self._choose(DiffScope.ALL)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place.setVisible(self.width() >= _NAMES_BRANCH_FROM)

    def event(self, event: QEvent) -> bool:
        # The window has the same keys for the board's filter.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Find)
            and self._diff.files
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        command = keys.command_of(event)
        if command is DiffCommand.SINCE_REVIEW:
            if self._diff.changed_since is not None:
                self._choose(DiffScope.SINCE_REVIEW if self._diff.scope is DiffScope.ALL else DiffScope.ALL)
        elif command:
            self.pane.run(command)
        elif event.key() == Qt.Key.Key_Escape and not self.pane.search.isHidden():
            self.pane.search.end()
        else:
            event.ignore()
