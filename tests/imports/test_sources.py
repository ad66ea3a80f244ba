import io
import os
import signal
import subprocess
import sys

import pytest

from kanban_desktop.model import criteria
from tests.helpers import KANBAN, add, configure, read, stand_in, titles, wait_for

LOGIN = """---
id: APP-2
title: 'Login: with a passkey'
status: In Progress
assignee:
  - @sam
created_date: '2026-01-02 03:04'
labels: [auth, web]
dependencies:
  - task-1
  - APP-77
references:
  - 'https://example.invalid/spec'
priority: high
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
No passwords.

## Notes
Still the description.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 A key can be added
- [ ] #2 A key signs in
<!-- AC:END -->

## Definition of Done
- [ ] #1 Tests pass

## Implementation Plan

1. Read the standard

## Implementation Notes

Safari differs.
"""


def test_a_backlog_folder_brings_criteria_dependencies_plan_and_notes(run, board, tmp_path):
    home = tmp_path / "app" / "backlog"
    for name, text in {
        "tasks/app-2 - Login.md": "\ufeff" + LOGIN.replace("\n", "\r\n"),
        "completed/app-1 - Users.md": "---\nid: APP-1\ntitle: Users\n---\n",
        "tasks/app-3 - Torn.md": "---\nid: APP-3\n",
        "tasks/README.md": "About tasks",
        "docs/doc-1.md": "A document",
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())
    found = run("import", str(home.parent))
    users, login = (read(board, one) for one in found["tasks"])
    assert (users.column, login.column, login.depends_on) == ("col-done", "col-in-progress", (users.id,))
    assert (login.title, login.priority, login.labels) == ("Login: with a passkey", 1, ("auth", "web"))
    assert login.assignee == ("human", "sam")
    assert criteria.listed(login.criteria) == (("A key can be added", True), ("A key signs in", False))
    assert login.description.startswith("No passwords.\n\n## Notes\nStill")
    assert "Tests pass" in login.description
    assert all(one in login.activity for one in ("Safari differs.", "example.invalid/spec", "APP-77"))
    assert all(
        one in " ".join(found["warnings"]) for one in ("Torn.md is left out", "1 file in docs/", "APP-77")
    )

    assert run("import", str(home.rename(tmp_path / "moved") / "tasks"))["imported"] == 0
    run("import", "--undo")
    assert run("import", str(tmp_path / "moved"))["tasks"] == found["tasks"]
    plan = run("plan", "show", "--task", login.id)
    assert (plan["body"], plan["version"]) == ("1. Read the standard", 1)


def test_a_journal_can_be_piped(run, board, monkeypatch):
    card = add(board)
    lines = board.folder.journal(card).read_bytes().replace(card.encode(), b"card-copied")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    assert run("import", "-")["tasks"] == ["card-copied"]


SPLIT = """
def card(title, *needs):
    return {"title": title, "description": "Do it.", "acceptance_criteria": ["Done"], "depends_on": needs}
"""


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.md").write_text("First the $schema,\nthen the API.\n")
    return str(tmp_path / "plan.md")


def test_a_text_is_split_once_for_its_preview_and_its_import(run, board, agent, plan):
    agent.does(SPLIT + "report(cards=[card(f'Schema {launch}'), card('API', 1, 9)])")
    assert run("import", plan, "--dry-run")["cards"][0]["title"] == "Schema 1"
    seen = run("import", plan, "--dry-run", "--again", "--agent", "script")
    assert run("import", plan)["cards"] == seen["cards"]
    assert "“9”" in seen["warnings"][0]
    schema, api = (read(board, one) for one in seen["tasks"])
    assert (schema.title, api.depends_on, api.defined, api.assignee) == ("Schema 2", (schema.id,), True, None)
    assert "then the API." in schema.activity
    assert "> First the $schema," in agent.launches[0]["prompt"]
    assert run("import", plan, "--again")["not_added"] == 2
    assert len(agent.launches) == 2


def test_a_wrong_answer_is_sent_back_twice_at_most(run, board, agent, plan):
    agent.does(SPLIT + "report(cards=[card('A') if launch == 6 else {'title': 'A'}])")
    assert "three tries" in run("import", plan, code=2)["error"]["message"]
    assert len(agent.launches) == 3
    assert all(one in agent.launches[1]["prompt"] for one in ("cards.0.description", "then the API."))
    assert run("import", plan)["imported"] == 1
    assert titles(board, "backlog") == ["A"]


def test_a_cli_gets_read_only_access_and_its_failure_is_named(run, plan):
    assert "no agent CLI was found" in run("import", plan, code=2)["error"]["message"]
    stand_in("cursor-agent", "sys.exit('It broke: ' + ' '.join(sys.argv[1:]))")
    configure("stages.definition.cursor.model", "small")
    message = run("import", plan, code=2)["error"]["message"]
    assert all(one in message for one in ("did not split", "It broke", "--mode=ask", "small"))


def test_a_signal_ends_the_agent_and_adds_nothing(board, project, agent, plan):
    agent.does("pause()")
    with subprocess.Popen([*KANBAN, "import", plan], cwd=project, stderr=subprocess.PIPE) as command:
        wait_for(agent.is_paused)
        os.kill(command.pid, signal.SIGTERM)
        assert b"stopped" in command.communicate()[1]
    assert not agent.survivors
    assert not board.snapshot().files
