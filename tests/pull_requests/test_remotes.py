"""Where a pull request goes, by the project's remotes."""

import pytest

from kanban_desktop.delivery import github_remotes
from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace.repository import Repository
from tests.helpers import git


def route(project, settings):
    git(project, "init", "-q")
    for key, value in settings.items():
        git(project, "config", key, value)
    return github_remotes.route_of(Repository.of(project), "kanban/card", "main")


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/acme/shop.js",
        "https://www.GitHub.com/acme/shop.js.git/",
        "https://x-access-token:secret@github.com:443/acme/shop.js.git",
        "git@github.com:acme/shop.js.git",
        "org-123@github.com:/acme/shop.js",
        "ssh://git@github.com:22/acme/shop.js.git",
        "hub:acme/shop.js",
    ],
)
def test_each_form_of_address_names_the_repository(project, address):
    found = route(project, {"remote.origin.url": address, "url.https://github.com/.insteadOf": "hub:"})
    assert found.target == found.source == ("github.com", "acme", "shop.js")


@pytest.mark.parametrize(
    ("settings", "into", "pushed_to"),
    [
        ({"branch.main.remote": "origin"}, "upstream/main", "ada"),
        ({"branch.main.remote": "upstream", "branch.main.merge": "refs/heads/dev"}, "upstream/dev", "ada"),
        ({"remote.origin.gh-resolved": "base"}, "origin/main", "ada"),
        ({"remote.pushDefault": "upstream"}, "upstream/main", "acme"),
        (
            {"branch.main.pushRemote": "upstream", "branch.kanban/card.pushRemote": "origin"},
            "upstream/main",
            "ada",
        ),
        ({"remote.origin.pushurl": "git@github.com:bob/shop"}, "upstream/main", "bob"),
    ],
)
def test_a_fork_beside_its_original(project, settings, into, pushed_to):
    remotes = {
        "remote.origin.url": "git@github.com:ada/shop",
        "remote.upstream.url": "https://github.com/acme/shop",
    }
    found = route(project, remotes | settings)
    assert (found.base.label, found.source.owner) == (into, pushed_to)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "no git remote"),
        ({"remote.origin.url": "/srv/acme/shop.git"}, "origin is not a git remote with the address"),
        ({"remote.origin.url": "https://github.com/a/b", "remote.pushDefault": "gone"}, "gone is not"),
        (
            {
                "remote.origin.url": "https://example.invalid/a/b",
                "remote.upstream.url": "https://github.com/c/b",
            },
            "cannot come from there",
        ),
    ],
)
def test_remotes_that_cannot_serve_are_named(project, settings, words):
    with pytest.raises(BoardError, match=words):
        route(project, settings)
