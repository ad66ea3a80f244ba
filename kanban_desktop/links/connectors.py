"""The connector for each kind of link."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.link import Link, LinkKind
from kanban_desktop.links.plane.connector import PlaneConnector
from kanban_desktop.links.sync_state import SyncState
from kanban_desktop.links.ticket import Connector
from kanban_desktop.links.viking.connector import VikingConnector

KINDS: dict[str, type[PlaneConnector | VikingConnector]] = {
    LinkKind.PLANE: PlaneConnector,
    LinkKind.OPENVIKING: VikingConnector,
}


@contextmanager
def connected(link: Link, token: str, sync_state: SyncState, stop: threading.Event) -> Iterator[Connector]:
    with closing(LinkHttp(link, token, stop)) as http:
        yield KINDS[link.kind](link, http, sync_state)
