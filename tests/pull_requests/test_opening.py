"""Accept on a protected main, through the real gh and git."""

import json
import subprocess
import tempfile

import pytest

from tests.doubles.mock_github import HOST
from tests.helpers import add_for_ai, configure, git, kanban, read, set_checks, titles
from tests.pull_requests.steps import (
    MARKS,
    commit,
    files_of,
    refusal,
    state_of,
    subjects_of,
    sync,
    text_in,
    writes,
)

pytestmark = MARKS


@pytest.mark.parametrize("github", ["old", "new"], indirect=True)
def test_accept_opens_it_and_the_card_waits(board, shop, origin):
    git(shop, "tag", "-am", "Not for GitHub", "private")
    git(shop, "config", "push.followTags", "true")
    commit(shop, "private.txt", "not for GitHub")
    main, card_id = git(shop, "rev-parse", "main"), add_for_ai(board, "--web B")
    kanban(shop, "loop", "run")
    assert origin.branches() == ["main"]
    origin.commit("theirs.txt", "newer")
    task = json.loads(kanban(shop, "task", "accept", card_id, "--json").stdout)
    [pull] = origin.pulls
    assert (task["status"], task["pull_request"], task["pull_request_state"]) == ("review", pull.url, "open")
    assert (pull.given["headRefName"], pull.given["title"]) == (f"kanban/{card_id}", "--web B")
    assert "Do it." in pull.given["body"]
    assert subjects_of(pull) == ["--web B"]
    assert files_of(pull) == ["--web", "B.txt"]
    assert git(origin.path, "tag") == ""
    assert state_of(board, card_id) == "pull-request"

    configure("worktrees.pull_requests", False)
    for command in (["accept"], ["accept", "--force"], ["done", "--force"]):
        assert pull.url in refusal(shop, "task", *command, card_id)
    assert pull.url in refusal(shop, "task", "move", card_id, "done")
    assert git(shop, "rev-parse", "main") == main


def test_without_the_setting_only_a_person_opens_one(board, shop, origin, agent):
    configure("worktrees.pull_requests", False)
    landed, offered = add_for_ai(board, "A"), add_for_ai(board, "B")
    dependant = add_for_ai(board, "C", "ready", blocked_by=[landed])
    kanban(shop, "loop", "run")
    kanban(shop, "task", "accept", landed)
    assert origin.branches() == ["main"]
    assert origin.url in kanban(shop, "pr", "open", offered).stdout
    [pull] = origin.pulls
    assert files_of(pull) == ["B.txt"]
    pull.review("bob", "CHANGES_REQUESTED")
    writes(agent, "B.txt", "better")
    kanban(shop, "loop", "run")
    kanban(shop, "task", "accept", offered)
    assert text_in(pull, "B.txt") == "better"
    assert not (shop / "B.txt").exists()
    assert "landed on your main and is not on GitHub's" in refusal(shop, "pr", "open", dependant)


def test_the_loop_opens_it_for_a_proven_card_and_gives_up_on_endless_failures(board, shop, origin, agent):
    configure("loop.verify_cards", True)
    configure("loop.held_lines_minutes", 0)
    agent.does(
        """
        import uuid
        if stage == 'implementation': write('A.txt', uuid.uuid4().hex)
        report()
        """
    )
    card_id = add_for_ai(board, "A")
    brief = json.loads(kanban(shop, "loop", "run", "--json").stdout)["brief"]
    [pull] = origin.pulls
    assert brief["review"] == []
    assert brief["pull_requests"] == [{"card": card_id, "title": "A", "note": pull.url}]
    for _ in range(4):
        assert state_of(board, card_id) == "pull-request"
        pull.status("ci/lint", "FAILURE")
        kanban(shop, "loop", "run", check=False)
    assert subjects_of(pull) == ["A", *["Update: A"] * 3]
    assert "keeps failing" in read(board, card_id).blocked


