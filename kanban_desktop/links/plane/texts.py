"""A description or a comment as a card has it: with its mentions' names, and its pictures as attachments."""

import time
from functools import lru_cache
from math import inf
from typing import NamedTuple

from kanban_desktop.links.plane.catalog import Json, PlaneCatalog
from kanban_desktop.links.plane.pictures import PlanePictures
from kanban_desktop.links.plane.rich_text import criteria, editing, reading
from kanban_desktop.links.sync_state import Fields, SyncState
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.model.attachments import MAX_PER_CARD, Attachment, placed
from kanban_desktop.model.errors import AuthError, BoardError, UnreachableError

_RETRY_AFTER_S = 600


class Text(NamedTuple):
    markdown: str
    pictures: tuple[Attachment, ...]


_Pairs = tuple[tuple[str, str], ...]


# Each round reads every open ticket again.
@lru_cache(maxsize=2000)
def _references_in(html: str) -> tuple[list[str], list[str]]:
    return reading.mentions_in(html), reading.pictures_in(html)


@lru_cache(maxsize=2000)
def _as_markdown(html: str, names: _Pairs, pictures: _Pairs) -> str:
    return reading.as_markdown(html, reading.Context(dict(names), dict(pictures)))


class Texts:
    def __init__(self, catalog: PlaneCatalog, pictures: PlanePictures, sync_state: SyncState) -> None:
        self._catalog, self._pictures, self._sync_state = catalog, pictures, sync_state

    def _download(self, ticket_id: str, source: str) -> Json:
        """A picture that cannot be had must not keep its ticket away."""
        try:
            found = self._pictures.download(self._catalog.item_path(ticket_id), source)
        except (OfflineError, AuthError):
            raise
        except UnreachableError:
            return {"retry_at": time.time() + _RETRY_AFTER_S}
        except BoardError:
            found = None
        if not found:
            return {"is_missing": True}
        self._sync_state.keep_content(found.content)
        return {"attachment": placed((), found.name, found.content)}

    def _picture(self, ticket_id: str, source: str) -> Attachment | None:
        known = self._sync_state.cached(name := f"picture {ticket_id} {source}")
        if not known or known.get("retry_at", inf) < time.time():
            self._sync_state.cache(name, known := self._download(ticket_id, source))
        return Attachment(*known["attachment"]) if "attachment" in known else None

    def _context(self, ticket_id: str, html: str) -> tuple[reading.Context, tuple[Attachment, ...]]:
        mentioned, sources = _references_in(html)
        names = self._catalog.names(ticket_id.partition("/")[0], mentioned) if mentioned else {}
        found = {source: self._picture(ticket_id, source) for source in sources[:MAX_PER_CARD]}
        pictures = {source: one for source, one in found.items() if one}
        references = {source: one.reference for source, one in pictures.items()}
        return reading.Context(names, references), tuple(pictures.values())

    def read(self, ticket_id: str, html: str | None) -> Text:
        context, pictures = self._context(ticket_id, html or "")
        return Text(_as_markdown(html or "", *(tuple(part.items()) for part in context)), pictures)

    def edited(self, ticket_id: str, html: str | None, changes: Fields) -> str:
        """With the description, the criteria or both as in `changes`, and all else as it is."""
        old = self.read(ticket_id, html).markdown
        description, checks = criteria.split(old)
        new = criteria.join(changes.get("description", description), changes.get("criteria", checks), old)
        return editing.edited(html or "", new, self._context(ticket_id, html or "")[0])


def new_description(fields: Fields) -> str:
    return editing.as_html(criteria.join(fields["description"], fields["criteria"]), reading.Context({}, {}))
