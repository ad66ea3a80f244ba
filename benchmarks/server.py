"""Fifty clients write to a real server on loopback. Fails if a write is lost or doubled."""

import json
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, span
from kanban_desktop.model.address import Address
from kanban_desktop.model.events import Actor
from kanban_desktop.ops import cards, notes, queries
from kanban_desktop.remote.board import RemoteBoard
from kanban_desktop.remote.client import Client
from kanban_desktop.store.folder import BoardFolder

CLIENTS, SECONDS = 50, 20


def work(board: RemoteBoard, until: float) -> tuple[list[float], int]:
    """Each call's seconds, and how many notes were written. One call in two is a read."""
    card, times = board.call(cards.add, f"Card of {board.machine}").card.id, []
    written: list[str] = []
    while time.monotonic() < until:
        written.append(text := secrets.token_hex(8))
        for call in (partial(board.call, notes.note, card, text), partial(board.call, queries.show, card)):
            began = time.monotonic()
            call()
            times.append(time.monotonic() - began)
    found = [event.data["text"] for event in board.call(queries.show, card).events if event.type == "note"]
    if found != written:
        raise SystemExit(f"{card} has {len(found)} notes, and {len(written)} were acknowledged.")
    return times, len(written)


def measure(home: Path, url: str, token: str) -> Figure:
    with closing(Client(url, token)) as admin:
        admin.ask("POST", "admin/projects", {"key": "bench"})
    boards = [
        RemoteBoard(
            BoardFolder(home), Address(url, "bench"), token, f"client-{number}", Actor("person", "Bench")
        )
        for number in range(CLIENTS)
    ]
    began = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        results = list(pool.map(partial(work, until=began + SECONDS), boards))
    took, times = time.monotonic() - began, [one for own, _ in results for one in own]
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return Figure(
        f"The server, {CLIENTS} clients",
        f"{len(times) / took:.0f} operations a second; median {span(median)}, 95th percentile {span(slow)}; "
        f"none of {sum(count for _, count in results):,} writes lost or doubled",
    )


def many_clients() -> Iterator[Figure]:
    token = f"k_{secrets.token_hex(16)}"
    with tempfile.TemporaryDirectory() as home:
        flags = ("--json", "--host", "127.0.0.1", "--port", "0", "--data", home)
        with subprocess.Popen(
            [sys.executable, "-m", "kanban_desktop.cli", "serve", *flags],
            stdout=subprocess.PIPE,
            env=os.environ | {"KANBAN_ADMIN_TOKEN": token, "KANBAN_HOME": home},
        ) as server:
            try:
                assert server.stdout, "it is a pipe"
                yield measure(Path(home), json.loads(server.stdout.readline())["url"], token)
            finally:
                server.terminate()
