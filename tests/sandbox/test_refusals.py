"""A refusal is named on the card, and a person can allow it."""

import json
import sys

import pytest

from kanban_desktop.delivery import sandbox_refusals
from tests.helpers import a_test, add_for_ai, configure, kanban, read
from tests.sandbox.stand_ins import put

PYTHON = f"{sys.executable} -c"


def named(result, home):
    return [
        (one.opening.kind, one.opening.name.replace(str(home), "~"), one.can_allow) for one in result.refusals
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat ~/code/other/plans.txt", ("read", "~/code/other/plans.txt", True)),
        ('cat "$HOME/my data/rows.csv"', ("read", "~/my data/rows.csv", True)),
        (f"""{PYTHON} "open('$HOME/my data/rows.csv')" """, ("read", "~/my data/rows.csv", True)),
        ('cd "$HOME/code/other" || ls "$HOME/code/other"', ("read", "~/code/other", True)),
        ("mkdir -p ~/.tool/state", ("write", "~/.tool", True)),
        (f"""{PYTHON} "import os; os.makedirs('$HOME/.tool/state')" """, ("write", "~/.tool", True)),
        ("mkdir -p ~/.config/tool/state", ("write", "~/.config/tool", True)),
        ("echo x > ~/code/other/new.txt", ("write", "~/code/other", True)),
        ('echo "${DEPLOY_TOKEN:?}"', ("variable", "DEPLOY_TOKEN", True)),
        (f"""{PYTHON} "import os; os.environ['DEPLOY_TOKEN']" """, ("variable", "DEPLOY_TOKEN", True)),
        ("echo 'getaddrinfo EAI_AGAIN api.invalid'; false", ("network", "", True)),
        ("cat ~/.ssh/id_stand_in", ("read", "~/.ssh/id_stand_in", False)),
        ("echo x >> ~/.bashrc", ("write", "~/.bashrc", False)),
        ("echo x >> ~/.zshrc", ("write", "~/.zshrc", False)),
    ],
)
def test_what_a_failed_command_was_refused_is_told_from_its_output(inside, home, line, expected):
    put(home / "my data" / "rows.csv", "1\n")
    assert named(inside(line), home) == [expected]


@pytest.mark.parametrize(
    "line",
    [
        "cat ~/not-there.txt",
        "cat ~/code/other/not-there.txt",
        "echo 'Connection refused: localhost:9'; false",
        "cat missing.txt /etc/not-there",
        "cat ~/.bashrc; true",
    ],
)
def test_an_error_that_is_not_the_sandboxs_or_does_no_harm_is_no_refusal(inside, line):
    assert inside(line).refusals == []


@pytest.mark.long
def test_a_check_that_was_refused_passes_once_that_is_allowed(sandboxed, home, agent, board, run_loop):
    rows = put(home / "data" / "rows.csv", "1\n")
    configure("loop.fix_attempts", 0)
    agent.does(f"write('test_rows.py', {a_test(f'open({str(rows)!r}).read()')!r}); report()")
    card_id = add_for_ai(board)
    run_loop()
    assert read(board, card_id).proof == "Check failed: tests"
    assert f"The sandbox refused reading {rows}." in read(board, card_id).activity
    allowed = json.loads(kanban(sandboxed, "sandbox", "allow", "--card", card_id, "--json").stdout)
    assert allowed == [{"kind": "read", "name": str(rows)}]
    assert sandbox_refusals.of_card(board.folder, card_id) == []
    kanban(sandboxed, "checks", "run", card_id)
    assert read(board, card_id).proof == "1 check passed"
    kanban(sandboxed, "sandbox", "revoke", "--read", str(rows))
    assert kanban(sandboxed, "checks", "run", card_id, check=False).returncode == 2


@pytest.mark.long
def test_a_stage_that_was_refused_names_it_and_the_allowed_folder_is_made(
    sandboxed, home, agent, board, run_loop
):
    agent.does("write(Path.home() / '.tool' / 'state', 'kept'); write('a.txt', 'a'); report()")
    card_id = add_for_ai(board)
    run_loop()
    assert f"The sandbox refused writing {home}/.tool." in read(board, card_id).activity
    kanban(sandboxed, "sandbox", "allow", "--card", card_id)
    run_loop()
    assert (home / ".tool" / "state").read_text() == "kept"
    assert read(board, card_id).column == "col-verify"


def test_a_key_that_an_agent_asks_for_is_named_and_not_offered(sandboxed, home, agent, board, run_loop):
    agent.does(f"ask('cat: {home}/.ssh/id_stand_in: No such file or directory')")
    card_id = add_for_ai(board)
    run_loop()
    assert "id_stand_in, which it protects." in read(board, card_id).activity
    assert kanban(sandboxed, "sandbox", "allow", "--card", card_id, check=False).returncode == 2


@pytest.mark.long
def test_a_rehearsal_gives_the_command_that_allows_what_its_setup_was_refused(sandboxed, home):
    configure("worktrees.setup", ["sh", "-c", "cat ~/code/other/plans.txt"])
    done = kanban(sandboxed, "checks", "rehearse", check=False)
    assert f"`kanban sandbox allow --read {home}/code/other/plans.txt`" in done.stdout
    kanban(sandboxed, "sandbox", "allow", "--read", "~/code/other")
    assert kanban(sandboxed, "checks", "rehearse").returncode == 0


@pytest.mark.parametrize("place", [".git/hooks", ".mwnn", "../kanban-home/config"])
def test_what_would_undo_the_sandbox_cannot_be_opened(sandboxed, inside, place):
    assert "never allows" in kanban(sandboxed, "sandbox", "allow", "--write", place, check=False).stderr
    configure("sandbox.write", [str(sandboxed / place)])
    assert not inside(f"touch {place}/planted.txt").passed


@pytest.mark.long
def test_a_checks_refusal_can_still_be_allowed_after_the_agent_has_given_up_on_it(
    sandboxed, home, agent, board, run_loop
):
    rows = put(home / "data" / "rows.csv", "1\n")
    test = a_test(f"open({str(rows)!r}).read()")
    agent.does(
        f"write('test_rows.py', {test!r}); report() if launch == 1 else ask('May the check read that?')"
    )
    card_id = add_for_ai(board)
    run_loop()
    assert f"The sandbox refused reading {rows}." in agent.launches[1]["prompt"]
    assert [one.opening.name for one in sandbox_refusals.of_card(board.folder, card_id)] == [str(rows)]


def test_a_project_that_is_installed_from_beside_this_one_is_offered(inside, sandboxed, home):
    origin = {"url": (home / "code" / "other").as_uri(), "dir_info": {"editable": True}}
    put(sandboxed / ".venv" / "pyvenv.cfg", "")
    put(sandboxed / ".venv/lib/python3/site-packages/other-1.dist-info/direct_url.json", json.dumps(origin))
    assert named(inside(f"{PYTHON} 'import other'"), home) == [("read", "~/code/other", True)]
