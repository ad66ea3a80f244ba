"""Opening a card's pull request from the window, and telling what becomes of it."""

import asyncio
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from kanban_desktop.model import pull_request
from kanban_desktop.model.card import Summary
from kanban_desktop.model.pull_request import PullAddress
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.runtime import events
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import paragraph
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession


def _find_gh() -> object:
    from kanban_desktop.delivery import gh

    return gh.find_gh()


class PullRequestCommands:
    def __init__(
        self, dialog_parent: QWidget, session: BoardSession, runtime: ProjectRuntime, show_card: ShowCard
    ) -> None:
        self._parent, self._session, self._show_card = dialog_parent, session, show_card
        self._jobs, self._notices = runtime.jobs, session.notices
        self.has_gh = False
        runtime.subscribe(self._handle)
        session.spawn(self._look_for_gh())

    async def _look_for_gh(self) -> None:
        await self._session.shown.wait()
        self.has_gh = bool(await asyncio.to_thread(_find_gh))

    def _handle(self, event: events.RuntimeEvent) -> None:
        if not isinstance(event, events.PullRequestsChanged):
            return
        from kanban_desktop.delivery.pull_request_following import PullChange

        for card, change, text in event.news:
            words = tr("{title}: {error}", title=quoted(card.title), error=shortened(translate(text), 400))
            show = (
                self._notices.refuse
                if change in (PullChange.ERROR, PullChange.CLOSED)
                else self._notices.tell
            )
            show(words, Offer(tr("Show it"), partial(self._show_card, card.id)))

    def view(self, url: str) -> None:
        # The address comes from the card's file, and must not start any other program.
        if not (PullAddress.of(url) and QDesktopServices.openUrl(QUrl(url))):
            self._notices.refuse(tr("No program is set up to open {url}.", url=url))

    def tell_of_offer(self, title: str, url: str) -> None:
        self._notices.tell(
            tr("{title} waits for its pull request.", title=quoted(title)),
            Offer(tr("View the pull request"), partial(self.view, url)),
        )

    async def open(self, card: Summary) -> None:
        from kanban_desktop.delivery import pull_requests

        if pull_request.is_open(card):
            text = tr(
                "This adds the card's new work to pull request {number}.", number=pull_request.label_of(card)
            )
            dialog = Question(
                self._parent, tr("Update the pull request?"), paragraph(text), accept=tr("Push")
            )
        else:
            text = tr(
                "This pushes the card's branch to the remote, and asks to merge it into {lands_on}.",
                lands_on=card.lands_on,
            )
            dialog = Question(
                self._parent, tr("Open a pull request?"), paragraph(text), accept=tr("Push and open")
            )
        if await finished(dialog):
            self._notices.tell(tr("Pushing…"))
            url = await self._jobs.in_git(partial(pull_requests.open_one, self._session.board, card.id))
            self.tell_of_offer(card.title, url)
