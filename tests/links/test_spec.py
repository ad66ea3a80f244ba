import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kanban_desktop
from kanban_desktop.cli.main import main
from kanban_desktop.links import link as links
from kanban_desktop.links.connectors import SPECS
from kanban_desktop.model.errors import UsageError
from kanban_desktop.settings import link_files
from tests.doubles.mock_plane import TOKEN
from tests.helpers import add, titles
from tests.links import invented_source


@pytest.fixture
def ledger(monkeypatch):
    with invented_source.listed(monkeypatch) as server:
        yield server


@pytest.fixture
def link_plane(run, plane, board):
    """Runs the whole command, and returns the link as it is then stored."""

    def link_plane(*more):
        run("link", "add", "plane", "--url", plane.url, "--workspace", "acme", *more)
        return links.named(board.folder, "plane")

    return link_plane


def test_a_third_source_is_linked_prepared_and_synced_from_its_spec_alone(run, ledger, board):
    words = ("--team", "tax", "--boards", "a, b", "--drafts", "--order", "Newest")
    assert run("link", "add", "ledger", *words)["missing_states"] == ["agent"]
    assert run("link", "add", "ledger", "--create-labels")["missing_states"] == []
    assert ledger.labels == ["agent"]
    link = links.named(board.folder, "ledger")
    assert link.other_values == {"team": "tax", "books": ["a", "b"], "drafts": True, "order": "new"}
    run("link", "sync")
    assert titles(board, "ready") == ["Audit tax"]
    assert [one["title"] for one in run("link", "related", add(board, "Gate"))] == ["Like Gate"]


def test_a_third_source_refuses_by_its_own_rules(run, ledger, monkeypatch):
    assert run("link", "add", "ledger", code=1)["error"]["message"] == "Name the team."
    run("link", "add", "ledger", "--team", "tax")
    assert "leads elsewhere" in run("link", "add", "ledger", "--team", "pay", code=2)["error"]["message"]
    monkeypatch.delenv("LEDGER_KEY")
    refused = run("link", "add", "ledger", "--team", "pay", "--name", "other", code=7)
    assert "Set LEDGER_KEY" in refused["error"]["message"]


def test_help_lists_a_third_sources_flags_under_its_name(ledger, capsys):
    with pytest.raises(SystemExit):
        main(["link", "add", "--help"])
    own = capsys.readouterr().out.partition("\nLedger:\n")[2]
    assert re.findall(r"^  (--[\w-]+)", own, re.MULTILINE) == [
        "--team",
        "--drafts",
        "--order",
        "--create-labels",
    ]


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("stage:todo", "todo"),
        ("Ready", "todo"),
        ("backlog", "backlog"),
        ("stage:backlog", "backlog"),
        ("in-progress", "doing"),
        ("stage:in-progress", "doing"),
        (" In Progress ", "doing"),
        ("in_progress", "doing"),
        ("doing", "doing"),
    ],
)
def test_the_stage_to_requeue_to_is_read_as_people_type_it(typed, status):
    link = links.new(SPECS["plane"]).with_values({"workspace": "acme", "requeue_to": typed})
    assert links.checked(link).requeue_to == status


def test_the_stage_to_requeue_to_is_stored_and_a_wrong_one_changes_nothing(link_plane, run, board):
    assert link_plane().requeue_to == "todo"
    assert link_plane("--autopilot-requeue-target-stage", "backlog").requeue_to == "backlog"
    assert link_plane("--requeue-to", "stage:in-progress").requeue_to == "doing"
    refused = run("link", "add", "plane", "--requeue-to", "stage:blocked", code=1)
    assert "one of todo, backlog, in-progress" in refused["error"]["message"]
    assert links.named(board.folder, "plane").requeue_to == "doing"


def test_changing_one_thing_keeps_the_others(link_plane, run, board, keyring, monkeypatch):
    link_plane("--map-blocked", "gar=Waiting", "--no-queue-comments", "--requeue-to", "backlog")
    monkeypatch.setattr("sys.stdin", io.StringIO(TOKEN))
    link_plane("--token-stdin")
    link_plane("--map-in-review", "QA")
    run("link", "add", "plane", "--map-todo", "Next")
    link = links.named(board.folder, "plane")
    assert link.states == {"GAR:blocked": "Waiting", "review": "QA", "todo": "Next"}
    assert not link.queue_comments
    assert link.requeue_to == "backlog"
    assert list(keyring.values()) == [TOKEN]


def test_a_choice_is_taken_back_by_naming_it(link_plane):
    link_plane("--map-blocked", "GAR=Waiting", "--map-todo", "Next", "--no-queue-comments")
    link = link_plane("--map-blocked", "gar=", "--queue-comments")
    assert link.states == {"todo": "Next"}
    assert link.queue_comments


def test_the_whole_command_with_nothing_to_change_undoes_a_switch_and_says_so(link_plane, run):
    link_plane("--map-todo", "Next", "--no-queue-comments")
    link = link_plane()
    assert link.queue_comments
    assert "--queue-comments is on again" in run.warnings
    assert link.states == {"todo": "Next"}


def test_a_variable_that_was_named_is_not_replaced_by_the_usual_one(link_plane, monkeypatch):
    monkeypatch.setenv("WORK_KEY", TOKEN)
    link_plane("--token-env", "WORK_KEY")
    assert link_plane("--create-states").token_variable == "WORK_KEY"


def test_a_kept_token_is_not_sent_to_another_address(link_plane, run, plane, keyring, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(TOKEN))
    link_plane("--token-stdin")
    plane.requests.clear()
    refused = run("link", "add", "plane", "--url", f"{plane.url}/other", "--map-todo", "Next", code=2)
    assert "leads elsewhere" in refused["error"]["message"]
    assert not plane.requests


def test_another_sources_flag_is_ignored_with_a_warning(link_plane, run):
    assert link_plane("--boards", "a").boards == []
    assert "Plane has no use for --boards" in run.warnings


def test_a_board_that_is_no_folders_name_is_refused():
    link = links.new(SPECS["openviking"]).with_values({"boards": ["a", "../b"]})
    with pytest.raises(UsageError, match=r"“\.\./b” is not the name"):
        links.checked(link)


def test_a_released_link_file_opens_whole_and_one_of_an_unknown_source_is_passed_over(board):
    stored = {
        "name": "work",
        "kind": "plane",
        "url": "https://plane.example",
        "token_variable": "WORK_KEY",
        "has_token": False,
        "workspace": "acme",
        "states": {"GAR:todo": "Next"},
        "queue_comments": False,
        "boards": [],
        "root": "",
    }
    for values in (stored, stored | {"name": "later", "kind": "unknown"}):
        path = link_files.file_of(board.folder.project, values["name"])
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    [link] = links.all_of(board.folder)
    assert {key: getattr(link, key) for key in stored} == stored
    assert link.requeue_to == "todo"


def test_the_specs_import_no_connector_and_nothing_heavy():
    code = "import sys, kanban_desktop.cli.link_arguments; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not [
        name for name in loaded.split() if name in ("httpx2", "pydantic") or name.endswith(".connector")
    ]


def test_only_a_sources_package_and_the_table_name_it():
    package = Path(kanban_desktop.__file__).parent
    naming = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if not any(path.is_relative_to(package / "links" / source) for source in ("plane", "viking"))
        if re.search(r"\bplane\b|viking", path.read_text(encoding="utf-8"), re.IGNORECASE)
    }
    assert naming == {"links/connectors.py"}
