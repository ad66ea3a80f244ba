"""Try it, and opening a worktree, with real servers. The browser, editor and terminal are stand-ins."""

import asyncio
import json
import os
import subprocess
import sys
import time
from itertools import combinations
from urllib.request import urlopen

import psutil
import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QGuiApplication

from kanban_desktop.delivery import landing, running_marks
from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops import cards
from kanban_desktop.settings import declared, editing, files
from kanban_desktop.workspace import approvals
from tests.helpers import add_for_ai, commit_all, configure, git, is_alive, stand_in, until, worktree_of
from tests.window.test_loop import ended
from tests.window.test_review import build, diff_of, shows

pytestmark = pytest.mark.long

SERVER = """
import http.server, json, os, subprocess, sys
helper = subprocess.Popen(["sleep", "300"], start_new_session=True)
open("state.txt", "a").write("started\\n")
kept = []

class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        kept.append(open("visits.txt", "a", buffering=1))
        kept[-1].write("visit\\n")
        self.send_response(200)
        self.end_headers()
        facts = {"files": os.listdir(), "token": os.environ.get("DEPLOY_TOKEN"), "ci": os.environ.get("CI")}
        self.wfile.write(json.dumps(facts).encode())

port = int(sys.argv[1] if sys.argv[1:] else os.environ["PORT"])
server = http.server.HTTPServer(("127.0.0.1", port), Page)
print("The docs are at http://example.invalid:80/ <b>")
if port:
    print(f"\\x1b[32mServing http://127.0.0.1:\\x1b[1m{port}\\x1b[0m/shop")
server.serve_forever()
"""


class Browser(QObject):
    def __init__(self):
        super().__init__()
        self.opened = []

    @Slot(QUrl)
    def open(self, url):
        self.opened.append(url.toString())


@pytest.fixture(autouse=True)
def browser(qapp):
    QDesktopServices.setUrlHandler("http", made := Browser(), "open")
    yield made
    QDesktopServices.unsetUrlHandler("http")


@pytest.fixture
def site(shop):
    (shop / "serve.py").write_text(SERVER)
    commit_all(shop)
    configure("worktrees.run", [sys.executable, "serve.py"])
    return shop


def programs_in(folder):
    """Those of a try, which have its mark. The app's own git reads the folder too, as a try ends."""
    there = (one for one in psutil.process_iter(["cwd", "environ"]) if one.info["cwd"] == str(folder))
    return [one.pid for one in there if "KANBAN_CHECK" in (one.info["environ"] or {}) and is_alive(one.pid)]


async def page_at(address):
    def read():
        with urlopen(address) as page:
            return json.load(page)

    return await asyncio.to_thread(read)


async def tried(user, browser):
    count = len(browser.opened)
    await user.click("Try it")
    await until(lambda: len(browser.opened) > count)
    return browser.opened[-1]


async def test_two_cards_run_at_once_and_end_with_the_app(site, user, board, browser):
    other = add_for_ai(board, "B")
    folders = [worktree_of(site, card) for card in (await build_both(user, board), other)]
    first = await tried(user, browser)
    assert first.endswith("/shop")
    await until(lambda: "example.invalid:80/ <b>" in user.drawer.trying.log.toPlainText())
    await user.open("B")
    await until(user.drawer.trying.isHidden)
    second = await tried(user, browser)
    assert "A.txt" in (await page_at(first))["files"]
    assert "B.txt" in (await page_at(second))["files"]
    assert [len(programs_in(folder)) for folder in folders] == [2, 2]
    await user.window.quit(ask=False)
    assert [programs_in(folder) for folder in folders] == [[], []]


async def build_both(user, board):
    card_id = add_for_ai(board, "A")
    await user.open("A")
    await user.click("Start loop")
    await ended(user)
    await until(lambda: len(user.titles("verify")) == 2)
    return card_id


