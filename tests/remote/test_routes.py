import inspect
import json
import socket
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest

from kanban_desktop.api import catalog
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.message import Message
from kanban_desktop.ops import cards, loop_stages, plans, queries
from kanban_desktop.ops.declarations import OperationKind
from kanban_desktop.remote import wire
from kanban_desktop.settings import user_folders
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import add, kanban
from tests.remote.servers import ADMIN, Process, Served


@pytest.fixture
def http(server):
    with httpx2.Client(base_url=f"{server.url}/api/", headers={"X-Kanban-Key": server.add("shop")}) as client:
        yield client


def op(http, kind, project="shop", more=None, **params):
    return http.post("op", json={"project": project, "op": {"kind": kind, "params": params}} | (more or {}))


def files_under(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "sqlite" not in path.name
    }


def next_events(lines, count):
    """The next events of a stream, as (id, name, data)."""
    found, fields = [], {}
    for line in lines:
        fields |= dict([line.split(": ", 1)]) if line else {}
        if not line and "data" in fields:
            found.append((fields["id"], fields["event"], json.loads(fields.pop("data"))))
            if len(found) == count:
                break
    return found


def test_a_program_adds_claims_and_reads_with_plain_json(http):
    task = op(http, "task.create", title="Fence", labels=["garden"]).json()["data"]
    assert (task["title"], task["project"], task["labels"]) == ("Fence", "shop", ["garden"])
    assert op(http, "task.claim", card=task["id"]).json()["data"]["holder_name"] == "For shop"
    http.headers["X-Kanban-Session"] = "other"
    refused = op(http, "task.claim", card=task["id"])
    assert (refused.status_code, refused.json()["error"]["name"]) == (409, "CONFLICT")
    op(http, "task.create", title="Gate")
    board = http.get("board?project=shop&limit=1").json()["data"]
    assert (len(board["tasks"]), board["total"], board["truncated"]) == (1, 2, True)
    assert [one["title"] for one in op(http, "task.search", text="gate").json()["data"]] == ["Gate"]
    assert httpx2.get(http.base_url.join("health")).json().keys() == {"ok", "version"}


def test_a_token_reads_and_changes_nothing_of_another_project_by_any_route(http, server, tmp_path):
    server.add("other")
    with closing(server.board(tmp_path, "other")) as other:
        secret = add(other, "Secret")
    before, routes = files_under(server.home), server._server.config.app.routes
    for route in (one for one in routes if one.path not in ("/api/health", "/api/projects")):
        for project in ("other", "missing", "../other", "shop/../other"):
            path = route.path.format(key="other", id=server.host.tokens.listed()[0].id).removeprefix("/api/")
            body = {"project": project, "op": {"kind": "task.remove", "params": {"card": secret}}}
            reply = http.request(min(route.methods), path, params={"project": project}, json=body)
            assert (reply.status_code, reply.json()["error"]["name"]) == (403, "FORBIDDEN"), path
    assert http.get("projects").json()["data"]["projects"] == [{"key": "shop"}]
    assert op(http, "task.get", card=secret).status_code == 404
    assert before.items() <= files_under(server.home).items()


