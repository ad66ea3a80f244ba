"""Importing issues through the real gh, in an old version and a current one."""

import pytest

from tests.doubles.mock_github import HOST
from tests.helpers import commit_all, git, read, stand_in


@pytest.fixture
def hosted(github, project):
    commit_all(project)
    return github.host("ada/shop", project)


@pytest.mark.long
@pytest.mark.parametrize("github", ["old", "new"], indirect=True)
def test_issues_come_once_with_all_their_comments(run, board, github, hosted):
    hosted.add_issue("Dropped", state="CLOSED", stateReason="NOT_PLANNED")
    body = "Slow.\r\nBlocked by #1\r\n- [x] Measure\r\n```\r\n- [ ] code\r\n```"
    comments = [(None, "Me too"), *(("eve", f"Remark {number}.") for number in range(249))]
    hosted.add_issue("Slow", body=body, labels=["bug"], comments=comments, milestone={"title": "v1"})
    dropped, slow = (read(board, one) for one in run("import", hosted.url, "--closed")["tasks"])
    assert len(github.requests) == 3
    assert dropped.cancelled
    assert (slow.column, slow.depends_on, slow.labels) == ("col-backlog", (dropped.id,), ("bug",))
    assert slow.criteria == "- [x] Measure"
    assert "- [ ] code" in slow.description
    assert all(
        one in slow.activity for one in ("03:04:05.000Z - Comment from someone\nMe too", "v1", "issues/2")
    )
    assert [number for number in range(249) if slow.activity.count(f"Remark {number}.") != 1] == []

    git(board.folder.project, "remote", "add", "origin", hosted.ssh)
    hosted.add_issue("Closed since", state="CLOSED", stateReason="COMPLETED")
    assert run("import", "--from", "github")["imported"] == 0
    assert run("import", "ADA/shop", "--from", "github", "--closed")["imported"] == 1


@pytest.mark.long
def test_issues_come_from_every_page(run, github, hosted):
    for number in range(205):
        hosted.add_issue(f"Issue {number}")
    assert run("import", f"{HOST}/ada/shop", "--from", "github")["imported"] == 205
    assert len(github.requests) == 3


def refusal(run, source="ada/shop", code=2):
    return run("import", source, "--from", "github", code=code)["error"]["message"]


@pytest.mark.long
@pytest.mark.parametrize("github", ["old", "new"], indirect=True)
def test_what_github_refuses_is_named(run, github, hosted):
    assert "Could not resolve to a Repository" in refusal(run, "ada/none")
    github.token = "another"
    assert "Bad credentials" in refusal(run)


def test_trouble_with_gh_is_named(run):
    assert "`gh` was not found" in refusal(run)
    stand_in("gh", "sys.exit('To get started, run: gh auth login')")
    assert "gh auth login" in refusal(run)
    assert "owner/project" in refusal(run, "a b", 1)
    stand_in("gh", "print('{\"a\": 1}')")
    assert "other than GitHub's answer" in refusal(run)
