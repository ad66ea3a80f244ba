"""What stands among the lines: a comment with its reply, and the box in which one is written."""

import textwrap
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel

from kanban_desktop.delivery.review_diff import CommentPlace
from kanban_desktop.delivery.review_rounds import Thread, ThreadKind
from kanban_desktop.model.attachments import SCHEME
from kanban_desktop.model.text import cut
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui import theme
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.diff import wording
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
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession

_LONGEST_SUMMARY, _LONGEST_TEXT = 400, 12_000
_PADDING = (4, 7, 4, 4)
# Formatted text has this much padding of its own.
_INDENT = (6, 0, 6, 0)


def _words(text: str, look: str = "", tone: str = "") -> QLabel:
    return paragraph(cut(text, _LONGEST_TEXT), look, tone)


class _Note(QFrame):
    def __init__(self, tone: str) -> None:
        super().__init__()
        styled(self, "note", tone).setCursor(Qt.CursorShape.ArrowCursor)


class ThreadNote(_Note):
    def __init__(
        self,
        session: BoardSession,
        thread: Thread,
        place: CommentPlace,
        edit: Callable[[], None],
        delete: Callable[[], None],
    ) -> None:
        is_unsent = thread.kind is ThreadKind.UNSENT
        super().__init__(Tone.WARNING if is_unsent else "")
        self._session, self.thread_shown, self.place = session, thread, place
        self._texts: list[CardText] = []
        title = {
            ThreadKind.UNSENT: tr("Not sent yet"),
            ThreadKind.SENT: tr("Comment {number}", number=thread.number),
            ThreadKind.QUESTION: tr("Question"),
        }[thread.kind]
        about = " · ".join([title, wording.of_lines(place.first, place.last)])
        head = row(ElidedLabel(about, "small"), STRETCH, spacing=10)
        if place.is_outdated:
            head.addWidget(label(tr("Changed since"), "chip"))
        for words, act in ((tr("Edit"), edit), (tr("Delete"), delete)) if is_unsent else ():
            head.addWidget(link := button(words, act, "link"))
            # The diff's cursor stops on a note, so Tab need not go through them all.
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        above = column(head, spacing=4, margins=_INDENT)
        if place.is_outdated and thread.comment.code.strip():
            above.addWidget(quote := _words(textwrap.dedent(thread.comment.code).expandtabs(4), "quote"))
            quote.setFont(theme.fixed_font())
        own = column(above, self._formatted(thread.comment.text, title), spacing=0, margins=_PADDING)
        self.setLayout(layout := column(own, spacing=0))
        spoken = [about, thread.comment.text]
        if thread.reply:
            by = tr("{agent}, in its summary", agent=thread.agent) if thread.is_summary else thread.agent
            text = cut(translate(thread.reply), _LONGEST_SUMMARY) if thread.is_summary else thread.reply
            reply = column(
                row(ElidedLabel(by, "section"), margins=_INDENT),
                self._formatted(text, by),
                spacing=0,
                margins=_PADDING,
            )
            if thread.warning:
                reply.addLayout(
                    row(_words(translate(thread.warning), "small", Tone.WARNING), margins=_INDENT)
                )
            layout.addWidget(frame(reply, "reply"))
            spoken += [by, text]
        named(self, " · ".join(spoken))

    def _formatted(self, text: str, name: str) -> CardText:
        self._texts.append(view := CardText(self._session, name))
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.show_markdown(cut(text, _LONGEST_TEXT))
        return view

    @property
    def refers_to_attachments(self) -> bool:
        return any(f"{SCHEME}:" in view.source_text for view in self._texts)

    def show_attachments_of(self, detail: CardDetail) -> None:
        for view in self._texts:
            view.show_text(view.source_text, detail)


class CommentEditor(_Note):
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__("accent")
        self.about = ElidedLabel(look="small")
        self.field = TextField(tr("Comment"), tr("What should change here?"), enter_submits=True)
        self.ask, self.done = button(tr("Ask")), button(tr("Comment"), look="primary")
        self.ask.setToolTip(
            tooltip(tr("Send this as a question instead. The agent answers, and changes nothing."))
        )
        self.done.setToolTip(tooltip(tr("Request changes sends it.")))
        named(self.done, tr("Keep the comment"))
        self.delete = button(tr("Discard"), look="flat")
        foot = row(self.about, STRETCH, self.delete, self.ask, self.done, spacing=6)
        self.setLayout(column(self.field, foot, spacing=6, margins=8))
        for earlier, later in pairwise((self.field, self.ask, self.done, self.delete)):
            self.setTabOrder(earlier, later)
        named(self, tr("Comment"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Or the diff would take the keyboard, and the next letters typed would be commands."""
        self.field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes on to the diff, whose cursor would leave the line."""
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
