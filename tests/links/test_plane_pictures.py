import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest

from kanban_desktop.links import http as link_http
from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.link import Link
from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.pictures import PlanePictures
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.model.attachments import MAX_BYTES
from kanban_desktop.model.errors import AuthError, BoardError, UnreachableError, UsageError
from kanban_desktop.remote.http import NoReplyError
from tests.doubles.mock_plane import FAULT, FORBIDDEN, TOKEN, MockPlane
from tests.doubles.mock_plane_assets import MockAssets
from tests.doubles.pictures import png
from tests.helpers import wait_for

PROJECT, WORKSPACE, SHOT = str(uuid.uuid4()), "workspaces/acme", png()
TICKET = f"{WORKSPACE}/projects/{PROJECT}/work-items/{uuid.uuid4()}"
AS_PNG = {"Content-Type": "image/png"}


class PlaneWithAssets(MockPlane):
    def __init__(self, assets):
        super().__init__()
        # Replies that come first, in this order.
        self._assets, self.scripted = assets, []

    def reply(self, method, target, key, body):
        if self.scripted:
            return self.scripted.pop(0)
        found = self._assets.reply(method, target) if key == TOKEN else None
        return found or super().reply(method, target, key, body)


@pytest.fixture
def storage():
    with MockAssets() as assets:
        yield assets


@pytest.fixture
def server(storage):
    with PlaneWithAssets(storage) as plane:
        yield plane


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def memory():
    return {}


@pytest.fixture
def fetch(server, stop, memory):
    with ExitStack() as opened:

        def fetch(src, *, url=server.url, token=TOKEN):
            http = opened.enter_context(closing(LinkHttp(Link("plane", "plane", url), token, stop)))
            return PlanePictures(PlaneApi(http, memory), http, WORKSPACE).download(TICKET, src)

        yield fetch


def refusal(fetch, src, **more):
    with pytest.raises(BoardError) as raised:
        fetch(src, **more)
    return raised.type, str(raised.value)


def test_a_picture_costs_one_request_of_the_rate_limit(fetch, storage, memory):
    assert fetch(storage.add(PROJECT, SHOT)) == ("shot.png", SHOT)
    assert len(memory["asked_at"]) == 1


@pytest.mark.parametrize(
    ("uploaded", "media_type", "name"),
    [
        ("skärm bild+1%.png", "image/png", "skärm bild+1%.png"),
        ("截图.JPG", "image/jpeg", "截图.JPG"),
        ("blob", "image/webp", "blob.webp"),
        ("photo.jfif", "image/jpg", "photo.jfif.jpg"),
        ("../../up.png", "image/png", "up.png"),
        ("old.png", "binary/octet-stream", "old.png"),
    ],
)
def test_its_name_is_safe_and_that_of_a_picture(fetch, storage, uploaded, media_type, name):
    assert fetch(storage.add(PROJECT, SHOT, uploaded, media_type)).name == name


def test_the_storage_gets_no_token_even_after_a_redirect(fetch, storage):
    asset = storage.add(PROJECT, SHOT)
    moved = {"Location": f"{storage.signed(asset)}&region=2"}
    storage.instead = lambda request: "region" not in request.path and request.send(307, headers=moved)
    assert fetch(asset).content == SHOT
    assert len(storage.requests) == 2
    assert TOKEN not in str(storage.requests)


def test_endless_redirects_end(fetch, storage):
    storage.instead = lambda request: request.send(302, headers={"Location": request.path})
    assert refusal(fetch, storage.add(PROJECT, SHOT))[0] is BoardError
    assert len(storage.requests) == 3


@pytest.mark.parametrize("src", ["{plane}/api/assets/v2/{route}/", "/api/assets/v2/{route}", " {upper} "])
def test_an_address_of_the_web_app_is_read_as_its_asset(fetch, server, storage, src):
    asset = storage.add(PROJECT, SHOT)
    route = f"{WORKSPACE}/projects/{PROJECT}/{asset}"
    assert fetch(src.format(plane=server.url, route=route, upper=asset.upper())).content == SHOT


@pytest.mark.parametrize(
    "src",
    [
        "http://{other}/uploads/{asset}/a.png",
        "//{other}/uploads/{asset}/a.png",
        "http://{other}/api/assets/v2/workspaces/acme/{asset}/",
        "http://{plane}@{other}/uploads/a.png",
        "http://sam:secret@{plane}/uploads/a.png",
        "https://{plane}/uploads/a.png",
        "http://{plane}:x/a.png",
        "http://[",
        "{asset}/../../comments",
        "data:image/png;base64,AAAA",
        "",
    ],
)
def test_what_plane_does_not_keep_is_not_asked_for(fetch, server, storage, src):
    hosts = {"plane": server.url.removeprefix("http://"), "other": storage.url.removeprefix("http://")}
    assert fetch(src.format(asset=storage.add(PROJECT, SHOT), **hosts)) is None
    assert server.requests == []
    assert storage.requests == []


def test_an_old_picture_on_planes_own_host_is_fetched_without_the_token(fetch, storage):
    storage.instead = lambda request: request.send(200, SHOT, AS_PNG)
    assert fetch(f"{storage.url}/uploads/w/old%20one.png", url=storage.url) == ("old one.png", SHOT)
    assert TOKEN not in str(storage.requests)


