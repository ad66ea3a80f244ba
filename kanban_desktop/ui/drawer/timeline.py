"""The Timeline tab: every event in plain words, latest first."""

import html
import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from kanban_desktop.model import attachments
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.event_types import EventType, Trait, traits_of
from kanban_desktop.model.events import Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.handoff import handoff_in
from kanban_desktop.model.rework import standing_landing
from kanban_desktop.model.text import counted, cut
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.model.work_state import NOTHING_BROKE
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui import theme
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.drawer.handoffs import handoff_box
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.old_journal_text import translate_old
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, paragraph, refill, row
from kanban_desktop.ui.parts.markdown import MarkdownView
from kanban_desktop.ui.session import BoardSession

_PAGE = 40
_DETAIL_LENGTH = 600
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


class _Dot(QWidget):
    def __init__(self, tone: str) -> None:
        super().__init__()
        self._tone = tone
        self.setFixedWidth(12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color(self._tone))
            painter.drawEllipse(QPointF(4, self.fontMetrics().height() / 2 + 0.5), 4, 4)


def _app_text(text: str) -> QWidget:
    """Only backticks count as markup, since it quotes test names and output. A label would clip long ones."""
    view = MarkdownView(tr("Text of the entry"), "remark")
    view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    marked = _CODE.sub(r"<code>\1</code>", html.escape(cut(text, _DETAIL_LENGTH)))
    view.setHtml(f'<div style="white-space: pre-wrap">{marked}</div>')
    return view


def _typed_text(session: BoardSession, text: str, detail: CardDetail) -> QWidget:
    """What a person or an agent wrote. A long one opens in place."""
    view = CardText(session, tr("Text of the entry"), "remark")
    view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    view.show_text(cut(text, _DETAIL_LENGTH), detail)
    if len(text) <= _DETAIL_LENGTH:
        return view

    def unfold() -> None:
        more.hide()
        view.show_text(text, detail)

    more = button(tr("Show all"), unfold, "link")
    return frame(column(view, row(more, STRETCH), spacing=2))


def _picture_attached_by(event: Event, detail: CardDetail) -> str:
    """Its reference, if the card still has it and no entry's own text shows it."""
    stored = detail.card.attachments
    texts = "\n".join(str(one.data.get("text", "")) for one in detail.events)
    shown = {one.sha256 for one in attachments.referred_to(stored, texts)}
    _, listed = event.changes.get("attachments", ([], []))
    new = (one for one in decode("attachments", listed)[-1:] if one in stored and one.sha256 not in shown)
    return "".join(one.reference for one in new if one.is_named_as_picture)


class Timeline(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._context, self._reader = context, context.session.board.actor
        self._detail: CardDetail | None = None
        self._limit = _PAGE
        self._times: list[tuple[QLabel, int]] = []
        self._list = column(spacing=12)
        self.setLayout(column(self._list, STRETCH, margins=(18, 14, 18, 12)))

    def show_detail(self, detail: CardDetail) -> None:
        old, self._detail = self._detail, detail
        if not old or old.card.id != detail.card.id:
            self._limit = _PAGE
        if not old or (old.summary, old.columns, bool(old.lease)) != (
            detail.summary,
            detail.columns,
            bool(detail.lease),
        ):
            self._fill(detail)
        self.tick()

    def tick(self) -> None:
        for when, moment in self._times:
            when.setText(times.ago(moment, now_ms()))

    def _show_more(self) -> None:
        self._limit += 3 * _PAGE
        if self._detail:
            self._fill(self._detail)
            self.tick()

    def _fill(self, detail: CardDetail) -> None:
        self._times = []
        rows = [self._row(event, detail) for event in reversed(detail.events[-self._limit :])]
        if (earlier := len(detail.events) - self._limit) > 0:
            rows.append(
                button(
                    tr("Show more of {events}", events=counted(earlier, "earlier event", "earlier events")),
                    self._show_more,
                    "link",
                )
            )
        if detail.skipped_events:
            lines = translate(counted(detail.skipped_events, "line", "lines"))
            rows.append(
                paragraph(
                    tr("{lines} of this card's journal could not be read.", lines=lines),
                    "small",
                    Tone.WARNING,
                )
            )
        empty = tr("No events yet. The timeline starts with the first change to this card.")
        refill(self._list, rows or [paragraph(empty, "muted")])

    def _row(self, event: Event, detail: CardDetail) -> QWidget:
        line = describe_event(event, detail.columns, self._reader)
        is_typed = not (line.is_old_app_text or Trait.APP_TEXT in traits_of(event.type).flags)
        line = line._replace(
            who=translate(line.who),
            what=translate(line.what),
            detail=translate_old(line.detail) if line.is_old_app_text else translate(line.detail),
        )
        if event.data.get("calm"):
            line = line._replace(detail=f"{translate(NOTHING_BROKE.text)}\n{line.detail}")
        if event.type == EventType.ATTACHED:
            line = line._replace(detail=_picture_attached_by(event, detail))
        sentence = paragraph()
        sentence.setTextFormat(Qt.TextFormat.RichText)
        sentence.setText(
            f'<span style="font-weight: 600">{html.escape(line.who)}</span> {html.escape(line.what)}'
        )
        sentence.setAccessibleName(f"{line.who} {line.what}")
        when = label(look="small")
        when.setAlignment(Qt.AlignmentFlag.AlignTop)
        when.setToolTip(times.exact(event.at))
        self._times.append((when, event.at))
        top = row()
        top.addWidget(sentence, 1)
        top.addWidget(when)
        body = column(top, spacing=3)
        if line.detail:
            body.addWidget(
                _typed_text(self._context.session, line.detail, detail)
                if is_typed
                else _app_text(line.detail)
            )
        if handoff := handoff_in(event):
            body.addWidget(handoff_box(event, handoff))
        if links := [button(text, run, "link") for text, run in self._offers(event, detail).items()]:
            body.addLayout(row(*links, STRETCH, spacing=14))
        return frame(row(_Dot(line.tone), body))

    def _offers(self, event: Event, detail: CardDetail) -> dict[str, Callable[[], object]]:
        offers: dict[str, Callable[[], object]] = {}
        work, spawn, card = self._context.work, self._context.session.spawn, detail.summary
        if log := event.data.get("log"):
            offers[tr("Open the transcript")] = partial(self._context.loop.open_transcript, str(log))
        if detail.lease:
            return offers
        landed, commit = standing_landing(detail.events), str(event.data.get("commit", ""))
        if event is landed:
            offers[tr("Revert…")] = lambda: spawn(work.revert(card))
        elif commit and event.type != EventType.REWOUND and (card.lands_on or not landed):
            offers[tr("Rewind to here…")] = lambda: spawn(work.rewind(card, commit, retry=False))
            offers[tr("Retry from here…")] = lambda: spawn(work.rewind(card, commit, retry=True))
        return offers