async def test_a_boards_command_runs_only_once_approved(site, user, board, browser):
    editing.put(board.folder.settings, ("worktrees", "run"), [sys.executable, "serve.py", "{port}"])
    card_id = await build(user, board)
    tries = user.page.controls.runtime.tries
    tries.start(user.drawer.cards()[0])
    await shows(user.drawer.trying, "You have not approved the run command")
    await user.click("Try it")
    await shows(await user.dialog(), "This comes from the board's files")
    await user.click("Cancel")
    await user.back()
    assert not (worktree_of(site, card_id) / "state.txt").exists()
    await user.click("Try it")
    await user.click("Approve and start")
    await until(lambda: browser.opened)
    await user.back()
    await user.click("Stop it")
    await until(user.drawer.trying.isHidden)
    assert await tried(user, browser)


async def test_a_failure_shows_and_the_command_can_be_changed(site, user, board, browser):
    configure("worktrees.run", [sys.executable, "-c", "raise SystemExit('No database')"])
    await build(user, board)
    await user.click("Try it")
    await shows(user.drawer.trying, "It ended with exit code 1.")
    await until(lambda: "No database" in user.drawer.trying.log.toPlainText())
    await user.click("Change the command…")
    await user.dialog()
    # On a port of its own choice, which it does not print.
    user.fill("Run command", f"{sys.executable} serve.py 0")
    user.press("Return")
    await until(lambda: browser.opened)
    assert "A.txt" in (await page_at(browser.opened[0]))["files"]
    assert files.load(board.folder.settings).get(declared.RUN)[1:] == ["serve.py", "0"]


async def test_the_persons_edits_land_and_the_programs_files_do_not(site, user, board, browser):
    folder = worktree_of(site, await build(user, board))
    await page_at(await tried(user, browser))
    await until(lambda: "visits.txt" in user.drawer.trying.log.toPlainText())
    (folder / "mine.txt").write_text("mine\n")
    await user.click("Stop it")
    await until(user.drawer.trying.isHidden)
    await page_at(await tried(user, browser))
    user.drawer.show_changes()
    (folder / "A.txt").write_text("Better\n")
    await user.command("Show the card's changes")
    await user.back()
    await until(lambda: "+Better" in diff_of(user))
    await user.click("Accept")
    await user.sees("done", ["A"])
    assert git(site, "show", "--name-only", "--format=", "main").split() == ["A.txt", "mine.txt"]
    await until(lambda: not programs_in(folder))


@pytest.mark.parametrize("ending", ["discarded", "deleted", "sent back"])
async def test_it_ends_with_its_card(site, user, board, browser, ending):
    card_id = await build(user, board)
    await tried(user, browser)
    started = programs_in(worktree_of(site, card_id))
    if ending == "discarded":
        user.drawer.run("card.discard")
        await user.click("Discard")
        await user.back()
    elif ending == "deleted":
        board.call(cards.delete, [card_id])
    else:
        await user.click("Request changes…")
        await user.dialog()
        user.type("Again")
        await user.click("Send")
    await until(lambda: not user.page.trying.status_of(card_id))
    assert started and not any(map(is_alive, started))


