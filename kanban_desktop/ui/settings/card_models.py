"""A card's own model and thinking level, for each CLI."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.agents.discovery import BUILT_IN, Agent
from kanban_desktop.model.agent_names import ON_CARDS
from kanban_desktop.model.card import Card
from kanban_desktop.ops import cards, queries
from kanban_desktop.settings import files, model_resolution
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import label, pairs, paragraph
from kanban_desktop.ui.parts.dialogs import Form, finished
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.settings.models_page import inherited_text
from kanban_desktop.ui.settings.setting_row import suggestions
from kanban_desktop.ui.settings.value_field import ValueField

_AXES = (model_resolution.MODEL, model_resolution.THINKING)


def summary_of(card: Card) -> str:
    values = [dict(axis.on_card(card)) for axis in _AXES]
    own = {cli: " · ".join(one[cli] for one in values if cli in one) for cli in ON_CARDS}
    return ", ".join(f"{cli}: {text}" for cli, text in own.items() if text) or tr("From the settings")


def _title_of(axis: model_resolution.Axis) -> str:
    return tr("Model") if axis is model_resolution.MODEL else tr("Thinking")


class CardModelsDialog(Form):
    def __init__(self, parent: QWidget, session: BoardSession, card: Card, settings: files.Settings) -> None:
        self._session, self._card = session, card
        self.fields: dict[tuple[str, str], ValueField] = {}
        grid = pairs(6, (0, 0, 0, 0))
        grid.setColumnStretch(2, 1)
        for place, axis in enumerate(_AXES, 1):
            grid.addWidget(label(_title_of(axis), "section"), 0, place)
        for line, driver in enumerate((one for one in BUILT_IN if one.name in ON_CARDS), 1):
            grid.addWidget(label(driver.label), line, 0)
            for place, axis in enumerate(_AXES, 1):
                field = ValueField(
                    tr("{axis} for {agent}", axis=_title_of(axis), agent=driver.name),
                    partial(suggestions, axis, Agent(driver), settings, {}),
                )
                inherited = inherited_text(
                    axis,
                    model_resolution.of_stage(axis, "implementation", driver.name, settings),
                    driver.levels,
                )
                field.entered.connect(
                    lambda text, field=field, inherited=inherited: field.show_value(text, *inherited)
                )
                field.show_value(dict(axis.on_card(card)).get(driver.name, ""), *inherited)
                self.fields[axis.name, driver.name] = field
                grid.addWidget(field, line, place)
        about = paragraph(
            tr("These win at every stage. Grey values are what its implementation would inherit."), "small"
        )
        super().__init__(
            parent, tr("This card's models"), grid, about, accept=tr("Save"), spawn=session.spawn
        )
        self.setMinimumWidth(560)

    async def save(self) -> None:
        """Only what was changed here, so that someone else's change to another entry stays."""
        models, thinking = (
            {
                cli: text
                for cli in ON_CARDS
                if (text := self.fields[axis.name, cli].text()) != dict(axis.on_card(self._card)).get(cli, "")
            }
            for axis in _AXES
        )
        await self._session.edit(tr("the card's models"), cards.set_models, self._card.id, models, thinking)


async def edit_card_models(parent: QWidget, session: BoardSession, card_id: str) -> None:
    settings = await asyncio.to_thread(files.load, session.board.folder.settings)
    await finished(
        CardModelsDialog(parent, session, (await session.call(queries.show, card_id)).card, settings)
    )
