import json

import pytest

from kanban_desktop.model.status_line import status_line_of
from tests.helpers import configure, events, git, kanban

# Each test runs a dozen commands, which on a busy machine may outlast the usual limit.
MARKS = [pytest.mark.long, pytest.mark.timeout(900)]


def protect(github, project):
    """Puts the project on GitHub, where nobody can push to main."""
    hosted = github.host("acme/shop", project)
    git(project, "remote", "add", "origin", hosted.ssh)
    configure("worktrees.pull_requests", True)
    return hosted


def sync(project):
    return [one["change"] for one in json.loads(kanban(project, "pr", "sync", "--json").stdout)]


def refusal(project, *arguments):
    done = kanban(project, *arguments, check=False)
    assert done.returncode == 2, done.stdout + done.stderr
    return done.stdout + done.stderr


def state_of(board, card_id):
    snapshot = board.snapshot()
    return status_line_of(snapshot, snapshot.card(card_id)).state


def sent_back(board, card_id):
    return [event.data["text"] for event in events(board, card_id) if event.type == "sent_back"]


def commit(project, name, text):
    (project / name).write_text(text)
    git(project, "add", name)
    git(project, "commit", "-qm", f"Write {name}", "--", name)


def text_in(pull, name):
    return git(pull.target.path, "show", f"{pull.head}:{name}")


def files_of(pull):
    return git(pull.target.path, "diff", "--name-only", f"main...{pull.head}").split()


def subjects_of(pull):
    return git(pull.target.path, "log", "--reverse", "--format=%s", f"main..{pull.head}").splitlines()


def writes(agent, name, text):
    agent.does(f"write({name!r}, {text!r})\nreport()")
