"""The review page: the queue, the card on show, and the keys that decide it and go on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTextEdit, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.text import quoted, shortened, some
from kanban_desktop.model.vocabulary import BlockKind, CardState
from kanban_desktop.ui.diff.keys import DIFF_KEYS
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import AnswerButton, button, column, frame, label, row, styled, tooltip
from kanban_desktop.ui.parts.picker import matching, pick
from kanban_desktop.ui.review_page import accept_together, key_help, queue_views
from kanban_desktop.ui.review_page.card_view import CardView
from kanban_desktop.ui.review_page.queue import QueueEntry, ReviewQueue, ReviewState, to_decide
from kanban_desktop.ui.review_page.queue_views import QueueEnd, QueueStrip
from kanban_desktop.ui.wording import spoken_card


class _Key(NamedTuple):
    keys: str
    words: str
    run: Callable[[], object]


def _keyed(text: str, key: str, run: Callable[[], object], look: str = "") -> QPushButton:
    """The next card's button is in the same place, so a double click must count once."""
    made = AnswerButton("", run, look)
    _reword(made, text, key)
    return made


def _reword(keyed: QPushButton, text: str, key: str) -> None:
    keyed.setText(f"{text}  ({key})".replace("&", "&&"))
    keyed.setAccessibleName(text)


