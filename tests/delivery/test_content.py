"""Only work lands, and whatever else an agent leaves in its worktree is named and kept."""

import json
import os
import re
from pathlib import Path

import pytest

from kanban_desktop.delivery import worktree_admin
from kanban_desktop.workspace import excluded_files, secret_detection
from tests.helpers import (
    add_for_ai,
    commit_all,
    configure,
    events,
    git,
    kanban,
    read,
    titles,
    worktree_of,
)

# In two parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "q7Zk2LmP9xWv4RtY8uNb3HsD6fGj1CaE5oKi"


def implements(agent, code):
    agent.does(f"if stage == 'implementation':\n    write('A.txt', 'A')\n    {code}\nreport()")


def event_texts(board, card_id):
    return "\n".join(str(event.data.get("text")) for event in events(board, card_id))


def landed_files(project):
    return git(project, "show", "--format=", "--name-only").split()


def everything_in_git(project):
    return git(project, "log", "--all", "--patch", "-m", "--format=")


def codes(project):
    found = json.loads(kanban(project, "doctor", "--json", check=False).stdout)
    return {issue["code"] for issue in found["issues"]}


@pytest.fixture
def unattended(shop):
    configure("loop.verify_cards", True)
    return shop


@pytest.mark.long
def test_installs_and_secrets_stay_out_though_the_agent_commits_them(live, unattended, agent, run_loop):
    configure("worktrees.copy", [".env"])
    (unattended / ".env").write_text("KEY=of the person\n")
    implements(
        agent,
        "write('node_modules/left/index.js', ''); write('api/.env.local', 'KEY=of the agent'); "
        "write('.env.example', 'KEY='); os.system('git add -Af && git commit -qm All')",
    )
    card_id = add_for_ai(live, "A")
    run_loop()
    assert landed_files(unattended) == [".env.example", "A.txt"]
    assert "Left out, as installed packages: node_modules/" in event_texts(live, card_id)
    assert "Left out, as likely secrets: api/.env.local" in event_texts(live, card_id)
    worktree_admin.remove_landed(live)
    assert "KEY=of the" not in everything_in_git(unattended)
    kept = re.search(r"Kept in (.+): api/\.env\.local", event_texts(live, card_id))[1]
    assert Path(kept, "api/.env.local").read_text() == "KEY=of the agent"


@pytest.mark.long
def test_huge_files_links_that_leave_and_tokens_hold_the_card(live, unattended, agent, run_loop):
    implements(
        agent,
        f"write('dump.txt', 'x' * {excluded_files.HUGE_BYTES + 1}); os.symlink('/etc/hostname', 'host'); "
        f"os.symlink('A.txt', 'alias'); write('client.cfg', {TOKEN!r})",
    )
    card_id = add_for_ai(live, "A")
    run_loop()
    assert titles(live, "verify") == ["A"]
    for words in ("10 MB: dump.txt", "leave the repository: host", "secret key or token to client.cfg"):
        assert words in event_texts(live, card_id)
    assert {"left_out", "doubtful_work"} <= codes(unattended)
    kanban(unattended, "task", "accept", card_id)
    assert landed_files(unattended) == ["A.txt", "alias", "client.cfg"]


@pytest.fixture
def hidden(live, unattended, agent, run_loop, tmp_path):
    """A card with a file that only the person's global ignore list hides."""
    (tmp_path / "ignore").write_text("*.sql\n")
    git(unattended, "config", "--global", "core.excludesFile", str(tmp_path / "ignore"))
    implements(agent, "write('orders.sql', 'create table orders')")
    card_id = add_for_ai(live, "A")
    run_loop()
    return card_id


@pytest.mark.long
def test_a_file_that_the_person_ignores_holds_the_card_and_can_be_included(live, shop, hidden):
    assert titles(live, "verify") == ["A"]
    assert "ignored_work" in codes(shop)
    assert "no file or folder" in kanban(shop, "task", "include", hidden, "none.sql", check=False).stderr
    kanban(shop, "task", "include", hidden, "orders.sql")
    kanban(shop, "task", "accept", hidden)
    assert landed_files(shop) == ["A.txt", "orders.sql"]


def test_such_a_file_outlives_its_worktree(live, shop, hidden):
    kanban(shop, "task", "accept", hidden)
    worktree_admin.remove_landed(live)
    snapshot = re.findall(r"Kept in the snapshot (\w+): orders\.sql", event_texts(live, hidden))[-1]
    assert git(shop, "show", f"{snapshot}:orders.sql") == "create table orders"


