"""The run command that is proposed from a project's files, and how set-up has it approved."""

import json

import pytest

from kanban_desktop.loop import project_setup
from kanban_desktop.projects import run_proposal
from kanban_desktop.settings import editing
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import add_for_ai, commit_all, kanban, titles

pytestmark = pytest.mark.long


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.mark.parametrize(
    ("texts", "line"),
    [
        ({"package.json": package(dev="vite", start="node x")}, "npm run dev -- --port {port}"),
        ({"package.json": package(dev="vite --open"), "pnpm-lock.yaml": ""}, "pnpm run dev --port {port}"),
        ({"package.json": package(dev="vite --port 3000")}, "npm run dev"),
        ({"package.json": package(dev="vite build --watch")}, "npm run dev"),
        ({"package.json": package(start="node server.js")}, "npm run start"),
        ({"web/package.json": package(dev="next dev")}, "npm --prefix web run dev"),
        ({"examples/a/package.json": package(dev="vite"), "package.json": package(test="x")}, None),
        ({"package.json": "{"}, None),
        ({"Procfile": "worker: x\nweb: gunicorn a:b -b :$PORT\n"}, "gunicorn a:b -b :{port}"),
        ({"Procfile": "web: echo 'open"}, None),
        (
            {"manage.py": "import django", "package.json": package(dev="vite")},
            "python3 manage.py runserver 127.0.0.1:{port}",
        ),
        ({"app.py": "app = Flask(__name__)"}, "python3 -m flask --app app.py run --reload --port {port}"),
        (
            {"src/shop/main.py": "api = FastAPI()"},
            "python3 -m uvicorn shop.main:api --app-dir src --reload --port {port}",
        ),
        ({"tests/app.py": "app = Flask(__name__)"}, None),
        ({"go.mod": "", "main.go": ""}, "go run ."),
        ({"index.html": ""}, "python3 -m http.server --bind 127.0.0.1 {port}"),
    ],
)
def test_what_is_proposed(tmp_path, texts, line):
    for name, text in texts.items():
        (path := tmp_path / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    command = run_proposal.propose(tmp_path / "code")
    assert (command and " ".join(command.words)) == line


def test_setup_saves_the_proposal_only_when_it_is_trusted(shop):
    (shop / "Procfile").write_text("web: serve $PORT\n")
    commit_all(shop)
    shown = json.loads(kanban(shop, "setup", "--json").stdout)
    assert (shown["ready"], shown["run"], shown["run_approved"]) == (True, "serve '{port}'", False)
    assert project_setup.survey(BoardFolder.at(shop)).run.is_proposed
    assert json.loads(kanban(shop, "setup", "--json", "--trust").stdout)["run_approved"]
    assert project_setup.survey(BoardFolder.at(shop)).run.is_approved


def test_a_run_command_that_is_not_approved_holds_up_no_loop(shop, board):
    editing.put(board.folder.settings, ("worktrees", "run"), ["serve"])
    assert not project_setup.needs_approval(board.folder)
    add_for_ai(board, "A")
    kanban(shop, "loop", "run")
    assert titles(board, "verify") == ["A"]
