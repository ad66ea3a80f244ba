"""The graph's view: what it is narrowed to, the picture, and the lists beside it. It follows the board."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.dependency_graph import (
    MOST_LISTED,
    DependencyGraph,
    GraphScope,
    children_of,
    graph_of,
)
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, quoted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.graph.canvas import GraphCanvas
from kanban_desktop.ui.graph.layout import GraphLayout, layout_of
from kanban_desktop.ui.graph.painter import state_of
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
    scrolling,
)
from kanban_desktop.ui.parts.picker import matching, pick
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.parts.switch import Switch
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.wording import shown_id

_WHOLE, _PARENT, _CHAIN = range(3)
_SIDE_WIDTH = 270


def _worked_out(
    board: Snapshot, scope: GraphScope, width: int, height: int
) -> tuple[DependencyGraph, GraphLayout]:
    graph = graph_of(board, scope)
    return graph, layout_of(graph, width, height)


class _CardList(QWidget):
    """A heading, and a few cards or a word on why there are none."""

    def __init__(self, title: str, when_empty: str = "") -> None:
        super().__init__()
        self.list, self._empty = RowList(title), paragraph(when_empty, "small")
        self._empty.setContentsMargins(14, 2, 14, 0)
        heading = row(label(title, "section"), margins=(14, 0, 14, 0))
        self.setLayout(column(heading, self.list, self._empty, spacing=4))

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.list.show_rows(rows)
        self.list.setFixedHeight(min(len(rows), MOST_LISTED) * max(0, self.list.sizeHintForRow(0)) + 2)
        self.list.setVisible(bool(rows))
        self._empty.setVisible(not rows)
        self.setVisible(bool(rows or self._empty.text()))


class GraphView(QWidget):
    def __init__(self, session: BoardSession, open_file: Callable[[str], None]) -> None:
        super().__init__()
        self._session, self._open_file = session, open_file
        self.scope = GraphScope()
        # What the canvas has, which is behind while a thread works out the next.
        self.shown_scope: GraphScope | None = None
        self._refreshing = asyncio.Lock()
        self.canvas = GraphCanvas(session.snapshot)
        self.scopes = Switch(
            {_WHOLE: tr("Whole board"), _PARENT: tr("Under a parent…"), _CHAIN: tr("One card's chain")},
            _WHOLE,
            self._scope_wanted,
        )
        self.note = ElidedLabel(look="small")
        self._opening = button(tr("Open the card"), lambda: self._open(self.canvas.chosen))
        self.empty = paragraph(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setMargin(40)
        # Or the keys, Escape among them, would go nowhere.
        self.empty.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.canvas)
        self._stack.addWidget(self.empty)
        self.running = _CardList(tr("Running"), tr("None of these cards is running."))
        self.blockers = _CardList(tr("Blocks the most"), tr("None of these cards holds up another."))
        self.cycles = _CardList(tr("Wait for each other"))
        keys = paragraph(
            tr(
                "Arrows move, Enter opens, + and − zoom. C shows a card's chain, P a parent, and B the board."
            ),
            "small",
        )
        keys.setContentsMargins(14, 0, 14, 0)
        lists = column(
            self.cycles, self.running, self.blockers, STRETCH, keys, spacing=16, margins=(0, 12, 0, 12)
        )
        side = frame(column(scrolling(lists), margins=1), "panel")
        side.setFixedWidth(_SIDE_WIDTH)
        picture = frame(column(self._stack, margins=4), "column")
        head = row(self.scopes, self.note, STRETCH, self._opening, spacing=14)
        layout = column(head, spacing=10, margins=(12, 10, 12, 12))
        layout.addLayout(row(picture, side, spacing=10), 1)
        self.setLayout(layout)
        self.setFocusProxy(self.canvas)
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.refresh)
        self.canvas.opened.connect(self._open)
        self.canvas.chosen_changed.connect(lambda: self._opening.setEnabled(bool(self.canvas.chosen)))
        session.changed.connect(self._outdated)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def _outdated(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def narrow(self, scope: GraphScope) -> None:
        self.scope = scope
        self._show_scope()
        self.refresh()

    def narrow_to_card(self, card: Summary) -> None:
        """A parent stands for the cards under it."""
        is_parent = card.id in children_of(self._session.snapshot)
        self.narrow(GraphScope(parent=card.id) if is_parent else GraphScope(chain=card.id))

    def _show_scope(self) -> None:
        self.scopes.show_chosen(_CHAIN if self.scope.chain else _PARENT if self.scope.parent else _WHOLE)

    def _scope_wanted(self, kind: int) -> None:
        # The switch follows once there is a choice, which may be cancelled.
        self._show_scope()
        if kind == _WHOLE:
            self.narrow(GraphScope())
        elif kind == _CHAIN and self.canvas.chosen not in ("", self.scope.chain):
            self.narrow(GraphScope(chain=self.canvas.chosen))
        else:
            self._session.spawn_for(self, self._pick_chain() if kind == _CHAIN else self._pick_parent())

    async def _pick_chain(self) -> None:
        board = self._session.snapshot
        rows = [
            Row(card.title, partial(self.narrow, GraphScope(chain=card.id)), hint=shown_id(card))
            for card in board
            if board.is_editable(card)
        ]
        await pick(self, tr("One card's chain"), partial(matching, rows), tr("The board has no cards."), 1)

    async def _pick_parent(self) -> None:
        board = self._session.snapshot
        rows = [
            Row(
                card.title,
                partial(self.narrow, GraphScope(parent=card.id)),
                translate(counted(len(children), "card", "cards")),
                shown_id(card),
            )
            for parent, children in children_of(board).items()
            if (card := board.card(parent))
        ]
        await pick(self, tr("Under a parent"), partial(matching, rows), tr("No card has a parent."))

    def _open(self, card_id: str) -> None:
        if node := self.canvas.graph.nodes.get(card_id):
            self._open_file(node.card.file)

    def _go_to(self, card_id: str) -> None:
        self.canvas.choose(card_id)
        self.canvas.setFocus()

    def refresh(self) -> None:
        # Half a board would show cards as free that are not. A refresh under way goes on to the latest.
        if self.isVisible() and not self._session.snapshot.loading and not self._refreshing.locked():
            self._session.spawn_for(self, self._refresh())

    async def _refresh(self) -> None:
        async with self._refreshing:
            board, painter = self._session.snapshot, self.canvas.painter
            if (about := self.scope.chain or self.scope.parent) and not board.card(about):
                self.scope = GraphScope()
                self._show_scope()
            scope = self.scope
            if board is self.canvas.board and scope == self.shown_scope:
                return
            graph, placed = await asyncio.to_thread(_worked_out, board, scope, painter.width, painter.height)
            self._show(board, scope, graph, placed)
        if board is not self._session.snapshot or scope != self.scope:
            self._outdated()

    def _show(self, board: Snapshot, scope: GraphScope, graph: DependencyGraph, placed: GraphLayout) -> None:
        is_new_scope, self.shown_scope = scope != self.shown_scope, scope
        self.canvas.show_graph(board, graph, placed)
        was_empty = self._stack.currentWidget() is self.empty
        self._stack.setCurrentWidget(front := self.canvas if graph.nodes else self.empty)
        self.setFocusProxy(front)
        if is_new_scope or was_empty == bool(graph.nodes):
            first = next(iter(graph.blockers or placed.corners), "")
            self.canvas.choose(scope.chain or self.canvas.chosen or first)
            self.setFocus()
        cards = translate(counted(len(graph.nodes), "card", "cards"))
        about = board.card(scope.chain or scope.parent)
        self.note.setText(f"{quoted(about.title)} · {cards}" if about else cards)
        self.empty.setText(
            tr("It has no cards under it.")
            if scope.parent
            else tr(
                "No open card waits for another. On the board, choose a card and press W to make it wait."
            )
        )

        def row_of(card_id: str, detail: str = "", hint: str = "", tone: str = "muted") -> Row:
            node = graph.nodes[card_id]
            detail = " · ".join((shown_id(node.card), detail or state_of(board, node)[0]))
            return Row(node.card.title, partial(self._go_to, card_id), detail, hint, tone)

        def blocked(card_id: str) -> str:
            return translate(counted(graph.nodes[card_id].blocks, "card", "cards"))

        self.running.show_rows(
            [row_of(one, "", "●", Tone.ACCENT) for one in graph.nodes if one in board.leases]
        )
        self.blockers.show_rows([row_of(one, "", blocked(one), Tone.WARNING) for one in graph.blockers])
        self.cycles.show_rows(
            [
                row_of(
                    one[0],
                    tr("Remove one dependency"),
                    translate(counted(len(one), "card", "cards")),
                    Tone.BAD,
                )
                for one in graph.cycles
            ]
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        kinds: dict[int, int] = {Qt.Key.Key_B: _WHOLE, Qt.Key.Key_P: _PARENT, Qt.Key.Key_C: _CHAIN}
        if event.key() in kinds and not event.modifiers():
            self._scope_wanted(kinds[event.key()])
        else:
            super().keyPressEvent(event)
