"""A page whose changes count at once, with no Save, and may take a while."""

from abc import abstractmethod
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import translate
from kanban_desktop.ui.parts.controls import STRETCH, column, frame, paragraph, styled
from kanban_desktop.ui.tasks import Tasks


class ImmediatePage(QWidget):
    """A list, a form that adds to it, and a line for how the last change went."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._list, self._form = column(spacing=8), column(spacing=8)
        self._controls = frame(column(self._list, self._form, spacing=16))
        self.outcome = paragraph()
        self.setLayout(column(self._controls, self.outcome, STRETCH, spacing=10))
        self.setMaximumWidth(760)

    @abstractmethod
    async def _load(self) -> None:
        """Fills the list."""

    def _say(self, text: str, tone: str = "") -> None:
        styled(self.outcome, "" if tone else "muted", tone).setText(translate(text))

    def _change(
        self, waiting: str, work: Callable[[], str], then: Callable[[], object] | None = None
    ) -> None:
        """`work` blocks, and returns what to say."""

        async def change() -> None:
            focused = self.focusWidget()
            self._controls.setEnabled(False)
            self._say(waiting)
            try:
                self._say(await abandonable(work), Tone.GOOD)
                if then:
                    then()
            except BoardError as error:
                self._say(str(error), Tone.BAD)
            finally:
                self._controls.setEnabled(True)
            if focused and self.isVisible():
                focused.setFocus()
            await self._load()

        self._tasks.spawn(change())
