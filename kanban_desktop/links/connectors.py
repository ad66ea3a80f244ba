"""The connector for each kind of link."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from kanban_desktop.links.http import Http
from kanban_desktop.links.ledger import Ledger
from kanban_desktop.links.link import OPENVIKING, PLANE, Link
from kanban_desktop.links.plane.connector import Plane
from kanban_desktop.links.ticket import Connector
from kanban_desktop.links.viking.connector import Viking

KINDS: dict[str, type[Plane | Viking]] = {PLANE: Plane, OPENVIKING: Viking}


@contextmanager
def connected(link: Link, token: str, ledger: Ledger, stop: threading.Event) -> Iterator[Connector]:
    with closing(Http(link, token, stop)) as http:
        yield KINDS[link.kind](link, http, ledger)
