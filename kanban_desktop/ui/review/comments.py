"""The reviewer's comments that have not been sent. They are saved as they are typed."""

import asyncio

from PySide6.QtCore import QObject, QTimer

from kanban_desktop.delivery import review_comments as on_disk
from kanban_desktop.delivery.review_comments import Comment
from kanban_desktop.ui.session import BoardSession


class Comments(QObject):
    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._folder = session.board.folder
        self._of_card: dict[str, list[Comment]] = {}
        self._unsaved: set[str] = set()
        self._saving = asyncio.Lock()
        self._timer = QTimer(self, singleShot=True, interval=500)
        self._timer.timeout.connect(lambda: session.spawn(self.save()))

    async def load(self, card_id: str) -> list[Comment]:
        if card_id not in self._of_card:
            self._of_card.setdefault(card_id, await asyncio.to_thread(on_disk.unsent, self._folder, card_id))
        return self.of(card_id)

    def of(self, card_id: str) -> list[Comment]:
        return self._of_card.get(card_id, [])

    def replace(self, card_id: str, comments: list[Comment]) -> None:
        self._of_card[card_id] = sorted(comments)
        self._unsaved.add(card_id)
        self._timer.start()

    def put(self, card_id: str, comment: Comment) -> None:
        """In place of any on its line. One with no text is removed."""
        others = [one for one in self.of(card_id) if one[:3] != comment[:3]]
        self.replace(card_id, [*others, comment] if comment.text.strip() else others)

    async def save(self) -> None:
        self._timer.stop()
        async with self._saving:
            while self._unsaved:
                card_id = self._unsaved.pop()
                await asyncio.to_thread(on_disk.save, self._folder, card_id, self.of(card_id))