@pytest.mark.parametrize(
    ("github", "layout"),
    [("old", "pushRemote"), ("new", "same owner")],
    indirect=["github"],
)
def test_from_a_fork(board, shop, github, origin, built, layout):
    fork = github.host("acme/shop-fork" if layout == "same owner" else "ada/shop", shop)
    git(shop, "remote", "add", "mine", f"https://someone:secret@{HOST}/{fork.name}.git")
    git(shop, "config", f"url.{github.folder}/.insteadOf", f"https://someone:secret@{HOST}/")
    git(shop, "config", "remote.pushDefault", "origin" if layout == "pushRemote" else "mine")
    if layout == "pushRemote":
        git(shop, "config", "branch.main.pushRemote", "mine")
    kanban(shop, "task", "accept", built)
    [pull] = origin.pulls
    assert (pull.source, pull.given["headRefName"]) == (fork, f"{fork.owner}:kanban/{built}")
    assert origin.branches() == ["main"]
    pull.merge()
    assert sync(shop) == ["merged"]
    assert (shop / "A.txt").exists()


def test_a_clone_of_a_fork_is_told_how_to_reach_the_original(shop, github, origin, built):
    fork = github.fork("ada/shop", origin)
    git(shop, "remote", "set-url", "origin", "work:ada/shop")
    assert f"`git remote add upstream {origin.ssh}`" in refusal(shop, "task", "accept", built)
    assert fork.branches() == ["main"]
    git(shop, "remote", "add", "upstream", origin.ssh)
    kanban(shop, "task", "accept", built)
    [pull] = origin.pulls
    assert (pull.source, pull.given["headRefName"]) == (fork, f"ada:kanban/{built}")


def test_a_fork_can_keep_its_pull_requests_to_itself(shop, github, origin, built):
    fork = github.fork("ada/shop", origin)
    git(shop, "remote", "set-url", "origin", fork.ssh)
    assert f"`gh repo set-default {HOST}/ada/shop`" in refusal(shop, "pr", "open", built)
    # What that command writes.
    git(shop, "config", "remote.origin.gh-resolved", "base")
    kanban(shop, "pr", "open", built)
    assert (len(fork.pulls), origin.pulls) == (1, [])


def test_the_persons_commits_are_not_published_when_merged_into_the_worktree(
    board, shop, agent, origin, built
):
    origin.commit("theirs.txt", "newer")
    kanban(shop, "pr", "open", built)
    [pull] = origin.pulls
    pull.review("bob", "CHANGES_REQUESTED")
    agent.does(
        f"""
        write({str(shop / "private.txt")!r}, 'not for GitHub')
        git = lambda *words: subprocess.run(['git', *words], check=True, stdout=subprocess.DEVNULL)
        git('-C', {str(shop)!r}, 'add', 'private.txt')
        git('-C', {str(shop)!r}, 'commit', '-m', 'The person commits meanwhile')
        git('merge', '--no-edit', 'main')
        write('A.txt', 'better')
        report()
        """
    )
    kanban(shop, "loop", "run")
    assert "commits in it that only your main has" in refusal(shop, "task", "accept", built)
    kanban(shop, "checks", "run", built)
    kanban(shop, "task", "accept", built)
    assert (files_of(pull), text_in(pull, "A.txt")) == (["A.txt"], "better")


def test_work_that_only_takes_back_a_private_commit_is_not_done(board, shop, agent, origin):
    commit(shop, "debug.txt", "not for GitHub")
    card_id = add_for_ai(board, "Remove it")
    agent.does("os.remove('debug.txt')\nreport()")
    kanban(shop, "loop", "run")
    assert "what GitHub does not have, in debug.txt" in refusal(shop, "task", "accept", card_id)
    assert titles(board, "done") == []