class ReviewPage(QWidget):
    def __init__(self, context: DrawerContext, leave: Callable[[], object]) -> None:
        super().__init__()
        self._context, self._session, self._leave = context, context.session, leave
        self.queue = ReviewQueue()
        # Empty at the queue's end.
        self.file = ""
        # The page goes on from these once they are decided. One that someone else decides stays on show.
        self._acted_on: set[str] = set()
        self.card, self.end = CardView(context), QueueEnd(self.show_file, leave)
        self.strip, self._state = QueueStrip(self.show_file), label(look="chip")
        self.place = button("", self._list, "flat")
        self.place.setToolTip(tooltip(tr("List the cards")))
        self._together = button("", self._accept_proven, "flat")
        self._skip = _keyed(tr("Skip"), "S", self._skip_card)
        self._rework = _keyed(tr("Request changes"), "R", partial(self.card.run, "card.rework"))
        self._accept = _keyed(tr("Accept"), "A", self._take_main_step, "primary")
        keys = button("?", self._show_keys, "flat")
        keys.setAccessibleName(tr("Keys"))
        keys.setToolTip(tooltip(tr("Keys")))
        bar = row(self.place, self.strip, self._together, self._state, margins=(11, 7, 10, 8))
        for one in (self._skip, self._rework, self._accept, keys):
            bar.addWidget(one)
        self._bar = frame(bar, "top")
        self._views = QStackedWidget()
        self._views.addWidget(self.card)
        self._views.addWidget(self.end)
        self.setLayout(column(self._bar, self._views, spacing=0))
        for key in self._keys():
            shortcut = QShortcut(QKeySequence(key.keys), self)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            # A key that is held down must not decide the cards that follow.
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(key.run)
        self.card.changed.connect(self._show_buttons)
        self.card.acted.connect(self._note_action)
        self._session.changed.connect(self._follow)

    def _keys(self) -> tuple[_Key, ...]:
        card = self.card
        return (
            _Key("A", tr("Accept, answer, or have a conflict resolved"), self._take_main_step),
            _Key("R", tr("Request changes"), partial(card.run, "card.rework")),
            _Key("Q", tr("Ask the agent"), card.begin_asking),
            _Key("S", tr("Skip"), self._skip_card),
            _Key("B", tr("Back to the card before"), self._go_back),
            _Key("Shift+A", tr("Accept the proven cards together"), self._accept_proven),
            _Key("L", tr("List the cards"), self._list),
            _Key("I", tr("Switch between the summary and the checks"), card.switch_tab),
            _Key("Alt+Down", tr("Scroll the summary down"), partial(card.scroll_text, 1)),
            _Key("Alt+Up", tr("Scroll the summary up"), partial(card.scroll_text, -1)),
            _Key("T", tr("Try it"), partial(card.run, "card.try")),
            _Key("O", tr("Open the card on the board"), self._open_on_board),
            _Key("?", tr("Keys"), self._show_keys),
        )

    @property
    def _entry(self) -> QueueEntry | None:
        return self.queue.entries.get(self.file)

    def begin(self, file: str = "") -> None:
        """At that card, or else where the person left off."""
        self.queue.resume(self._session.snapshot, to_decide(self._session.needs_you))
        self._context.work.look_for_stale_results()
        if file not in self.queue.entries:
            file = self.file if self._entry and self._entry.is_undecided else self.queue.after("")
        self.show_file(file)

    def show_file(self, file: str) -> None:
        self._acted_on.clear()
        self._go_to(file)

    def _go_to(self, file: str) -> None:
        self.file = file
        self.card.show_file(file)
        self._show_queue()
        self._views.setCurrentWidget(self.card if file else self.end)
        self.take_keyboard()
        if entry := self._entry:
            spoken = f"{self.place.text()}\n{spoken_card(self._session.snapshot, entry.card)}"
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken))

    def take_keyboard(self) -> None:
        if self.file:
            self.card.take_keyboard()
        else:
            self.end.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.card.show_file(self.file)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        """Nothing is read from git for a page that nobody sees."""
        super().hideEvent(event)
        if not event.spontaneous():
            self.card.show_file("")

    def _note_action(self) -> None:
        self._acted_on.add(self.file)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self.queue.follow(self._session.snapshot, to_decide(self._session.needs_you))
        entry = self._entry
        if self.file and (not entry or (self.file in self._acted_on and not entry.is_undecided)):
            self._acted_on.discard(self.file)
            self._go_to(self.queue.after(self.file))
        else:
            self._show_queue()

    def _show_queue(self) -> None:
        entries, place = list(self.queue.entries.values()), self.queue.place_of(self.file)
        count = f"{len(entries):,}"
        self.place.setText(tr("{place} of {count}", place=place + 1, count=count) if self.file else tr("All"))
        self.strip.show_queue(entries, place)
        self._bar.setVisible(bool(entries))
        if not self.file:
            self.end.show_queue(entries)
        self._show_buttons()

    def _proven(self) -> list[Summary]:
        return [one.card for one in self.queue.entries.values() if one.is_proven]

    def _show_buttons(self) -> None:
        entry, cards, actions = self._entry, self.card.cards(), self._context.actions
        proven = len(self._proven())
        self._together.setText(tr("Accept {count} proven…", count=proven))
        self._together.setVisible(proven > 1)
        is_decided = bool(entry and entry.review_state not in (ReviewState.OPEN, ReviewState.SKIPPED))
        if entry:
            styled(self._state, "chip", queue_views.tone_of(entry))
            self._state.setText(shortened(queue_views.state_in_words(entry), 36))
        self._state.setVisible(is_decided)
        _reword(self._skip, tr("Next card") if is_decided else tr("Skip"), "S")
        words, take = self._main_step()
        _reword(self._accept, words, "A")
        self._accept.setEnabled(take is not None)
        self._rework.setEnabled(actions.is_enabled("card.rework", cards))
        for one in (self._skip, self._rework, self._accept):
            one.setVisible(bool(entry))

    def _main_step(self) -> tuple[str, Callable[[], object] | None]:
        """The words of the main button, and what it does just now."""
        card = self.card
        if self._entry and self._entry.status.state is CardState.BLOCKED:
            if any(one.block_kind is BlockKind.TOO_BIG for one in card.cards()):
                return tr("Review the split…"), lambda: card.run("card.split")
            return tr("Answer"), card.show_question
        # Nobody accepts what is not on show yet.
        if not (card.is_on_show and self._context.actions.is_enabled("card.accept", card.cards())):
            return tr("Accept"), None
        if card.review and card.review.conflicts_with_base:
            return tr("Have it resolved"), self._have_it_resolved
        return tr("Accept"), partial(card.run, "card.accept")

    def _take_main_step(self) -> None:
        if take := self._main_step()[1]:
            take()

    def _have_it_resolved(self) -> None:
        self._note_action()
        self._session.spawn(self._context.work.resolve_by_agent(self.card.cards()[0]))

    def _accept_proven(self) -> None:
        self._session.spawn_for(self, self._accept_together())

    async def _accept_together(self) -> None:
        if not (proven := self._proven()):
            self._session.notices.tell(tr("No card that waits is proven."))
            return
        chosen = await accept_together.chosen_of(self, proven)
        cards = [card for card in self._proven() if card in chosen]
        if changed := [quoted(card.title) for card in chosen if card not in cards]:
            text = tr("Not accepted, since they have just changed: {titles}.", titles=some(changed))
            self._session.notices.refuse(text)
        if cards:
            self._acted_on.update(card.file for card in cards)
            self._context.actions.run("card.accept", cards)

    def _skip_card(self) -> None:
        self.queue.skip(self.file)
        self.show_file(self.queue.after(self.file, with_skipped=True))

    def _go_back(self) -> None:
        self.show_file(self.queue.before(self.file))

    def _list(self) -> None:
        rows = queue_views.rows_of(list(self.queue.entries.values()), self.show_file)
        listing = pick(
            self, tr("Cards to review"), partial(matching, rows), tr("Nothing waits for you"), lines=1
        )
        self._session.spawn_for(self, listing)

    def _open_on_board(self) -> None:
        if self.file:
            self._context.navigator.open_card(self.file)

    def _show_keys(self) -> None:
        own = [(key.keys, key.words) for key in self._keys()]
        own.append(("Esc", tr("Leave a field, or the page")))
        self._session.spawn_for(
            self, key_help.show_keys(self, {tr("The card"): own, tr("The diff"): DIFF_KEYS})
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif isinstance(focused, QTextEdit) and not focused.isReadOnly():
            self.card.take_keyboard()
        else:
            self._leave()