def test_no_operation_takes_a_path_or_an_id_out_of_its_board(http, server, tmp_path, monkeypatch):
    server.add("other")
    with closing(server.board(tmp_path, "other")) as other:
        other.call(cards.add, "Secret")
        victim = add(other, "Secret")
    ways = [f"../../../other/.mwnn/{part}/{victim}" for part in ("cards", "journal")]
    ways += ["../../../../../escaped", str(tmp_path / "escaped")]
    op(http, "task.create", title="Own")
    before = {path: text for path, text in files_under(tmp_path).items() if "shop" not in path.parts}
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **_: pytest.fail(f"it ran {words}"))
    with closing(server.board(tmp_path, token=http.headers["X-Kanban-Key"])) as board:
        for way in ways:
            lease = Lease(way, "s", "", "triage", "", 0, 0)
            ticket = [way, way, {"title": "T", "status": "todo"}]
            samples = [
                way,
                1,
                [way],
                lease,
                ticket,
                {way: [way]},
                [[way, way]],
                [way, way, {way: way}],
                {},
                [],
            ]
            operations = (entry.operation for entry in catalog.whole_catalog().values())
            for operation in (one for one in operations if one.kind is not OperationKind.HERE):
                given = {}
                for name, one in list(inspect.signature(operation.function).parameters.items())[1:]:
                    given |= next(({name: value} for value in samples if fits(one.annotation, value)), {})
                try:
                    assert "Secret" not in repr(board.call(operation, **given))
                except BoardError as error:
                    assert "Secret" not in str(error)
                except TypeError as error:
                    assert "missing a required argument" in str(error)
        with pytest.raises(BoardError):
            board.call(loop_stages.renew, lease)
    assert {path: text for path, text in files_under(tmp_path).items() if "shop" not in path.parts} == before


def test_a_script_gets_the_commands_json_and_the_server_runs_no_git(http, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **_: pytest.fail(f"it ran {words}"))

    def data(kind, **params):
        return op(http, kind, more={"actor": {"kind": "person"}}, **params).json()["data"]

    first = data("task.create", title="Fence")["id"]
    second = data("task.create", title="Gate", blocked_by=[first])["id"]
    assert data("task.claim", card=first)["worktree"] is None
    assert data("handoff.create", card=first, summary="Half")["id"] == first
    assert data("plan.save", card=first, title="How", body="So")["id"] == first
    assert list(data("plan.save", title="How", body="So")) == ["events"]
    assert data("task.accept", card=first)["unblocked"] == [second]
    assert list(data("task.remove", card=second, force=True)) == ["events"]
    assert data("doctor.check")["ok"]


def test_a_refusal_reaches_our_own_client_as_a_message(http, server, tmp_path):
    token = http.headers["X-Kanban-Key"]
    with closing(server.board(tmp_path, "other", token=token)) as board, pytest.raises(BoardError) as raised:
        board.call(queries.held)
    assert str(raised.value).template == "This token has not been granted the project {project}."
    error = op(http, "task.list", "other").json()["error"]
    assert error["message"] == str(raised.value)
    assert error.keys() == {"code", "name", "message", "details", "type", "_messages"}


def test_a_fault_in_the_server_is_named_only_by_its_type(server, monkeypatch):
    monkeypatch.setattr(server.host, "keys", lambda: {}["a secret"])
    with pytest.raises(BoardError, match=r"^This is a fault in the server: KeyError\.$") as raised:
        server.ask("GET", "projects")
    assert isinstance(str(raised.value), Message)
    reply = httpx2.get(f"{server.url}/api/projects", headers={"X-Kanban-Key": ADMIN})
    assert reply.status_code == 500
    assert reply.json()["error"]["name"] == "INTERNAL"


def test_an_event_keeps_the_apps_words_as_messages_and_a_persons_as_text(http, server, tmp_path):
    with closing(server.board(tmp_path)) as board:
        card = add(board)
        plan = op(http, "plan.save", card=card, title="Version 1", body="So").json()["data"]["plan_id"]
        [attached] = board.call(plans.attach, plan, card).events
        assert attached.data["text"].template == "Version {version}"
        *_, saved, attached = board.call(queries.show, card).events
        assert attached.data["text"].template == "Version {version}"
        assert not isinstance(saved.data["title"], Message)


def fits(kind, value):
    try:
        wire.checked("", kind, json.loads(wire.dumps(value)))
    except UsageError:
        return False
    return True


@pytest.mark.parametrize(
    "kind", ["board.export", "board.import", "board.snapshot", "protocol.install", "loop.claim"]
)
def test_what_works_on_files_or_is_the_loops_is_refused(http, kind):
    assert op(http, kind).status_code == 400
    assert kind == "loop.claim" or not catalog.whole_catalog()[kind].is_served