@pytest.fixture(params=["ssh", "openpgp"])
def signing(request, shop, tmp_path, monkeypatch):
    """The person signs their commits."""
    git(shop, "config", "commit.gpgSign", "true")
    git(shop, "config", "gpg.format", request.param)
    if request.param == "ssh":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
        (tmp_path / "signers").write_text(f"test@example.invalid {(tmp_path / 'key.pub').read_text()}")
        git(shop, "config", "gpg.ssh.allowedSignersFile", str(tmp_path / "signers"))
        yield str(tmp_path / "key")
        return
    # The agent's socket is in it, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="gpg") as home:
        monkeypatch.setenv("GNUPGHOME", home)
        key = ["--quick-generate-key", "test@example.invalid", "ed25519"]
        subprocess.run(["gpg", "--quiet", "--batch", "--passphrase=", *key], check=True)
        yield "test@example.invalid"
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


def test_every_commit_is_signed_or_none_is_pushed(board, shop, origin, agent, built, signing):
    git(shop, "config", "user.signingKey", "/no/such/key")
    assert "could not sign" in refusal(shop, "task", "accept", built)
    assert origin.branches() == ["main"]
    git(shop, "config", "user.signingKey", signing)
    kanban(shop, "task", "accept", built)
    [pull] = origin.pulls
    pull.review("bob", "CHANGES_REQUESTED")
    writes(agent, "A.txt", "better")
    kanban(shop, "loop", "run")
    kanban(shop, "task", "accept", built)
    assert git(shop, "log", "--format=%G?", f"main..{pull.head}").split() == ["G", "G"]


def test_what_goes_wrong_is_said_and_another_accept_mends_it(board, shop, github, origin, built):
    github.token, token = "another", github.token
    assert "Bad credentials" in refusal(shop, "task", "accept", built)
    assert origin.branches() == ["main"]
    github.token, github.refuses_to_create = token, "Resource not accessible by personal access token"
    assert "not accessible" in refusal(shop, "task", "accept", built)
    assert state_of(board, built) == "unlanded"
    github.refuses_to_create = ""
    kanban(shop, "task", "accept", built)
    assert subjects_of(origin.pulls[0]) == ["A"]
    assert state_of(board, built) == "pull-request"


def test_the_checks_run_on_what_github_would_merge(board, shop, origin, built):
    set_checks(shop, apart=["sh", "-c", "! [ -e A.txt -a -e theirs.txt ]"])
    origin.commit("theirs.txt", "newer")
    assert "once merged with main" in refusal(shop, "task", "accept", built)
    assert origin.branches() == ["main"]


def test_a_conflict_with_githubs_base_can_be_resolved_without_pulling(board, shop, origin, built):
    origin.commit("A.txt", "theirs\n")
    assert "conflicts with main on GitHub in A.txt" in refusal(shop, "task", "accept", built)
    folder = shop / kanban(shop, "worktree", "repair", built, "--merge").stdout.strip()
    assert "<<<<<<<" in (folder / "A.txt").read_text()
    assert "Conflict marks" in refusal(shop, "task", "accept", built)
    (folder / "A.txt").write_text("both\n")
    kanban(shop, "task", "accept", built)
    assert text_in(origin.pulls[0], "A.txt") == "both\n"


def test_work_that_github_has_already_needs_none(board, shop, origin, built):
    origin.commit("A.txt", "A")
    kanban(shop, "task", "accept", built)
    assert (titles(board, "done"), origin.pulls) == (["A"], [])


def test_one_that_was_opened_from_the_cards_own_branch_is_taken_over(board, shop, github, origin, built):
    git(shop, "push", "-q", "origin", f"kanban/{built}")
    given = {"repositoryId": "R_acme/shop", "baseRefName": "main", "headRefName": f"kanban/{built}"}
    github.create_pull(None, input=given)
    theirs = origin.commit("theirs.txt", "added", f"kanban/{built}")
    kanban(shop, "task", "accept", built)
    [pull] = origin.pulls
    assert (read(board, built).pull_request, pull.head) == (pull.url, theirs)
