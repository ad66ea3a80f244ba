"""What a person can ask about a card's ticket."""

import asyncio
from functools import partial
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from kanban_desktop.links.link import Link
from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import quoted
from kanban_desktop.ui.board_controls import BoardControls
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.picker import matching, pick
from kanban_desktop.ui.parts.rows import Row
from kanban_desktop.ui.ports import ShowCard


def has_web_page(controls: BoardControls, card: Summary) -> bool:
    return any(
        one.spec.abilities.has_web_pages and card.link.startswith(f"{one.name}:")
        for one in controls.links.links
    )


def has_related(controls: BoardControls) -> bool:
    return any(one.spec.abilities.finds_related for one in controls.links.links)


async def open_ticket(controls: BoardControls, card: Summary) -> None:
    from kanban_desktop.links import syncing

    url = await asyncio.to_thread(syncing.url_of, controls.session.board.folder, card)
    if not (url and QDesktopServices.openUrl(QUrl(url))):
        raise BoardError(tr("No program is set up to open {url}.", url=url or card.link))


async def _create(controls: BoardControls, card: Summary, link: Link, where: str) -> None:
    from kanban_desktop.links import syncing
    from kanban_desktop.links.sync_actions import SyncActionKind

    await controls.drafts.save()
    synced = await abandonable(partial(syncing.create_ticket, controls.session.board, link, card.id, where))
    await controls.links.refresh()
    own = {one.what: one for one in synced.actions if one.card == card.id}
    if SyncActionKind.CREATED in own:
        controls.session.notices.tell(
            tr(
                "{title} is now {ticket}.",
                title=quoted(card.title),
                ticket=own[SyncActionKind.CREATED].ticket,
            )
        )
    else:
        reason = (
            own[SyncActionKind.FAILED].detail if SyncActionKind.FAILED in own else str(synced.error or "")
        )
        raise BoardError(tr("The ticket waits to be made. {reason}", reason=reason))


async def create_ticket(parent: QWidget, controls: BoardControls, card: Summary) -> None:
    from kanban_desktop.links import syncing

    def row(link: Link, where: str, hint: str = "") -> Row:
        return Row(
            where, lambda: controls.session.spawn(_create(controls, card, link, where)), link.name, hint
        )

    known = controls.links.links
    rows = [
        row(link, where)
        for link in known
        for where in await abandonable(partial(syncing.places_of, controls.session.board, link))
    ]

    def find(text: str) -> list[Row]:
        is_new = text.strip() and all(one.title != text.strip() for one in rows)
        open_ended = (link for link in known if is_new and link.creates_places)
        return [*matching(rows, text), *(row(link, text.strip(), tr("New board")) for link in open_ended)]

    await pick(parent, tr("Where does the ticket go?"), find, tr("Type the name of a board."))


async def show_related(parent: QWidget, controls: BoardControls, card: Summary, show_card: ShowCard) -> None:
    from kanban_desktop.links import syncing

    def row(task: dict[str, Any]) -> Row:
        board = controls.session.snapshot
        if not (own := task["task_id"] and board.card(task["task_id"])):
            return Row(task["title"], None, task["key"], tr("Not on this board"))
        column = board.columns.showing(own.column)
        return Row(task["title"], partial(show_card, own.id), task["key"], column.title)

    rows = list(map(row, await abandonable(partial(syncing.related, controls.session.board, card))))
    await pick(parent, tr("Related tasks"), partial(matching, rows), tr("No task like it was found."))