def test_malformed_and_oversized_requests_are_refused_with_the_cause(http, server):
    for body, words in [
        (b"{", "not JSON"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"project": NaN}', "not a number"),
        (b'{"project": "shop"}', "body.op"),
    ]:
        reply = http.post("op", content=body)
        assert reply.status_code == 400
        assert words in reply.json()["error"]["message"]
    for params, words in [({}, "needs"), ({"title": 1}, "title"), ({"title": "A", "colour": 1}, "colour")]:
        assert words in op(http, "task.create", **params).json()["error"]["message"]
    assert [http.get(route).status_code for route in ("nothing", "op", "board?project=shop&limit=-1")] == [
        404,
        405,
        400,
    ]
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(
            f"POST /api/op HTTP/1.1\r\nHost: x\r\nX-Kanban-Key: {ADMIN}\r\n"
            f"Content-Length: {2**30}\r\n\r\n".encode()
        )
        assert b" 413 " in raw.recv(1000)


def test_a_name_that_no_card_can_have_is_refused_and_is_no_fault(http):
    card = op(http, "task.create", title="A").json()["data"]["id"]
    assert op(http, "task.edit", card=card, unless_changed={"colour": ""}).status_code == 400
    body = {"project": "shop", "op": {"kind": "task.get", "params": {"card": "\ud800"}}}
    assert http.post("op", content=json.dumps(body)).status_code == 404


def test_a_project_is_served_under_its_exact_key_only(http, server):
    BoardFolder(server.home / "projects" / "My App").create()
    assert server.ask("GET", "projects")["projects"] == [{"key": "shop"}]
    with pytest.raises(BoardError, match="no project"):
        server.ask("GET", "board", project="shop ")


