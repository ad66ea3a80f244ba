"""Writing comments and questions on the diff's lines, and keeping every note at its place."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor

from kanban_desktop.delivery.review_comments import Comment, quote_of
from kanban_desktop.delivery.review_diff import CommentPlace, DiffScope, ReviewDiff, SideLine
from kanban_desktop.delivery.review_rounds import Thread, ThreadKind
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.questions import CodeLine
from kanban_desktop.ops import queries
from kanban_desktop.ui.card_fields import with_files_and_mentions
from kanban_desktop.ui.diff import wording
from kanban_desktop.ui.diff.document import Spot
from kanban_desktop.ui.diff.notes import CommentEditor, ThreadNote
from kanban_desktop.ui.diff.section import FileSection, PlacedNote
from kanban_desktop.ui.diff.view import DiffView
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.review.question_box import AnswerList
from kanban_desktop.workspace import diffs

# Each answer stands at its own line, so the list shows only the wait and a refusal. No file has this path.
_NO_FILE = "/"


class Commenting(QObject):
    # The notes are not as they were last placed.
    changed = Signal()

    def __init__(self, context: DrawerContext, view: DiffView) -> None:
        super().__init__(view)
        self._session, self._work, self._view = context.session, context.work, view
        self._comments = context.work.comments
        self._card_id, self._diff = "", ReviewDiff()
        self._threads: Sequence[Thread] = ()
        self._notes: dict[tuple[Thread, CommentPlace], ThreadNote] = {}
        self._writing: Comment | None = None
        # By card, the last question that was asked here.
        self._asked: dict[str, Comment] = {}
        self._is_typing = False
        self.editor, self.answers = CommentEditor(), AnswerList(self._session, context.work.questions)
        for widget in (self.editor, self.answers):
            widget.setParent(view.viewport())
            widget.hide()
        self.editor.field.typed.connect(self._typed)
        with_files_and_mentions(self.editor.field, self._session, lambda: self._card_id)
        self.editor.done.clicked.connect(self.editor.field.submit)
        for signal in (self.editor.field.submitted, self.editor.escaped):
            signal.connect(self.end)
        self.editor.delete.clicked.connect(self._discard)
        self.editor.ask.clicked.connect(self._ask)
        self._comments.changed.connect(self._comments_changed)
        self._session.changed.connect(self._load_attachments)
        view.comment_wanted.connect(self.begin)

    def show_card(self, card_id: str, diff: ReviewDiff, threads: Sequence[Thread]) -> None:
        if card_id != self._card_id:
            self._stop_writing()
        self._card_id, self._diff, self._threads = card_id, diff, threads
        self.answers.show_card(card_id, _NO_FILE)

    def _note_for(self, thread: Thread, place: CommentPlace) -> ThreadNote:
        edit, delete = partial(self._edit, thread.comment), partial(self._delete, thread.comment)
        return self._notes.get((thread, place)) or ThreadNote(self._session, thread, place, edit, delete)

    def place_in(self, sections: Sequence[FileSection]) -> list[FileSection]:
        """Gives each its notes, and returns those whose notes have changed."""
        writing = self._writing
        unsent = [one for one in self._comments.of(self._card_id) if not writing or one.key != writing.key]
        notes, placed, counts = {}, defaultdict(list), Counter[str]()
        for thread in [*self._threads, *(Thread(ThreadKind.UNSENT, comment) for comment in unsent)]:
            if (place := self._diff.place_of(thread.comment)) and (thread, place) not in notes:
                note = notes[thread, place] = self._note_for(thread, place)
                placed[place.path].append(PlacedNote(place.first, place.last, note))
                counts[place.path] += 1
        for comment, widget in ((self._asked.get(self._card_id), self.answers), (writing, self.editor)):
            if comment and (place := self._diff.place_of(comment)):
                placed[place.path].append(PlacedNote(place.first, place.last, widget))
        for key in self._notes.keys() - notes.keys():
            self._notes[key].deleteLater()
        has_new_notes, self._notes = bool(notes.keys() - self._notes.keys()), notes
        if has_new_notes:
            self._load_attachments()
        changed = [section for section in sections if list(section.notes) != placed[section.file.path]]
        for section in changed:
            section.notes, section.comment_count = placed[section.file.path], counts[section.file.path]
        return changed

    def _load_attachments(self) -> None:
        if any(note.refers_to_attachments for note in self._notes.values()):
            self._session.spawn_for(self, self._show_attachments(self._card_id))

    async def _show_attachments(self, card_id: str) -> None:
        try:
            detail = await self._session.call(queries.show, card_id)
        except BoardError:
            # The card has been deleted, and its diff is about to go.
            return
        if card_id == self._card_id:
            for note in self._notes.values():
                note.show_attachments_of(detail)

    def _comments_changed(self, card_id: str) -> None:
        if card_id != self._card_id or self._is_typing:
            return
        if writing := self._writing:
            # It may have been sent, or edited in the window's other diff.
            text = next((one.text for one in self._comments.of(card_id) if one.key == writing.key), "")
            if text.strip() != self.editor.field.text().strip():
                self._stop_writing()
        self.changed.emit()

    def _on_selection(self) -> Comment:
        """A blank one. A selection that runs through several files counts only in the cursor's."""
        document = self._view.document
        section = document.sections[document.cursor.section]
        own = [one for one in document.selected_lines() if one[0].section == document.cursor.section]
        if not own:
            return Comment(section.file.path, 0, False, "", "")
        first, last = own[0][1] if len(own) > 1 else SideLine(0), own[-1][1]
        code = [section.source(line) for _, line in own]
        if len({line.is_old for _, line in own}) > 1:
            # Or nothing would tell the old lines from the new.
            signs = ("-" if line.is_old else " " if document.row(spot).old else "+" for spot, line in own)
            code = [sign + text for sign, text in zip(signs, code, strict=True)]
        blob = section.file.side(last.is_old).blob
        return Comment(section.file.path, last.number, last.is_old, quote_of(code), "", *first, blob)

    def _note_at_cursor(self) -> ThreadNote | None:
        document = self._view.document
        widget = None if document.has_selection else document.row(document.cursor).widget
        return widget if isinstance(widget, ThreadNote) else None

    def begin(self) -> None:
        """On the selected lines. On a note, that edits it if it is unsent, and else follows it up."""
        view = self._view
        view.catch_up()
        if note := self._note_at_cursor():
            if note.thread_shown.kind is ThreadKind.UNSENT:
                self._edit(note.thread_shown.comment)
                return
            place = view.document.cursor.section
            for line, extend in ((note.place.first, False), (note.place.last, True)):
                view.document.is_left = line.is_old
                view.put_cursor(Spot(place, view.sections[place].index_of(line)), extend=extend)
        blank = self._on_selection()
        wanted = self._diff.place_of(blank)
        for comment in self._comments.of(self._card_id):
            found = self._diff.place_of(comment)
            if found and wanted and (found.path, found.last) == (wanted.path, wanted.last):
                if blank.first:
                    # The same comment, on another range.
                    self._delete(comment)
                    self._comments.put(self._card_id, comment := blank._replace(text=comment.text))
                self._edit(comment)
                return
        self._edit(blank)

    def _edit(self, comment: Comment) -> None:
        if not (place := self._diff.place_of(comment)):
            return
        self._writing, field = comment, self.editor.field
        field.start_with(comment.text)
        self.editor.about.setText(wording.of_lines(place.first, place.last))
        self.editor.ask.setVisible(bool(comment.line))
        self._view.fold(next(one for one in self._view.sections if one.file.path == place.path), False)
        self.changed.emit()
        self._view.reveal_note(self.editor)
        field.setFocus()
        field.moveCursor(QTextCursor.MoveOperation.End)

    def _typed(self) -> None:
        if self._writing:
            self._is_typing = True
            self._comments.put(self._card_id, self._writing._replace(text=self.editor.field.text()))
            self._is_typing = False

    def _stop_writing(self) -> None:
        if self.editor.isAncestorOf(self._view.window().focusWidget() or self._view):
            self._view.setFocus()
        self._writing = None

    def end(self) -> None:
        """What was typed is saved already."""
        if self._writing:
            self._stop_writing()
            self.changed.emit()
            if self._view.sections:
                self._view.put_cursor(self._view.document.cursor.start)

    def _delete(self, comment: Comment) -> None:
        self._comments.put(self._card_id, comment._replace(text=""))

    def delete_at_cursor(self) -> None:
        if (note := self._note_at_cursor()) and note.thread_shown.kind is ThreadKind.UNSENT:
            self._delete(note.thread_shown.comment)

    def _discard(self) -> None:
        if writing := self._writing:
            self.end()
            self._delete(writing)

    def _as_question(self, comment: Comment, place: CommentPlace) -> tuple[str, CodeLine]:
        """A question names one line, of the work or its base. Where that is too little, it quotes code."""
        line, needs_quote = place.last, place.first != place.last
        if line.is_old and self._diff.scope is DiffScope.SINCE_REVIEW:
            hunks = next(file.hunks for file in self._diff.files if file.path == place.path)
            line, needs_quote = SideLine(max(diffs.line_after(line.number, hunks)[0], 1)), True
        quote = "\n\n" + textwrap.indent(comment.code, "    ") if needs_quote else ""
        return comment.text + quote, CodeLine(place.path, line.number, line.is_old)

    def _ask(self) -> None:
        text = self.editor.field.text()
        place = self._diff.place_of(self._writing) if self._writing else None
        if self._writing and place and text.strip() and not self.answers.is_waiting:
            asked = self._asked[self._card_id] = self._writing._replace(text=text)
            # Or Request changes would send the question too.
            self._discard()
            self._session.spawn_for(self, self._send(self._card_id, asked, *self._as_question(asked, place)))

    async def _send(self, card_id: str, asked: Comment, text: str, line: CodeLine) -> None:
        if await self.answers.ask(card_id, text, line):
            self._work.review_outdated.emit()
        elif all(one.key != asked.key for one in self._comments.of(card_id)):
            # So that it need not be typed again.
            self._comments.put(card_id, asked)
