"""The Stages page: each stage's own agent, and the instructions that are added to its prompt."""

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.vocabulary import AGENT_STAGES
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import key_of
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, column
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.setting_row import SettingRow
from kanban_desktop.ui.wording import stage_title


class _Instructions(TextField):
    def __init__(self, pending: PendingSettings, stage: str) -> None:
        super().__init__(tr("Instructions for {stage}", stage=stage_title(stage)), lines=2)
        self._pending, self._stage = pending, stage
        self._key = key_of(declared.STAGE_INSTRUCTIONS, stage=stage)
        self.typed.connect(lambda: pending.put(self._key, self.text() if self.text().strip() else None))
        pending.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        own = self._pending.own(self._key) or ""
        if own.strip() != self.text().strip():
            self.start_with(own)
        inherited = self._pending.in_scope.get(declared.STAGE_INSTRUCTIONS, stage=self._stage)
        self.setPlaceholderText(inherited or tr("Your own instructions, which are added to its prompt"))


class StagesPage(QWidget):
    def __init__(self, pending: PendingSettings) -> None:
        super().__init__()
        stages = (
            column(
                SettingRow(pending, declared.STAGE_AGENT, stage=stage),
                _Instructions(pending, stage),
                spacing=4,
            )
            for stage in AGENT_STAGES
        )
        self.setLayout(column(*stages, STRETCH, spacing=18))
