"""Which remote a pull request is pushed to, and which one it asks to merge into."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.process import start
from kanban_desktop.workspace.git import attempt, git
from kanban_desktop.workspace.repository import Repository

_PATH = r"(?P<owner>\w[\w.-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
_HOST = r"(?:[^/]*@)?(?P<host>\w[\w.-]*)"
_WEB = re.compile(rf"(?:https?|git)://{_HOST}(?::\d+)?/{_PATH}")
_SSH = (
    re.compile(rf"(?:git\+)?ssh://{_HOST}(?::\d+)?/{_PATH}"),
    re.compile(rf"(?![a-z+]+://){_HOST}:/?{_PATH}"),
)


class GitHubRepository(NamedTuple):
    host: str
    owner: str
    name: str


class BaseRemote(NamedTuple):
    remote: str
    # The base branch's name there.
    branch: str

    @property
    def label(self) -> str:
        return f"{self.remote}/{self.branch}"


class PullRoute(NamedTuple):
    base: BaseRemote
    target: GitHubRepository
    push_remote: str
    source: GitHubRepository


def _output(repository: Repository, *arguments: str) -> str:
    return os.fsdecode(attempt(repository.top, *arguments).stdout).strip()


def _host_behind(repository: Repository, alias: str) -> str:
    """People with two accounts name the host in ~/.ssh/config. `ssh -G` makes no connection."""
    with suppress(OSError):
        settings = start.run(["ssh", "-G", alias], cwd=repository.top, timeout_s=10).stdout
        if found := re.search(r"^hostname (\S+)", os.fsdecode(settings), re.MULTILINE):
            return found[1]
    return alias


def _parsed(repository: Repository, address: str) -> GitHubRepository | None:
    if found := _WEB.fullmatch(address):
        host = found["host"]
    elif found := _SSH[0].fullmatch(address) or _SSH[1].fullmatch(address):
        host = found["host"] if found["host"] == "github.com" else _host_behind(repository, found["host"])
    else:
        return None
    # Such as ssh.github.com, for networks that allow only port 443.
    host = "github.com" if host.lower().endswith(".github.com") else host.lower()
    return GitHubRepository(host, found["owner"], found["name"])


def _on_github(repository: Repository, remote: str, *, to_push: bool = False) -> GitHubRepository | None:
    """`insteadOf` may spell out a short form, and it may also lead away to a mirror."""
    flags = ["--push"] if to_push else []
    expanded = _output(repository, "remote", "get-url", *flags, "--", remote)
    written = _output(repository, "config", f"remote.{remote}.pushurl") if to_push else ""
    written = written or _output(repository, "config", f"remote.{remote}.url")
    return _parsed(repository, expanded) or _parsed(repository, written)


def _remotes(repository: Repository) -> list[str]:
    return git(repository.top, "remote").split()


def hosts_of(repository: Repository) -> set[str]:
    found = (_on_github(repository, remote) for remote in _remotes(repository))
    return {one.host for one in found if one}


def _is_default(repository: Repository, remote: str) -> bool:
    """As `gh repo set-default` marks it."""
    return _output(repository, "config", f"remote.{remote}.gh-resolved") == "base"


def is_chosen(repository: Repository, remote: str) -> bool:
    """Whether the person has said that pull requests go there."""
    return remote == "upstream" or _is_default(repository, remote)


def is_reached_by_web(repository: Repository, remote: str) -> bool:
    return bool(_WEB.fullmatch(_output(repository, "config", f"remote.{remote}.url")))


def base_remote(repository: Repository, base: str) -> BaseRemote:
    remotes, tracked = _remotes(repository), _output(repository, "config", f"branch.{base}.remote")
    chosen = [one for one in remotes if _is_default(repository, one)]
    for remote in (*chosen, "upstream", tracked, "origin", *remotes):
        if remote in remotes:
            ref = _output(repository, "config", f"branch.{base}.merge") if remote == tracked else ""
            return BaseRemote(remote, ref.removeprefix("refs/heads/") or base)
    raise BoardError(Message("The project has no git remote to push the branch to."))


def _push_remote(repository: Repository, branch: str, base: str, target: str) -> str:
    for key in (f"branch.{branch}.pushRemote", f"branch.{base}.pushRemote", "remote.pushDefault"):
        if remote := _output(repository, "config", key):
            return remote
    remotes, tracked = _remotes(repository), _output(repository, "config", f"branch.{base}.remote")
    if tracked in remotes and tracked != target:
        return tracked
    return "origin" if target == "upstream" and "origin" in remotes else target


def _required(repository: Repository, remote: str, *, to_push: bool = False) -> GitHubRepository:
    if not (found := _on_github(repository, remote, to_push=to_push)):
        raise BoardError(
            Message("{remote} is not a git remote with the address of a GitHub repository.", remote=remote)
        )
    return found


def route_of(repository: Repository, branch: str, base: str) -> PullRoute:
    into = base_remote(repository, base)
    push_remote = _push_remote(repository, branch, base, into.remote)
    target, source = _required(repository, into.remote), _required(repository, push_remote, to_push=True)
    if source.host != target.host:
        raise BoardError(
            Message(
                "Branches are pushed to {source}, and a pull request on {target} cannot come from there.",
                source=source.host,
                target=target.host,
            )
        )
    return PullRoute(into, target, push_remote, source)
