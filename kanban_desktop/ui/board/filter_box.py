"""The filter box, and the menu that writes its terms for those who would rather not type them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.card_filter import STATES, CardFilter, term
from kanban_desktop.model.errors import UnreachableError
from kanban_desktop.model.snapshot import is_closed
from kanban_desktop.model.text import shortened
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.menus import add_choice, known_labels, known_people
from kanban_desktop.ui.parts.controls import IconButton, pop_up, row
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.session import BoardSession

# The index mostly answers sooner. Showing the titles' matches first would only make the columns flicker.
_PATIENCE_MS = 100
_PARENTS_OFFERED = 40
_SINCE = (
    ("today", tr("Today")),
    ("yesterday", tr("Since yesterday")),
    ("7d", tr("In the last 7 days")),
    ("30d", tr("In the last 30 days")),
)


class FilterBox(QWidget):
    changed = Signal()

    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self._session = session
        self._filter = CardFilter()
        # The words last looked for, the cards as they then were, and the files that had the words.
        self._words: tuple[str, ...] = ()
        self._searched: Mapping[str, Summary] = {}
        self._with_words: set[str] = set()
        # The terms and the files by which cards were last picked, if that was by the index's answer alone.
        self._picked_by: tuple[CardFilter, set[str]] | None = None
        self.is_searching = False
        self._impatience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._impatience.timeout.connect(self.changed)
        self.field = LineField(tr("Filter cards"), tr("Filter cards"))
        self.field.setClearButtonEnabled(True)
        self.field.setMinimumWidth(120)
        self._terms = IconButton(
            "filter", tr("Filter by assignee, label, state or date"), self._offer_terms, 30
        )
        self.setLayout(row(self.field, self._terms, spacing=2))
        self.setMaximumWidth(340)
        self.field.textChanged.connect(self._typed)
        self.field.escaped.connect(self.field.clear)
        self.field.editingFinished.connect(self._tell_fault)
        session.changed.connect(self._search_again)

    def shown(self, lane: Sequence[Summary]) -> Sequence[Summary]:
        """A card that the index has yet to answer for is judged by what shows of it."""
        wanted, board, with_words = self._filter, self._session.snapshot, self._with_words
        if wanted.words and wanted.words != self._words:
            with_words = {card.file for card in lane if wanted.has_words(card)}
        elif wanted.words and board.files is not self._searched:
            changed = (card for card in lane if card is not self._searched.get(card.file))
            with_words = with_words | {card.file for card in changed if wanted.has_words(card)}
        is_answered = wanted.words and with_words is self._with_words
        self._picked_by = (wanted._replace(words=()), with_words) if is_answered else None
        return wanted.among(board, lane, with_words)

    def matches(self) -> Sequence[Summary] | None:
        """The whole board's, or None while nothing is filtered."""
        return self.shown(list(self._session.snapshot)) if self._filter else None

    def _typed(self, text: str) -> None:
        self._filter = CardFilter.parse(text)
        if self._filter.words in ((), self._words):
            self.changed.emit()
        elif not self._impatience.isActive():
            self._impatience.start()
        self._search_again()

    def _tell_fault(self) -> None:
        """Not while typing, when every date is unfinished at first."""
        if self._filter.fault:
            self._session.notices.tell(translate(self._filter.fault))

    def _is_outdated(self) -> bool:
        words = self._filter.words
        return bool(words) and (words != self._words or self._session.snapshot.files is not self._searched)

    def _search_again(self) -> None:
        if self._is_outdated() and not self.is_searching:
            self.is_searching = True
            self._session.spawn_for(self, self._search())

    async def _search(self) -> None:
        try:
            while self._is_outdated():
                words, cards = self._filter.words, self._session.snapshot.files
                self._with_words = await self._session.files_with(words)
                self._words, self._searched = words, cards
                if words == self._filter.words:
                    self._impatience.stop()
                    # A word's last letters seldom rule out another card.
                    if self._picked_by != (self._filter._replace(words=()), self._with_words):
                        self.changed.emit()
        except UnreachableError:
            # The cards are judged by what shows of them until the server is back.
            pass
        finally:
            self.is_searching = False

    def settle(self) -> None:
        """Show the matches that are known by now, for a person who acts on them at once."""
        if self._impatience.isActive():
            self._impatience.stop()
            self.changed.emit()

    def _toggle(self, written: str) -> None:
        text = f" {self.field.text()} "
        self.field.setText(
            (text.replace(f" {written} ", " ") if f" {written} " in text else text + written).strip()
        )

    def _offer_terms(self) -> None:
        menu, board = QMenu(self), self._session.snapshot

        def submenu(title: str, key: str, values: Iterable[tuple[str, str]]) -> None:
            inner = menu.addMenu(title)
            for value, words in values:
                written = term(key, value)
                chosen = f" {written} " in f" {self.field.text()} "
                add_choice(inner, words, partial(self._toggle, written), chosen=chosen)
            inner.setEnabled(not inner.isEmpty())

        people = [("ai", "AI"), ("human", tr("A person")), ("none", tr("Nobody"))]
        submenu(tr("Assignee"), "assignee", [*people, *((name, name) for name in known_people(board))])
        submenu(tr("Label"), "label", ((name, name) for name in known_labels(board)))
        open_parents = (
            one for one in map(board.needed, board.families) if one and not is_closed(one, board.columns)
        )
        parents = {
            short_id(one.id): shortened(one.title, 60) for one in islice(open_parents, _PARENTS_OFFERED)
        }
        submenu(tr("Parent"), "parent", parents.items())
        submenu(tr("State"), "state", ((state, translate(words)) for state, words in STATES.items()))
        submenu(tr("Came to its column"), "since", _SINCE)
        pop_up(menu, self._terms)