def test_an_address_in_the_text_cannot_redirect_to_another_host(fetch, server, storage):
    server.scripted = [(302, None, {"Location": storage.signed(storage.add(PROJECT, SHOT))})]
    assert refusal(fetch, f"{server.url}/go")[0] is BoardError
    assert storage.requests == []


def test_a_plane_elsewhere_cannot_send_the_app_to_this_computer(storage, stop):
    link = Link("plane", "plane", "https://plane.example.invalid")
    with closing(LinkHttp(link, TOKEN, stop)) as http, pytest.raises(NoReplyError, match="this computer"):
        http.download(storage.signed(storage.add(PROJECT, SHOT)), most_bytes=MAX_BYTES)
    assert storage.requests == []


def test_the_workspaces_route_is_used_where_it_works(fetch, storage):
    asset = storage.add("another project", SHOT)
    assert refusal(fetch, asset)[0] is BoardError
    storage.is_asset_route_broken = False
    assert fetch(asset) == ("shot.png", SHOT)


def test_a_deleted_picture_is_not_worth_another_try(fetch):
    expected = "Plane no longer has this picture, or keeps it from you."
    assert refusal(fetch, str(uuid.uuid4())) == (BoardError, expected)


def test_an_upload_under_way_is_worth_another_try(fetch, storage):
    assert refusal(fetch, storage.add(PROJECT, SHOT, is_uploaded=False))[0] is UnreachableError


@pytest.mark.parametrize(
    ("reply", "kind"), [(FORBIDDEN, BoardError), (FAULT, UnreachableError), ((0, None), OfflineError)]
)
def test_only_a_plane_that_is_away_ends_the_round(fetch, server, storage, reply, kind):
    server.scripted = [(*reply, {})]
    assert refusal(fetch, storage.add(PROJECT, SHOT))[0] is kind


def test_a_wrong_token_is_told_as_such(fetch, storage):
    assert refusal(fetch, storage.add(PROJECT, SHOT), token="plane_api_wrong")[0] is AuthError


def test_a_pause_that_plane_asks_for_is_kept(fetch, server, storage):
    server.scripted = [(429, None, {"Retry-After": "600"})]
    assert refusal(fetch, storage.add(PROJECT, SHOT)) == (OfflineError, "Plane has asked for a pause.")


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (lambda request: True, UnreachableError, "cannot be reached"),
        (lambda request: request.send(503), UnreachableError, "error 503"),
        (lambda request: request.send(404), BoardError, "error 404"),
        (lambda request: request.send(200, b"ab", {"Content-Length": 9}), UnreachableError, "was lost"),
        (lambda request: request.send(200, b"<p>", {"Content-Type": "text/html"}), BoardError, "other than"),
        (lambda request: request.send(200, b"", AS_PNG), UsageError, "is empty"),
    ],
    ids=["dropped", "busy", "gone", "cut short", "sign-in page", "empty"],
)
def test_a_fault_of_the_storage_is_named(fetch, storage, answer, kind, words):
    storage.instead = answer
    raised, text = refusal(fetch, storage.add(PROJECT, SHOT))
    assert raised is kind
    assert words in text


def test_a_picture_at_the_limit_is_whole(fetch, storage):
    assert len(fetch(storage.add(PROJECT, bytes(MAX_BYTES))).content) == MAX_BYTES


def pouring(piece, *, pause_s=0.0):
    """An answer that ends only when the reader hangs up."""

    def answer(request):
        with suppress(ConnectionError):
            request.send(200, headers=AS_PNG | {"Content-Length": 2**50})
            while not threading.Event().wait(pause_s):
                request.wfile.write(piece)
        return True

    return answer


def test_an_endless_file_is_given_up_at_the_limit(fetch, storage):
    storage.instead = pouring(bytes(65536))
    assert "over the limit of 10 MB" in refusal(fetch, storage.add(PROJECT, SHOT))[1]


def test_a_trickle_is_given_up(server, storage, stop, monkeypatch):
    monkeypatch.setattr(link_http, "TIMEOUT_S", 0.2)
    storage.instead = pouring(b"x", pause_s=0.01)
    link = Link("plane", "plane", server.url)
    with closing(LinkHttp(link, TOKEN, stop)) as http, pytest.raises(NoReplyError, match="too long"):
        http.download(f"{storage.url}/slow", most_bytes=MAX_BYTES)


def test_stop_does_not_wait_for_a_silent_storage(fetch, storage, stop):
    released = threading.Event()
    storage.instead = lambda request: released.wait()
    with ThreadPoolExecutor() as pool:
        fetching = pool.submit(refusal, fetch, storage.add(PROJECT, SHOT))
        try:
            wait_for(lambda: storage.requests)
            stop.set()
            assert fetching.result() == (OfflineError, "The sync was stopped.")
        finally:
            released.set()


def test_nothing_is_asked_after_a_stop(fetch, server, storage, stop):
    stop.set()
    assert refusal(fetch, storage.add(PROJECT, SHOT))[0] is OfflineError
    assert server.requests == []
