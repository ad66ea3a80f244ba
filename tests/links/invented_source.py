"""A third source, Ledger, of which the product knows nothing but its spec."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from kanban_desktop.links.connectors import SPECS
from kanban_desktop.links.spec import (
    Abilities,
    Choice,
    ChoiceOption,
    ConnectorSpec,
    ListOption,
    Preparation,
    SwitchOption,
    TextOption,
    TokenAuth,
)
from kanban_desktop.links.ticket import Connector, Ticket
from kanban_desktop.model.errors import AuthError

KEY = "ledger-key"


class LedgerConnector(Connector):
    fields = ("title", "status")
    posts = ()

    def __init__(self, link, http, sync_state):
        self._link, self._http = link, http

    def _ask(self, method):
        status, labels, _ = self._http.ask(method, "/labels")
        if status == 401:
            raise AuthError("Ledger has rejected the key.")
        return labels

    def test(self):
        self._ask("GET")
        return "Connected to Ledger."

    def prepare(self, *, create):
        return [] if self._ask("PUT" if create else "GET") else ["agent"]

    def related(self, text):
        return [{"key": "L-9", "title": f"Like {text.strip()}", "status": "done", "score": 1}]

    def places(self):
        return []

    def listing(self):
        yield self.fetch("1")

    def fetch(self, ticket_id):
        fields = {"title": f"Audit {self._link.other_values['team']}", "status": "todo", "holder": ""}
        return Ticket(ticket_id, f"L-{ticket_id}", fields, f"{self._link.url}/{ticket_id}")

    def push(self, ticket, outgoing):
        raise NotImplementedError

    def claim(self, ticket):
        raise NotImplementedError

    def create(self, record, fields):
        raise NotImplementedError


SPEC = ConnectorSpec(
    kind="ledger",
    label="Ledger",
    about="Its entries become cards.",
    usual_url="http://127.0.0.1:9",
    url_variable="LEDGER_URL",
    auth=TokenAuth(variable="LEDGER_KEY", header="Authorization", prefix="Bearer "),
    fields=(
        TextOption(
            key="team",
            label="Team",
            flags=("--team",),
            metavar="TEAM",
            help="whose entries",
            is_fixed=True,
            pattern=r"\w+",
            refusal="Name the team.",
        ),
        # Another source has this flag too.
        ListOption(key="books", label="Books", flags=("--boards",), help="these books"),
        SwitchOption(key="drafts", label="Take drafts too", flags=("--drafts",), help="take drafts too"),
        ChoiceOption(
            key="order",
            label="Order",
            flags=("--order",),
            metavar="ORDER",
            help="which come first",
            choices=(Choice("old", "Oldest", ("oldest",)), Choice("new", "Newest", ("newest",))),
        ),
    ),
    abilities=Abilities(
        finds_related=True,
        has_web_pages=True,
        preparation=Preparation(
            flag="--create-labels",
            help="make the labels",
            label="Create the labels",
            missing="Missing labels: {}.".format,
            command_advice="Use --create-labels.",
            form_advice="Tick it, and press {}.".format,
        ),
    ),
    connector=f"{__name__}:LedgerConnector",
)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.headers["Authorization"] == f"Bearer {KEY}"
        if is_known and self.command == "PUT":
            self.server.labels = ["agent"]
        self.send_response(200 if is_known else 401)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.labels).encode())

    def do_PUT(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def listed(monkeypatch):
    """Its server, with its row in the table of sources."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.labels, server.url = [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setitem(SPECS, SPEC.kind, SPEC)
        monkeypatch.setenv("LEDGER_URL", server.url)
        monkeypatch.setenv("LEDGER_KEY", KEY)
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