def test_a_token_counts_in_a_header_only_and_is_kept_as_a_hash(http, server):
    token = http.headers.pop("X-Kanban-Key")
    assert http.get("projects").status_code == 401
    assert http.get("projects", params={"key": token}).status_code == 400
    assert http.get("projects", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert not any(
        token.encode() in text or ADMIN.encode() in text for text in files_under(server.home).values()
    )
    brief = server.ask("POST", "admin/tokens", {"name": "Brief", "role": "admin", "expires_in_ms": 1})[
        "token"
    ]
    with pytest.raises(AuthError):
        server.ask("GET", "projects", token=brief)


def test_a_stream_resumes_across_a_restart_and_ends_when_its_token_is_revoked(http, server):
    first = op(http, "task.create", title="A").json()["data"]["id"]
    with http.stream("GET", "stream?project=shop&after=0") as reply:
        op(http, "task.note", card=first, text="One")
        seen = next_events(reply.iter_lines(), 2)
    op(http, "task.note", card=first, text="Two")
    server.stop()
    kanban(server.home / "projects" / "shop", "task", "note", first, "While it was down")
    server.start()
    with http.stream("GET", "stream?project=shop", headers={"Last-Event-ID": seen[-1][0]}) as reply:
        op(http, "plan.save", title="The plan", body="Dig.")
        seen += next_events(lines := reply.iter_lines(), 3)
        assert [data.get("data", {}).get("text") for *_, data in seen] == [
            None,
            "One",
            "Two",
            "While it was down",
            "The plan",
        ]
        assert [data for *_, data in seen] == http.get("events?project=shop").json()["data"]["events"]
        server.ask("POST", f"admin/tokens/{server.host.tokens.listed()[0].id}/revoke")
        assert "event: auth_expired" in list(lines)
    assert http.get("projects").status_code == 401


def test_a_project_made_again_is_not_open_to_the_old_ones_tokens(http, server, run, monkeypatch):
    monkeypatch.setenv("KANBAN_ADMIN_TOKEN", ADMIN)
    monkeypatch.setenv("KANBAN_SERVER", server.url)
    op(http, "task.create", title="A")
    run("admin", "project", "delete", "shop", code=2)
    assert "shop-" in run("admin", "project", "delete", "shop", "--force")["kept_in"]
    run("admin", "project", "add", "shop")
    run("admin", "project", "add", "../up", code=1)
    assert run("admin", "project", "list") == [{"key": "shop"}]
    assert op(http, "task.list").status_code == 403
    [token] = run("admin", "token", "list")
    run("admin", "token", "grant", token["id"], "--project", "shop")
    assert run("admin", "token", "rename", token["id"], "--name", "CI")["projects"] == ["shop"]
    assert op(http, "task.list").json()["data"] == []
    made = run("admin", "token", "create", "--name", "B", "--project", "shop", "--expires-in", "30d")
    assert made["valid"]
    assert not run("admin", "token", "revoke", made["id"])["valid"]


_DYING = """
import os, sys
from kanban_desktop.cli.main import main
from kanban_desktop.server.idempotency import RequestRecord
from kanban_desktop.store import disk
owner, name = (disk, "append_text") if "before" in sys.argv[1] else (RequestRecord, "confirm")
real = getattr(owner, name)
setattr(owner, name, lambda first, *more: real(first, *more) if "gitattr" in str(first) else os._exit(9))
main(sys.argv[2:])
"""


@pytest.mark.parametrize("moment", ["before the journal", "after the card"])
def test_a_request_that_is_sent_again_after_a_crash_is_applied_once(tmp_path, moment):
    dying = Process(tmp_path / "server", program=[sys.executable, "-c", _DYING, moment]).start()
    call = {"project": "shop", "id": "one", "op": {"kind": "task.create", "params": {"title": "A"}}}
    try:
        dying.add("shop")
        with pytest.raises(BoardError, match="cannot be reached: the connection was lost"):
            dying.ask("POST", "op", call)
    finally:
        dying.stop()
    served = Served(tmp_path / "server").start()
    try:
        made = served.ask("POST", "op", call)
        assert served.ask("POST", "op", call) == made
        with closing(served.board(tmp_path)) as board:
            assert [card.title for card in board.snapshot()] == ["A"]
            assert len(board.call(queries.show, made["id"]).events) == 1
    finally:
        served.stop()


def test_the_first_start_shows_the_admin_token_once_and_a_bad_one_fails_at_once(run, monkeypatch, tmp_path):
    monkeypatch.setattr("kanban_desktop.server.serving.Server.listen", lambda server: server._socket.close())
    assert run("serve", "--port", "0")["admin_token"].startswith("k_")
    assert not run.warnings
    monkeypatch.setattr("kanban_desktop.cli.serve.is_loopback", lambda _name: False)
    assert run("serve", "--port", "0")["admin_token"] is None
    assert "in the clear" in run.warnings
    assert "certificate" in run("serve", "--cert", "nothing.pem", code=1)["error"]["message"]
    monkeypatch.setenv("KANBAN_ADMIN_TOKEN", "hunter2")
    assert "hunter2" not in str(run("serve", "--port", "0", code=1))


def test_it_serves_with_a_certificate_and_without_qt(tmp_path, monkeypatch):
    chain, key = tmp_path / "chain.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", chain, "-keyout", key], check=True, capture_output=True)
    code = "import sys; sys.modules['PySide6'] = None; from kanban_desktop.cli.main import main; main()"
    served = Process(
        tmp_path / "server", "--cert", chain, "--cert-key", key, program=[sys.executable, "-c", code]
    ).start()
    try:
        with pytest.raises(BoardError, match="cannot be reached: its certificate is not trusted"):
            served.add("shop")
        monkeypatch.setenv("SSL_CERT_FILE", str(chain))
        assert served.url.startswith("https:")
        assert served.add("shop")
    finally:
        served.stop()


def test_an_id_counts_for_one_kind_and_doctor_tells_nothing_of_the_servers_user(http):
    card = op(http, "task.create", more={"id": "one"}, title="A").json()["data"]["id"]
    assert (
        "Hello"
        in op(http, "task.note", more={"id": "one"}, card=card, text="Hello").json()["data"]["activity"]
    )
    user_folders.config_folder().mkdir(parents=True, exist_ok=True)
    user_folders.user_settings_file().write_text("private = 1\n")
    assert op(http, "doctor.check").json()["data"]["issues"] == []
