"""A card's diff with its tree, search, notes and viewed ticks."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from kanban_desktop.delivery.review import Review
from kanban_desktop.delivery.review_diff import ReviewDiff
from kanban_desktop.ui.diff.commenting import Commenting
from kanban_desktop.ui.diff.document import Spot
from kanban_desktop.ui.diff.file_tree import FileTree
from kanban_desktop.ui.diff.keys import DiffCommand
from kanban_desktop.ui.diff.search_bar import DiffSearchBar
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.diff.view import DiffView
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    column,
    frame,
    label,
    pop_up,
    row,
    styled,
    tooltip,
)
from kanban_desktop.ui.review import diff_margin
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold, Margins

# From this width the tree stands beside the diff. Below it, it is above the diff, and only when asked for.
_TREE_BESIDE_FROM = 760
_MOST_TREE_ROWS = 7


class DiffPane(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._session, self._trying, self._comments = context.session, context.trying, context.work.comments
        self._card_id = ""
        # Files with a comment that the agent has just answered.
        self._answered: set[str] = set()
        # None leaves it to the room that there is.
        self._wants_tree: bool | None = None
        self.view = view = DiffView(self._session)
        self.tree, self.search = FileTree(view.metrics), DiffSearchBar(view)
        self.commenting = Commenting(context, view)
        self.tree_button = IconButton("tree", tr("Show or hide the files"), self._toggle_tree)
        self.split_button = IconButton("columns", tr("Side by side"), view.toggle_split)
        self.search_button = IconButton("search", tr("Search the diff"), self.search.begin)
        for toggle in (self.tree_button, self.split_button):
            toggle.setCheckable(True)
        self._counts = {hold: label(look="small") for hold in MARKS}
        for hold, count in self._counts.items():
            count.setToolTip(tooltip(MARKS[hold].meaning))
        self.legend = frame(row(*self._counts.values(), spacing=12))
        self._hint = ElidedLabel(tr("Click a line's number to comment on it."), "small")
        self.progress = ElidedLabel(look="small")
        editor = button(tr("Open in editor"), self._open_in_editor, "link")
        self._foot = frame(row(self.legend, self._hint, STRETCH, editor, margins=(18, 4, 18, 4)), "bottom")
        self._split = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._split.addWidget(self.tree)
        self._split.addWidget(view)
        self._split.setStretchFactor(1, 1)
        layout = column(self.search, spacing=0)
        layout.addWidget(frame(column(self._split, margins=(0, 1, 0, 0)), "bottom"), 1)
        layout.addWidget(self._foot)
        self.setLayout(layout)
        self._commands = self._command_table()
        self._connect()

    def _connect(self) -> None:
        view = self.view
        view.moved.connect(self._follow)
        view.viewed_clicked.connect(self._toggle_viewed)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        self.tree.chosen.connect(view.go_to_file)
        self.tree.finished.connect(view.setFocus)
        self.tree.viewed_clicked.connect(lambda place: self._toggle_viewed(view.sections[place]))
        self.commenting.changed.connect(self._place_notes)
        self._comments.viewed_changed.connect(self._viewed_changed)

    def _command_table(self) -> dict[DiffCommand, Callable[[], object]]:
        view = self.view
        return {
            DiffCommand.NEXT_CHANGE: partial(view.step_change, 1),
            DiffCommand.PREVIOUS_CHANGE: partial(view.step_change, -1),
            DiffCommand.NEXT_FILE: partial(view.step_file, 1),
            DiffCommand.PREVIOUS_FILE: partial(view.step_file, -1),
            DiffCommand.NEXT_NOT_HELD: view.go_to_not_held,
            DiffCommand.VIEWED: self._tick_and_go_on,
            DiffCommand.COMMENT: self.commenting.begin,
            DiffCommand.DELETE_COMMENT: self.commenting.delete_at_cursor,
            DiffCommand.EXPAND: view.expand,
            DiffCommand.WHOLE_FILE: view.toggle_whole_file,
            DiffCommand.SIDE_BY_SIDE: view.toggle_split,
            DiffCommand.FILES: partial(self._toggle_tree, by_key=True),
            DiffCommand.EDITOR: self._open_in_editor,
            DiffCommand.SEARCH: self.search.begin,
            DiffCommand.NEXT_MATCH: partial(self.search.step, 1),
            DiffCommand.PREVIOUS_MATCH: partial(self.search.step, -1),
        }

    def run(self, command: DiffCommand) -> None:
        if self.view.sections:
            self._commands[command]()

    def _starts_folded(self, section: FileSection) -> bool:
        is_skipped = section.is_viewed or section.file.is_generated or section.is_large
        return is_skipped and section.file.path not in self._answered

    def _take_tick(self, section: FileSection) -> bool:
        """Whether it has been ticked or unticked since."""
        ticked, was_viewed = self._comments.viewed(self._card_id).get(section.file.path), section.is_viewed
        section.is_viewed = ticked == section.file.version
        section.has_changed_since_viewed = ticked not in (None, section.file.version)
        return section.is_viewed != was_viewed

    def _sections_for(self, diff: ReviewDiff, known: Sequence[FileSection]) -> list[FileSection]:
        """A file that has not changed keeps its section, and so what was folded or expanded."""
        kept, sections = {section.file.change: section for section in known}, []
        for file in diff.files:
            if not (section := kept.get(file.change)):
                self._take_tick(section := FileSection(file, self.view.metrics))
                section.is_folded = self._starts_folded(section)
            sections.append(section)
        return sections

    def show_diff(self, review: Review | None, diff: ReviewDiff, margins: Margins) -> None:
        view, card_id = self.view, review.card if review else ""
        threads = review.history.threads if review else ()
        if is_new := card_id != self._card_id or not view.sections:
            self._card_id, self._answered = card_id, set()
            view.show_sections([], [])
            self.search.end()
        answered = {one.comment.path for one in threads if one.is_of_last_round and one.reply}
        newly_answered, self._answered = answered - self._answered, answered
        sections = self._sections_for(diff, view.sections)
        view.pictures.repository = review.repository if review else None
        self.commenting.show_card(card_id, diff, threads)
        changed = set(self.commenting.place_in(sections))
        for section in sections:
            section.holds = margins.get(section.file.path)
            if section.file.path in newly_answered or not section.panes:
                section.is_folded = self._starts_folded(section)
                changed.add(section)
        self.tree.show_sections(sections)
        self._arrange(len(sections), resize=is_new)
        view.show_sections(sections, list(changed))
        if (is_new or newly_answered) and sections:
            unread = (place for place, one in enumerate(sections) if not one.is_viewed or not one.is_folded)
            view.go_to_file(next(unread, 0))
        # The view stays even when it is empty, so that it keeps the keyboard from card to card.
        self._foot.setVisible(bool(sections))
        self.search.refresh()
        self._show_legend()
        self._show_progress()

    def show_file(self, path: str) -> bool:
        """At its first line that no test holds, if it has one. Returns whether the diff has the file."""
        if (place := self.view.document.place_of(path)) is None:
            return False
        section = self.view.sections[place]
        self.view.fold(section, False)
        self.view.go_to_file(place)
        loose = (at for at, one in enumerate(section.rows) if section.hold_of(one) is LineHold.NOT_HELD)
        self.view.go_to(Spot(place, next(loose, 0)))
        return True

    def _show_legend(self) -> None:
        counts = Counter(
            section.holds.get(index + 1, LineHold.NOT_TRIED)
            for section in self.view.sections
            if section.holds is not None
            for hunk in section.file.hunks
            for index in hunk.new
        )
        for hold, count in self._counts.items():
            count.setText(diff_margin.count_in_words(hold, counts[hold]))
            styled(count, "small", MARKS[hold].tone if counts[hold] else "")
        self.legend.setVisible(bool(counts))
        self._hint.setVisible(not counts)

    def _show_progress(self) -> None:
        viewed, total = sum(section.is_viewed for section in self.view.sections), len(self.view.sections)
        self.progress.setText(tr("{number} of {total} viewed", number=viewed, total=total) if viewed else "")

    def _place_notes(self) -> None:
        if changed := self.commenting.place_in(self.view.sections):
            self.view.lay_out(*changed)
            self.tree.show_sections(self.view.sections)

    def _follow(self) -> None:
        view = self.view
        if view.sections and not self.tree.hasFocus():
            self.tree.follow(view.reading.section)
        self.split_button.setChecked(view.document.shape.is_split)
        self.split_button.setVisible(view.can_split)

    def _toggle_viewed(self, section: FileSection) -> None:
        version = None if section.is_viewed else section.file.version
        self._comments.set_viewed(self._card_id, section.file.path, version)

    def _viewed_changed(self, card_id: str) -> None:
        if card_id != self._card_id:
            return
        changed = [section for section in self.view.sections if self._take_tick(section)]
        for section in changed:
            section.is_folded = section.is_viewed or self._starts_folded(section)
        self.view.lay_out(*changed)
        self.tree.show_sections(self.view.sections)
        self._show_progress()

    def _tick_and_go_on(self) -> None:
        view, here = self.view, self.view.reading.section
        self._toggle_viewed(view.sections[here])
        onward = [*range(here, len(view.sections)), *range(here)]
        view.go_to_file(next((place for place in onward if not view.sections[place].is_viewed), here))
        self.tree.follow(view.reading.section)

    def _open_in_editor(self) -> None:
        """At the cursor's line, or for one that was removed, at the next that the file still has."""
        if self.view.sections and (card := self._session.snapshot.card(self._card_id)):
            spot, section = self.view.reading, self.view.section
            lines = (one.new for one in section.rows[spot.row :] if one.new and not one.hidden)
            last = section.file.new.line_count if spot.row else 0
            self._session.spawn(self._trying.open_in_editor(card, section.file.path, next(lines, last)))

    def _show_menu(self, point: QPoint) -> None:
        if not self.view.sections:
            return
        view, menu = self.view, QMenu(self)
        view.point_at(point)
        section = view.section
        entries: list[tuple[str, str, Callable[[], object]]] = [
            (tr("Comment"), "C", self.commenting.begin),
            (tr("Copy"), "Ctrl+C", view.copy),
            (tr("Copy the path"), "", partial(QGuiApplication.clipboard().setText, section.file.path)),
            (tr("Show the whole file"), tr("Shift+X"), view.toggle_whole_file),
            (tr("Open in editor"), "E", self._open_in_editor),
        ]
        for words, keys, act in entries:
            entry = menu.addAction(f"{words}\t{keys}".rstrip())
            entry.triggered.connect(lambda _checked=False, act=act: act())
        pop_up(menu, view.viewport().mapToGlobal(point))

    def _toggle_tree(self, *, by_key: bool = False) -> None:
        self._wants_tree = self.tree.isHidden()
        if self.tree.hasFocus():
            self.view.setFocus()
        self._arrange(len(self.view.sections), resize=True)
        if by_key and self._wants_tree:
            self.tree.setFocus()

    def _arrange(self, files: int, *, resize: bool) -> None:
        is_wide = self.width() >= _TREE_BESIDE_FROM
        is_shown = is_wide and files > 1 if self._wants_tree is None else self._wants_tree
        self.tree_button.setChecked(is_shown)
        if not resize and is_shown != self.tree.isHidden():
            return
        self.tree.setVisible(is_shown)
        self._split.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)
        whole = self.width() if is_wide else self._split.height()
        rows = min(files + 2, _MOST_TREE_ROWS) * self.view.metrics.band
        own = min(280, max(190, whole // 5)) if is_wide else min(rows, whole // 2)
        self._split.setSizes([own, whole - own])
        # Now, so that the diff is laid out once, for its final width.
        self._split.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (event.oldSize().width() >= _TREE_BESIDE_FROM) != (self.width() >= _TREE_BESIDE_FROM):
            self._wants_tree = None
            self._arrange(len(self.view.sections), resize=True)
