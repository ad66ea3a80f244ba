"""The filter box, and the menu that writes its terms for those who would rather not type them."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.card_filter import STATES, CardFilter, term
from kanban_desktop.ops import queries
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.menus import add_choice, known_labels, known_people
from kanban_desktop.ui.parts.controls import IconButton, pop_up, row
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.sentences import said
from kanban_desktop.ui.session import Session


class FilterBox(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._filter = CardFilter()
        # The words last looked for in the cards' longer texts, and the files that have them.
        self._searched: tuple[tuple[str, ...], set[str]] = ((), set())
        self.is_searching = self._outdated = False
        self.field = LineField(tr("Filter cards"), tr("Filter cards"))
        self.field.setClearButtonEnabled(True)
        self.field.setMinimumWidth(120)
        self._terms = IconButton("filter", tr("Filter by assignee, label or state"), self._offer_terms, 30)
        self.setLayout(row(self.field, self._terms, spacing=2))
        self.setMaximumWidth(340)
        self.field.textChanged.connect(self._typed)
        self.field.escaped.connect(self.field.clear)
        session.changed.connect(self._search_again)

    def keeps(self) -> Callable[[Summary], bool] | None:
        """Titles match at once; matches in descriptions join when the index has answered."""
        wanted, board = self._filter, self._session.snapshot
        in_body = self._searched[1] if self._searched[0] == wanted.words else set()
        return (lambda card: wanted.keeps(board, card, in_body)) if wanted else None

    def _typed(self, text: str) -> None:
        self._filter = CardFilter.parse(text)
        self.changed.emit()
        self._search_again()

    def _search_again(self) -> None:
        self._outdated = True
        if self._filter.words and not self.is_searching:
            self.is_searching = True
            self._session.spawn(self._search())

    async def _search(self) -> None:
        try:
            while self._outdated and (words := self._filter.words):
                self._outdated = False
                self._searched = (words, await self._session.call(queries.files_with, words))
            self.changed.emit()
        finally:
            self.is_searching = False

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
        submenu(tr("State"), "state", ((state, said(words)) for state, words in STATES.items()))
        pop_up(menu, self._terms)
