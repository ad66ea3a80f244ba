"""One open board without its widgets. It lives on behind another board while it has work under way."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from kanban_desktop.ui import dialog_openers
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.links.control import LinkControl
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.review.waiver_commands import WaiverCommands
from kanban_desktop.ui.review.work_commands import WorkCommands
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.single_instance import SingleInstance


class BoardControls(QObject):
    def __init__(self, dialog_parent: QWidget, session: BoardSession, show_card: ShowCard) -> None:
        super().__init__(dialog_parent)
        self.project: Path = session.board.folder.project
        self.session = session
        self.drafts = Drafts(session)
        self.loop = LoopControl(dialog_parent, session, self.drafts, show_card)
        self.work = WorkCommands(dialog_parent, session, self.drafts, self.loop, show_card)
        self.waivers = WaiverCommands(session, self.work, self.loop)
        self.links = LinkControl(session, self.loop, show_card)
        self.instance = SingleInstance(self)
        for part in (self.drafts, self.loop, self.work, self.links):
            part.setParent(self)
        self.loop.commit_wanted.connect(self.commit)

    def commit(self) -> None:
        self.session.spawn(dialog_openers.commit_board(self.session, self.drafts))

    @property
    def is_busy(self) -> bool:
        """Whether closing it would stop something."""
        return self.loop.is_running or self.work.is_busy