@pytest.fixture
def library(shop, tmp_path):
    (source := tmp_path / "library").mkdir()
    (source / "lib.py").write_text("OLD = 1\n")
    commit_all(source)
    git(shop, "config", "--global", "protocol.file.allow", "always")
    git(shop, "submodule", "add", "-q", str(source), "lib")
    commit_all(shop)
    return shop / "lib"


@pytest.mark.long
def test_an_edit_in_a_submodule_is_named_and_kept(live, unattended, library, agent, run_loop):
    implements(agent, "write('lib/lib.py', Path('lib/lib.py').read_text() + 'NEW = 2')")
    card_id = add_for_ai(live, "A")
    run_loop()
    assert titles(live, "verify") == ["A"]
    assert "Work inside a submodule cannot land with the card: lib/lib.py" in event_texts(live, card_id)
    assert "submodule_work" in codes(unattended)
    kanban(unattended, "task", "accept", card_id)
    worktree_admin.remove_landed(live)
    assert "+OLD = 1\n+NEW = 2" in everything_in_git(unattended)
    assert (library / "lib.py").read_text() == "OLD = 1\n"


@pytest.mark.long
def test_the_base_never_points_at_a_commit_that_only_a_worktree_has(live, shop, library, agent, run_loop):
    pointer = git(shop, "rev-parse", "HEAD:lib")
    implements(
        agent,
        "os.system('rm -rf lib; git submodule -q update --init && echo NEW = 2 >> lib/lib.py "
        "&& git -C lib commit -qam Mine && git commit -qam Moved')",
    )
    card_id = add_for_ai(live, "A")
    run_loop()
    kanban(shop, "task", "accept", card_id)
    worktree_admin.remove_landed(live)
    assert git(shop, "rev-parse", "HEAD:lib") == pointer
    assert "+NEW = 2" in everything_in_git(library)


def test_an_agent_that_leaves_its_branch_brings_no_other_work_in(live, unattended, agent, run_loop):
    git(unattended, "switch", "-qc", "other")
    (unattended / "other.txt").write_text("of another branch")
    git(unattended, "add", "other.txt")
    git(unattended, "commit", "-qm", "Other")
    git(unattended, "switch", "-q", "main")
    implements(
        agent, "os.system('git add -A; git commit -qm A; git switch -q other'); write('B.txt', 'late')"
    )
    card_id = add_for_ai(live, "A")
    run_loop()
    assert read(live, card_id).column != "col-done"
    assert git(unattended, "diff", "--name-only", f"main...kanban/{card_id}") == "A.txt\n"
    assert git(unattended, "show", f"refs/kanban/aside/{card_id}:B.txt") == "late"


def test_a_new_folder_lands_from_a_sparse_checkout(live, unattended, agent, run_loop):
    (unattended / "far").mkdir()
    (unattended / "far/away.txt").write_text("not checked out")
    commit_all(unattended)
    git(unattended, "sparse-checkout", "set", "--cone", ".mwnn")
    implements(agent, "write('new/deep/file.txt', 'new')")
    add_for_ai(live, "A")
    run_loop()
    assert landed_files(unattended) == ["A.txt", "new/deep/file.txt"]
    assert git(unattended, "sparse-checkout", "list") == ".mwnn\n"


@pytest.mark.long
def test_files_pass_through_a_content_filter_or_the_card_says_why_not(live, unattended, agent, run_loop):
    for way in ("clean", "smudge"):
        git(unattended, "config", f"filter.turn.{way}", "tr a-z n-za-m")
    (unattended / ".gitattributes").write_text("*.dat filter=turn\n*.bin filter=lfs\n")
    commit_all(unattended)
    implements(agent, "write(title, 'hello')")
    add_for_ai(live, "a.dat")
    unfiltered = add_for_ai(live, "b.bin")
    run_loop()
    assert git(unattended, "show", "HEAD:a.dat") == "uryyb"
    assert (unattended / "a.dat").read_text() == "hello"
    assert titles(live, "verify") == ["b.bin"]
    assert "git lfs install" in event_texts(live, unfiltered)
    assert os.path.exists(worktree_of(unattended, unfiltered) / "b.bin")


@pytest.mark.parametrize(
    ("path", "is_secret"),
    [
        (".env", True),
        ("deploy/prod.env", True),
        ("keys/id_ed25519", True),
        (".env.example", False),
        ("src/secrets.py", False),
        ("tests/fixtures/.env", False),
        (".github/workflows/secrets.yml", False),
    ],
)
def test_a_secret_is_told_by_its_name(path, is_secret):
    assert secret_detection.has_secret_name(path) == is_secret
