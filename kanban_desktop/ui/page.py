"""An open board: the top bar, the columns, the drawer and the dock, wired to each other."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.columns import Column
from kanban_desktop.model.vocabulary import CardState, Role, Tone
from kanban_desktop.ui.app_context import AppContext
from kanban_desktop.ui.board.board_view import BoardView
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.board.column_view import ColumnView
from kanban_desktop.ui.board.drop_preview import Drops
from kanban_desktop.ui.board.filter_box import FilterBox
from kanban_desktop.ui.board_controls import BoardControls
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.loop.dock import Dock
from kanban_desktop.ui.loop.setup_offer import SetupOffer
from kanban_desktop.ui.page_views import PageView
from kanban_desktop.ui.parts.controls import column, frame, paragraph, row, styled
from kanban_desktop.ui.parts.notices import open_path
from kanban_desktop.ui.parts.picker import matching, pick
from kanban_desktop.ui.parts.rows import Row
from kanban_desktop.ui.remote.read_only import read_only_words
from kanban_desktop.ui.review_page.queue import to_decide
from kanban_desktop.ui.top_bar import TopBar
from kanban_desktop.ui.wording import translated_status

if TYPE_CHECKING:
    from kanban_desktop.delivery.review import Review
    from kanban_desktop.ui.drawer.context import DrawerContext
    from kanban_desktop.ui.drawer.drawer import Drawer
    from kanban_desktop.ui.graph.view import GraphView
    from kanban_desktop.ui.insights.view import InsightsView
    from kanban_desktop.ui.review_page.view import ReviewPage


def _split(direction: Qt.Orientation, main: QWidget) -> QSplitter:
    splitter = QSplitter(direction, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.setStretchFactor(0, 1)
    return splitter


def _put_beside(splitter: QSplitter, side: QWidget, size: int) -> None:
    splitter.addWidget(side)
    splitter.setSizes([max(400, sum(splitter.sizes()) - size), size])
    side.hide()


class BoardPage(QWidget):
    def __init__(self, controls: BoardControls, app: AppContext) -> None:
        super().__init__()
        self.controls = controls
        self.project, self.drafts = controls.project, controls.drafts
        self.session = session = controls.session
        self.loop, self.work, self.links = controls.loop, controls.work, controls.links
        self.trying = controls.trying
        self._actions = app.actions
        self.filter = FilterBox(session)
        self.top = TopBar(controls, app, self.filter)
        self.board = BoardView()
        self.cards = CardCommands(self.board, session, self.drafts, self.work, self.loop.fill_in, self)
        self.drops = Drops(self, session, self.cards)
        self._dock: Dock | None = None
        self._drawer: Drawer | None = None
        self.problem = paragraph()
        self._problem_box = frame(row(self.problem, margins=10), "box", Tone.BAD)
        self._banner = frame(row(self._problem_box, margins=(12, 12, 12, 0)))
        self._left = _split(Qt.Orientation.Vertical, self.board)
        self._across = _split(Qt.Orientation.Horizontal, self._left)
        self.setup_offer = SetupOffer(session, self.loop, app.remembered)
        layout = column(self.top, self._banner, self.setup_offer, spacing=0)
        self.insights: InsightsView | None = None
        self.graph: GraphView | None = None
        self._review: ReviewPage | None = None
        self.view = PageView.BOARD
        self._views = QStackedWidget()
        self._views.addWidget(self._across)
        layout.addWidget(self._views, 1)
        self.setLayout(layout)
        self._actions.bind_board_keys(self.board)

        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._tick)
        session.changed.connect(self._show)
        self.loop.changed.connect(self._wind_clock)
        self.loop.changed.connect(self._make_dock_for_run)
        self.loop.card_wanted.connect(self._begin_first_card)
        self.loop.review_wanted.connect(self._review_card)
        self.work.shown_changes = self._changes_on_show
        self.filter.changed.connect(self._show)
        self.filter.field.textChanged.connect(self._filter_typed)
        self.filter.field.submitted.connect(self._go_to_first_card)
        self.board.opened.connect(self._opened)
        self.board.visited.connect(self._visited)
        self.board.adding.connect(lambda view: session.spawn(self.cards.add(view)))
        self.board.card_menu_wanted.connect(self._card_menu)
        self.board.column_menu_wanted.connect(self._column_menu)
        self.board.dragging.dropped.connect(self.drops.drop)
        self.drops.changed.connect(self._show)
        self._show()
        self.top.refresh()
        self._make_dock_for_run()

    def _card_context(self) -> "DrawerContext":
        from kanban_desktop.ui.drawer.context import DrawerContext

        return DrawerContext(
            session=self.session,
            drafts=self.drafts,
            actions=self._actions,
            navigator=self,
            cards=self.cards,
            work=self.work,
            trying=self.trying,
            waivers=self.controls.waivers,
            loop=self.loop,
        )

    @property
    def review(self) -> "ReviewPage":
        if not self._review:
            from kanban_desktop.ui.review_page.view import ReviewPage

            self._review = ReviewPage(self._card_context(), self.show_board)
            self._views.addWidget(self._review)
        return self._review

    @property
    def drawer(self) -> "Drawer":
        """Made when it is first wanted: it takes as long as the rest of the page."""
        if not self._drawer:
            from kanban_desktop.ui.drawer.drawer import Drawer

            self._drawer = Drawer(self._card_context())
            _put_beside(self._across, self._drawer, 420)
        return self._drawer

    @property
    def dock(self) -> Dock:
        if not self._dock:
            self._dock = Dock(self.loop, self.session, self.open_card_with_id)
            _put_beside(self._left, self._dock, 300)
        return self._dock

    def _make_dock_for_run(self) -> None:
        """From then on it follows the loop by itself."""
        if self.loop.status and not self._dock:
            self.dock.refresh()

    @property
    def open_file(self) -> str:
        return self._drawer.file if self._drawer else ""

    @property
    def _is_in_drawer(self) -> bool:
        focused = self.window().focusWidget()
        return bool(focused and self._drawer and self._drawer.isAncestorOf(focused))

    def cards_with_unsaved_text(self) -> list[str]:
        in_drawer = self._drawer.cards_with_unsaved_text() if self._drawer else []
        in_review = self._review.card.cards_with_unsaved_text() if self._review else []
        return list(dict.fromkeys([*in_drawer, *in_review]))

    async def save_typing(self) -> list[str]:
        """Returns the ids of the cards whose text is still not saved or sent."""
        self.drafts.drop_blank()
        with self.session.board.in_a_hurry():
            await self.drafts.save()
        return self.cards_with_unsaved_text()

    def _changes_on_show(self) -> "Review | None":
        if self.view is PageView.REVIEW:
            return self.review.card.changes_on_show()
        return self._drawer.changes.on_show() if self._drawer else None

    def detach(self) -> None:
        """Before the page is deleted, since its board may work on without it."""
        self.work.shown_changes = None
        self.drops.preview = None
        self.drafts.unsaved.clear()
        self._clock.stop()
        if self._drawer:
            self._drawer.show_file("")
        if self._review:
            self._review.hide()

    def _show(self) -> None:
        self.board.show_board(self.drops.board_to_show(), self.filter.shown)
        self._show_problem()
        self._wind_clock()

    def _show_problem(self) -> None:
        board = self.session.snapshot
        offline = board.offline and read_only_words(board, now_ms())
        mended = board.problem and tr(
            "{problem} Until that is mended, this is the board as it was.", problem=board.problem
        )
        waits = board.put_back.for_run and tr(
            "{for_run} Until then the loop writes nothing, and its agents go on.",
            for_run=board.put_back.for_run,
        )
        self.problem.setText(offline or mended or waits)
        styled(self._problem_box, "box", Tone.WARNING if offline or waits else Tone.BAD)
        self._banner.setVisible(bool(offline or mended or waits))

    def _switch_to(self, view: PageView, widget: QWidget) -> None:
        self.view = view
        self._views.setCurrentWidget(widget)
        self.top.show_view(view)

    def show_board(self) -> None:
        self._switch_to(PageView.BOARD, self._across)
        self.board.current_column().cards.setFocus()

    def show_review(self, file: str = "") -> None:
        self.review.begin(file)
        self._switch_to(PageView.REVIEW, self.review)
        self.review.take_keyboard()

    def _review_card(self, card_id: str) -> None:
        """With no id, from the first. A card with nothing to decide opens in the drawer."""
        card = self.session.snapshot.card(card_id)
        if not card_id or card in to_decide(self.session.needs_you):
            self.show_review(card.file if card else "")
        else:
            self.open_card_with_id(card_id)

    def show_insights(self) -> None:
        if not self.insights:
            from kanban_desktop.ui.insights.view import InsightsView

            self.insights = InsightsView(self.session)
            self._views.addWidget(self.insights)
        self._switch_to(PageView.INSIGHTS, self.insights)
        self.insights.setFocus()

    def show_graph(self, card: Summary | None = None) -> None:
        """With a card, narrowed to it. Otherwise as it was left."""
        if not self.graph:
            from kanban_desktop.ui.graph.view import GraphView

            self.graph = GraphView(self.session, self.open_card)
            self._views.addWidget(self.graph)
        if card:
            self.graph.narrow_to_card(card)
        self._switch_to(PageView.GRAPH, self.graph)
        self.graph.setFocus()

    def _wind_clock(self) -> None:
        """It ticks only while there is an elapsed time to show."""
        board = self.session.snapshot
        if not (board.leases or board.offline or self.loop.is_running):
            self._clock.stop()
        elif not self._clock.isActive():
            self._clock.start()

    def _tick(self) -> None:
        self._show_problem()
        self.board.tick()
        if self._dock:
            self._dock.tick()
        if self._drawer:
            self._drawer.tick()

    def chosen_cards(self) -> list[Summary]:
        """The drawer's card while the keyboard is there, and otherwise the selection."""
        if self.view is not PageView.BOARD:
            return self.review.card.cards() if self.view is PageView.REVIEW else []
        shown = self.session.snapshot.files.get(self.open_file)
        selected = [] if self._is_in_drawer else self.board.selected()
        return selected or ([shown] if shown else [])

    def _opened(self, file: str, by_keyboard: bool) -> None:
        if self.drawer.isHidden():
            # It may open under the pointer, where the second half of a double click would press a button.
            deaf = partial(self.drawer.setAttribute, Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            deaf(True)
            QTimer.singleShot(QApplication.doubleClickInterval(), self, lambda: deaf(False))
        self.drawer.show()
        self.drawer.show_file(file, take_keyboard=by_keyboard)
        # Once the drawer has taken its room, which may have pushed the card's column out of sight.
        QTimer.singleShot(0, self, lambda: self.board.reveal(self.board.current_column()))

    def _visited(self, file: str) -> None:
        if self.open_file:
            self.drawer.show_file(file)

    def open_card(self, file: str, *, take_keyboard: bool = False) -> None:
        self.show_board()
        self.board.select([file])
        self._opened(file, take_keyboard)

    def open_card_with_id(
        self, card_id: str, *, tab: DrawerTab | None = None, to_answer: bool = False
    ) -> None:
        card = self.session.snapshot.card(card_id)
        if card and not tab and self.view is PageView.REVIEW and card.file in self.review.queue.entries:
            self.review.show_file(card.file)
        elif card:
            self.open_card(card.file, take_keyboard=to_answer and bool(card.blocked))
            if tab:
                self.drawer.show_tab(tab)
        elif card_id:
            self.session.notices.tell(tr("That card is no longer on the board."))

    def show_tab(self, card: Summary, tab: DrawerTab) -> None:
        if not (self.view is PageView.REVIEW and self.review.card.show_tab(tab)):
            self.open_card(card.file)
            self.drawer.show_tab(tab)

    def bring_into_view(self, card: Summary) -> None:
        if card.file != (self.review.file if self.view is PageView.REVIEW else self.open_file):
            self.open_card(card.file)

    def follow(self, files: Collection[str], *, take_keyboard: bool = True) -> bool:
        """Select cards that the person has just moved or made. Returns whether any is on show."""
        is_among_columns = self.view is PageView.BOARD and not self._is_in_drawer
        shown = self.board.select(files, focus=take_keyboard and is_among_columns)
        if shown and self.open_file not in files:
            self._visited(next(iter(files)))
        return shown

    @property
    def is_wide(self) -> bool:
        return self._left.isHidden()

    def set_wide(self, wide: bool) -> None:
        """The drawer fills the window, for reading changes."""
        if wide:
            self.drawer.show_changes()
        self._left.setHidden(wide)
        if self._drawer:
            self._drawer.changes.wide.setText(tr("Show the board") if wide else tr("Fill the window"))

    def close_drawer(self) -> None:
        self.set_wide(False)
        self.board.current_column().cards.setFocus()
        self.drawer.show_file("")
        self.drawer.hide()

    def begin_adding(self, target: Column | None) -> None:
        self.show_board()
        self.set_wide(False)
        columns = self.session.snapshot.columns
        view = self.board.view_of(target or columns.with_role(Role.BACKLOG) or columns.all[0])
        self.board.reveal(view)
        view.begin_adding()

    def _begin_first_card(self) -> None:
        self.begin_adding(None)

    def clear_filter(self) -> None:
        self.filter.field.clear()

    def focus_filter(self) -> None:
        self.show_board()
        self.set_wide(False)
        self.filter.field.setFocus()
        self.filter.field.selectAll()

    def _filter_typed(self, text: str) -> None:
        """Matches are read from the top. Without the filter, the card that it found stays in sight."""
        for view in self.board.columns:
            if text:
                view.cards.scrollToTop()
            elif view.cards.selected():
                view.cards.reveal_current()

    def _go_to_first_card(self) -> None:
        self.filter.settle()
        self.board.select([card.file for view in self.board.columns for card in view.cards.cards[:1]][:1])

    async def undo(self) -> None:
        await self.drafts.save()
        await self.session.undo()

    def open_folder(self) -> None:
        open_path(self.session.notices, self.session.board.folder.project)

    async def list_needs_you(self) -> None:
        board = self.session.snapshot
        rows = [
            Row(
                card.title,
                partial(self.open_card, card.file, take_keyboard=now.state == CardState.BLOCKED),
                translated_status(now).detail or board.column_of(card).title,
                translated_status(now).text,
                now.tone,
            )
            for card, now in self.session.needs_you
        ]
        await pick(
            self,
            tr("Needs you"),
            partial(matching, rows),
            tr("Nothing waits for you. Add a card, or start the loop."),
        )

    def _card_menu(self, at: QPoint) -> None:
        self._actions.pop_up("card", at, self.board.selected())

    def _column_menu(self, view: ColumnView) -> None:
        self._actions.pop_up("column", view.more, [], view.column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.view is not PageView.BOARD:
            self.show_board()
        elif self.is_wide:
            self.set_wide(False)
        elif self.open_file:
            self.close_drawer()
        else:
            self.board.current_column().cards.setFocus()
