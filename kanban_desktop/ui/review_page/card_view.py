"""One card of the queue: its summary or its checks at the left, and its changes at the right."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QTabBar, QWidget

from kanban_desktop.delivery.review import Review
from kanban_desktop.model.card import Summary
from kanban_desktop.model.status_line import CardStatusLine, awaits_own_review, status_line_of
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import CardState
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.attachments.intake import FileIntake
from kanban_desktop.ui.drawer import callout_content
from kanban_desktop.ui.drawer.callout import Callout
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.drawer.detail_loader import DetailLoader
from kanban_desktop.ui.drawer.sandbox_box import SandboxBox
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    column,
    frame,
    named,
    paragraph,
    row,
    scrolling,
)
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.review.changes_tab import ChangesTab
from kanban_desktop.ui.review.checks_tab import ChecksTab
from kanban_desktop.ui.review.review_loader import ReviewLoader
from kanban_desktop.ui.review.try_panel import TryPanel
from kanban_desktop.ui.review_page.summary import ReviewSummary
from kanban_desktop.ui.wording import shown_id, translated_status

_SUMMARY, _CHECKS = range(2)
_LEAST_WIDTH, _USUAL_WIDTH = 340, 400
_LONGEST_TITLE = 160


class CardView(QSplitter):
    # It shows more, or something else.
    changed = Signal()
    # The person has set about something that may take the card off their hands.
    acted = Signal()

    def __init__(self, context: DrawerContext) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._context, self._session = context, context.session
        self.review: Review | None = None
        self._details, self._reviews = DetailLoader(self, self._session), ReviewLoader(self, self._session)
        self._id, self.title = ElidedLabel(look="small"), paragraph(look="heading")
        self.try_it = button(context.actions.title("card.try"), partial(self.run, "card.try"), "link")
        self._open = button(
            tr("Open") + " ▾", lambda: context.actions.pop_up("open", self._open, self.cards()), "link"
        )
        self._open.setAccessibleName(tr("Open the worktree"))
        self._more = IconButton(
            "more", tr("Card options"), lambda: context.actions.pop_up("card", self._more, self.cards())
        )
        self.tabs = named(QTabBar(expanding=False, drawBase=False), tr("Parts of the card"))
        self.trying = TryPanel(self._session, context.trying)
        self.trying.setContentsMargins(18, 10, 18, 0)
        self.callout, self.sandbox = Callout(self._session, self._answer), SandboxBox(context, self.run)
        self._advice = frame(row(self.callout, margins=(18, 12, 18, 0)))
        self.summary, self.checks = ReviewSummary(context), ChecksTab(context, self)
        self.changes = ChangesTab(context)
        self.changes.wide.hide()
        self._pages = QStackedWidget()
        self._areas = [
            scrolling(column(self._advice, self.sandbox, self.summary, STRETCH, spacing=0)),
            scrolling(column(self.checks)),
        ]
        for title, area in zip((tr("Summary"), tr("Checks")), self._areas, strict=True):
            self.tabs.addTab(title)
            self._pages.addWidget(area)
        self._lay_out()
        FileIntake(self, self._session, lambda: next((card.id for card in self.cards()), ""))
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        for signal in (
            self.tabs.currentChanged,
            self._details.loaded,
            self._reviews.changed,
            context.trying.changed,
            context.loop.changed,
        ):
            signal.connect(self._show)
        self.changes.changed.connect(self._settle)
        context.work.comments_sent.connect(self.changes.forget_comment)
        context.work.review_outdated.connect(self._reviews.refresh)
        context.work.progressed.connect(self._details.refresh)

    def _lay_out(self) -> None:
        links = row(self.try_it, self._open, spacing=14)
        head = row(self._id, STRETCH, links, self._more, margins=(18, 8, 10, 0))
        tabs = frame(row(self.tabs, margins=(18, 0, 0, 0)), "top")
        left = column(head, row(self.title, margins=(18, 0, 18, 2)), tabs, self.trying, spacing=0)
        left.addWidget(self._pages, 1)
        self._left = frame(left, "surface")
        self._left.setMinimumWidth(_LEAST_WIDTH)
        self._left.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.addWidget(self._left)
        self.addWidget(frame(column(self.changes), "surface"))
        self.setStretchFactor(1, 1)
        self.setSizes([_USUAL_WIDTH, 2 * _USUAL_WIDTH])

    @property
    def file(self) -> str:
        return self._details.file

    @property
    def is_on_show(self) -> bool:
        """All of it, with its changes as they are now."""
        review, shown = self.review, self.changes.on_show()
        # By the board, since what was loaded on an earlier visit shows until it is loaded again.
        is_current = any(map(self._reviews.has_read, self.cards()))
        return bool(
            review and shown and is_current and (shown.card, shown.span) == (review.card, review.span)
        )

    @property
    def _area(self) -> QScrollArea:
        return self._areas[self.tabs.currentIndex()]

    def cards(self) -> list[Summary]:
        card = self._session.snapshot.files.get(self.file)
        return [card] if card else []

    def cards_with_unsaved_text(self) -> list[str]:
        return [*self.callout.unsent.cards(), *self.summary.question.unsent.cards()]

    def show_file(self, file: str) -> None:
        if file != self.file:
            self.review = None
            self._details.switch_to(file)
            self.tabs.setCurrentIndex(_SUMMARY)
            for area in self._areas:
                area.verticalScrollBar().setValue(0)
        if not file:
            self._reviews.of(None, wanted=False)
            self.trying.show_card("")

    def take_keyboard(self) -> None:
        """The diff gets it once there is one."""
        (self.changes if self.review and self.changes.diff.isVisible() else self._left).setFocus()

    def run(self, name: str) -> None:
        self.acted.emit()
        self._context.actions.run(name, self.cards())

    def scroll_text(self, pages: int) -> None:
        bar = self._area.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep() * 3 // 4)

    def show_tab(self, tab: DrawerTab) -> bool:
        """Whether this view has what that tab of the drawer has."""
        if tab is DrawerTab.CHANGES:
            self.take_keyboard()
        elif tab in (DrawerTab.OVERVIEW, DrawerTab.CHECKS):
            self.tabs.setCurrentIndex(_CHECKS if tab is DrawerTab.CHECKS else _SUMMARY)
        else:
            return False
        return True

    def changes_on_show(self) -> Review | None:
        return self.changes.on_show() if self.review else None

    def switch_tab(self) -> None:
        self.tabs.setCurrentIndex(_CHECKS if self.tabs.currentIndex() == _SUMMARY else _SUMMARY)

    def show_changes(self, path: str = "") -> None:
        if path:
            self.changes.show_file(path)
        self.take_keyboard()

    def show_question(self) -> None:
        self._type_in(self.callout.answer)

    def begin_asking(self) -> None:
        if self.summary.question.isVisibleTo(self.summary):
            self._type_in(self.summary.question.field)
        else:
            self._session.notices.tell(tr("No agent has worked on this card yet, so there is nobody to ask."))

    def _type_in(self, field: QWidget) -> None:
        self.tabs.setCurrentIndex(_SUMMARY)
        if field.isVisible():
            field.setFocus()
            self._area.ensureWidgetVisible(field)

    async def _answer(self, card_id: str, text: str) -> None:
        self.acted.emit()
        await self._context.work.answer(card_id, text)

    def _take_offer(self, run: Callable[[], object]) -> None:
        self.acted.emit()
        run()

    def _show_advice(self, detail: CardDetail | None, now: CardStatusLine) -> None:
        review = self.review
        subject = callout_content.CalloutSubject(
            self._context, self, self.file, self.cards(), detail, self.run, self.callout.answer.submit
        )
        # The verdict and the diff say all else of these.
        is_calm = now.state in (CardState.REVIEW, CardState.RUNNING, CardState.QUEUED)
        is_plain = is_calm and not (review and (review.stale or review.is_missing))
        is_plain &= not any(card.ticket_loss for card in subject.cards)
        is_plain &= not any(awaits_own_review(self._session.snapshot, card) for card in subject.cards)
        if advised := None if is_plain else callout_content.for_card(subject, now, review):
            offers = [Offer(one.text, partial(self._take_offer, one.run)) for one in advised.offers]
            self.callout.show_message(
                *advised._replace(offers=offers), asks=callout_content.takes_answer(subject, now)
            )
        self._advice.setVisible(bool(advised))

    def _show(self) -> None:
        cards, detail = self.cards(), self._details.detail
        if not cards or (detail and detail.summary.file != self.file):
            return
        [card], actions = cards, self._context.actions
        now = translated_status(status_line_of(self._session.snapshot, card))
        self.review = review = self._reviews.of(detail, wanted=True)
        margins = self._reviews.margins if review else {}
        self._id.setText(f"{shown_id(card)} · P{card.priority}")
        self.title.setText(shortened(card.title, _LONGEST_TITLE))
        self.try_it.setVisible(actions.is_enabled("card.try", cards))
        self._open.setVisible(actions.is_enabled("card.folder", cards))
        self.trying.show_card(card.id)
        self._show_advice(detail, now)
        self.sandbox.show_card(detail)
        for part in (self.tabs, self.summary, self.changes):
            part.setVisible(detail is not None)
        if detail:
            self.callout.unsent.switch_to(card.id)
            has_verdict = self._advice.isHidden() and (bool(card.proof) or now.state == CardState.REVIEW)
            self.summary.show_card(detail, review, with_verdict=has_verdict)
            self.changes.show_review(review, margins)
            if self.tabs.currentIndex() == _CHECKS:
                self.checks.show_review(review, detail, margins)
        self._settle()

    def _settle(self) -> None:
        if self._left.hasFocus():
            self.take_keyboard()
        self.changed.emit()