async def test_it_runs_in_the_sandbox(sandboxed, site, user, board, browser, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    folder = worktree_of(site, await build(user, board))
    facts = await page_at(await tried(user, browser))
    assert (facts["token"], facts["ci"]) == (None, None)
    assert "bwrap" in [child.name() for child in psutil.Process().children()]
    started = programs_in(folder)
    assert len(started) >= 2
    await user.click("Stop it")
    await until(user.drawer.trying.isHidden)
    assert not any(map(is_alive, started))
    assert not programs_in(folder)


async def test_what_a_killed_app_left_running_is_ended(site, user, board):
    folder = worktree_of(site, card_id := await build(user, board))
    code = f"""
from pathlib import Path
from kanban_desktop.delivery import check_job, try_process
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.settings import files
board = LocalBoard(Path({str(site)!r}))
job = check_job.job_context_for(board, {card_id!r}, "try", files.load())
try_process.TryProcess(job, str, str).run(board, board.snapshot().card({card_id!r}))
"""
    with await asyncio.to_thread(subprocess.Popen, [sys.executable, "-c", code]) as app:
        try:
            await until(lambda: len(programs_in(folder)) == 2)
            running_marks.end_orphans(board.folder)
            assert len(programs_in(folder)) == 2
        finally:
            app.kill()
    await user.window.close_board(site)
    await user.window.open_board(site)
    await until(lambda: not programs_in(folder))


async def test_the_editor_the_terminal_and_the_path(site, user, board, tmp_path, monkeypatch):
    folder, told = worktree_of(site, await build(user, board)), tmp_path / "told"
    record = f"import os; open('{told}.new', 'w').write(json.dumps(FACTS)); os.rename('{told}.new', '{told}')"

    async def heard():
        await until(told.exists)
        facts = json.loads(told.read_text())
        told.unlink()
        return facts

    programs = stand_in("code", record.replace("FACTS", "sys.argv[1:]")).parent
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VISUAL", "code --wait")
    await user.click("Open the worktree")
    await user.choose("Open in editor")
    assert await heard() == [str(folder)]
    [card] = user.drawer.cards()
    (folder / "price.py").write_text("PRICE = 1\nTAX = 2\nTOTAL = 3\n")
    await user.back()
    user.page.work.review_again()
    user.press("Ctrl+5")
    changes = user.drawer.changes
    await until(lambda: "+TOTAL = 3" in diff_of(user))
    changes.setFocus()
    user.press("End")
    await user.click("Open in editor", within=changes)
    assert await heard() == [str(folder), "--goto", f"{folder}/price.py:3"]
    (folder / "link").symlink_to(site / "price.py")
    for path in ("link", "gone.py", str(site / "price.py")):
        with pytest.raises(BoardError, match="has no file"):
            await user.page.trying.open_in_editor(card, path, 1)

    (tools := folder / "node_modules" / ".bin").mkdir(parents=True)
    shell = stand_in("shell", record.replace("FACTS", "[os.getcwd(), os.environ['PATH'].split(':')[0]]"))
    monkeypatch.setattr("kanban_desktop.process.login_shell.variables", lambda _own: {})
    monkeypatch.setenv("SHELL", str(shell))
    configure("chat.terminal", ["sh"])
    await user.click("Open the worktree")
    await user.choose("Open a terminal")
    assert await heard() == [str(folder), str(tools)]

    await user.click("Open the worktree")
    await user.choose("Copy the path")
    await until(lambda: QGuiApplication.clipboard().text() == str(folder))


async def test_the_guide_proposes_the_command_and_approves_it(shop, user, board):
    (shop / "Procfile").write_text("web: serve $PORT\n")
    commit_all(shop)
    await user.command("Set up the project")
    await until(lambda: (one := user.button("Approve and rehearse")) and one.isEnabled())
    assert user.field("Run command").text() == "serve '{port}'"
    await user.click("Approve and rehearse")
    await user.click("Close")
    await user.back()
    settings = files.load(board.folder.settings)
    assert settings.get(declared.RUN) == ["serve", "{port}"]
    assert approvals.allows_run(board.folder, settings)


async def test_after_a_conflict_no_stop_button_is_left(shop, user, board, monkeypatch):
    land_next = landing.land_next

    def slow_to_end(*arguments):
        """As on a busy machine: the drawer shows the conflict before the job is over."""
        landed = land_next(*arguments)
        time.sleep(2 if landed else 0)
        return landed

    monkeypatch.setattr(landing, "land_next", slow_to_end)
    await build(user, board)
    (shop / "A.txt").write_text("mine")
    commit_all(shop)
    await user.click("Accept")
    await until(lambda: user.button("Have the agent resolve it"))
    assert not user.button("Stop", user.drawer)
    shown = [one.geometry() for one in user.drawer.buttons.values() if one.isVisible()]
    assert not any(one.intersects(other) for one, other in combinations(shown, 2))
