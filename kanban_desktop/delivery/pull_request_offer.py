"""Offering a card's work on GitHub: opening its pull request, or adding to the one that it has."""

from collections.abc import Callable, Sequence

from kanban_desktop.delivery import (
    github_remotes,
    pull_request_commits,
    reviewed_commit,
    stacking,
    upstream_base,
)
from kanban_desktop.delivery import pull_request_api as api
from kanban_desktop.delivery.gh import Gh
from kanban_desktop.delivery.git_remote import run_as_person
from kanban_desktop.delivery.github_remotes import PullRoute
from kanban_desktop.model import pull_request
from kanban_desktop.model.card import Card, ListedFields, short_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.pull_request import OfferedWork
from kanban_desktop.model.text import quoted, some
from kanban_desktop.ops import pull_requests, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files
from kanban_desktop.workspace import base_merge, diffs
from kanban_desktop.workspace.base_merge import MergeConflictError
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.landed_work import BranchHistory
from kanban_desktop.workspace.repository import Repository


def is_wanted(board: Board, card: ListedFields) -> bool:
    """Whether Accept offers the card, in place of landing it here."""
    return pull_request.is_open(card) or files.load(board.folder.settings).get(declared.PULL_REQUESTS)


def _branch_name(board: Board, branch: CardBranch, events: Sequence[Event]) -> str:
    if (offer := pull_request.last_offer(events)) and offer.branch.startswith(branch.name):
        return offer.branch
    # `worktrees.push` forces the card's own branch under the plain name.
    is_carried = board.machine and files.load(board.folder.settings).get(declared.PUSH)
    name = f"{branch.name}-pr" if is_carried else branch.name
    merges = pull_request.merge_count(events)
    return f"{name}-{merges + 1}" if merges else name


def _fetch_head(branch: CardBranch, route: PullRoute, name: str) -> str:
    """Nothing if the branch is not there."""
    repository, ref = branch.repository, f"refs/heads/{name}"
    fetches_from, pushes_to = (
        git(repository.top, "remote", "get-url", *flags, "--", route.push_remote)
        for flags in ([], ["--push"])
    )
    # By name where that will do, since an address may hold a password, and commands can be seen.
    source = route.push_remote if fetches_from == pushes_to else pushes_to
    if ref in run_as_person(repository, "git", "ls-remote", "--", source, ref).split():
        return upstream_base.fetch_ref(repository, source, ref, branch.pull_head)
    repository.set_ref(branch.pull_head, "")
    return ""


def _refuse_without_prerequisites(board: Board, branch: CardBranch, upstream: str) -> None:
    repository, card = branch.repository, board.call(queries.show, branch.card_id).summary
    for needed in board.snapshot().unmet(card):
        if pull_request.is_open(needed):
            raise BoardError(
                Message(
                    "It waits for {title}. Accept it once pull request {number} is merged.",
                    title=quoted(needed.title),
                    number=pull_request.label_of(needed),
                )
            )
        if needed.lands_on and not needed.cancelled:
            raise BoardError(
                Message("It waits for {title}, whose work has not landed.", title=quoted(needed.title))
            )
    history = BranchHistory(repository, upstream)
    for needed, landed in upstream_base.landings_needed_by(board, card, branch.base):
        commit = repository.known_commit(str(landed.data["landed"]))
        if commit and not pull_request.was_merged(landed) and history.loss_of(commit, needed.id):
            raise BoardError(
                Message(
                    "It needs {title}, which landed on your {base} and is not on GitHub's.",
                    title=quoted(needed.title),
                    base=branch.base,
                )
            )


def _refuse_undecided_fork(repository: Repository, route: PullRoute, ends: api.PullEnds) -> None:
    """Most forks are for contributing, but the work on some must not reach the original."""
    target, remote = ends.target, route.base.remote
    if not target.parent_url or target.id != ends.source.id or github_remotes.is_chosen(repository, remote):
        return
    by_web = github_remotes.is_reached_by_web(repository, remote)
    raise BoardError(
        Message(
            "{remote} is a fork of {original}. For a pull request there, run `git remote add upstream "
            "{address}`. For one within the fork, run `gh repo set-default {fork}`. Then try again.",
            remote=remote,
            original=target.parent_url,
            address=target.parent_url if by_web else target.parent_ssh_url,
            fork="/".join(route.target).removeprefix("github.com/"),
        )
    )


def _refuse_with_private_commits(branch: CardBranch, work: Span, upstream: str) -> None:
    """Whoever merges the person's base branch into the worktree can make its commits pass for the card's."""
    repository = branch.repository
    bases = git(repository.top, "merge-base", "--all", work.work, repository.tip_of(branch.base)).split()
    if not all(repository.contains(work.base, one) or repository.contains(upstream, one) for one in bases):
        raise BoardError(
            Message(
                "Its work has commits in it that only your {base} has. Run `kanban checks run {card}` to set "
                "them apart, and try again.",
                base=branch.base,
                card=short_id(branch.card_id),
            )
        )


def _refuse_if_only_for_private_commits(branch: CardBranch, work: Span, upstream: str) -> None:
    """Work that takes back what GitHub never had changes nothing there, and is still not done."""
    repository = branch.repository
    private = Span(repository.merge_base(work.base, upstream), work.base)
    if paths := set(diffs.paths_changed(repository, private)) & set(diffs.paths_changed(repository, work)):
        raise BoardError(
            Message(
                "It only changes what GitHub does not have, in {paths}. Get the commits of your {base} "
                "there first.",
                paths=some(sorted(paths)),
                base=branch.base,
            )
        )


def _body(card: Card) -> str:
    return "\n\n".join(filter(None, (card.description, card.criteria, card.proof)))


def offer(
    board: Board,
    card: Card,
    branch: CardBranch,
    *,
    forced: bool = False,
    is_stopped: Callable[[], bool] = lambda: False,
    before_push: Callable[[str, Span], object] = lambda _work, _merged: None,
) -> str:
    """Returns the pull request's address, or nothing if GitHub's base has all of the work already.

    `before_push` gets the card's commit and the result of merging, and raises to keep it from being pushed.
    The caller holds the landing lock and the card's.
    """
    repository = branch.repository
    route = github_remotes.route_of(repository, branch.name, branch.base)
    gh = Gh(repository.top, route.target.host, is_stopped)
    # First, so that nothing is pushed for someone who is not signed in.
    ends = api.ends_of(gh, route)
    if not pull_request.is_open(card):
        _refuse_undecided_fork(repository, route, ends)
    upstream = upstream_base.fetch(repository, branch.base)
    _refuse_without_prerequisites(board, branch, upstream)
    recorded = reviewed_commit.to_land(board, card, branch, forced=forced).recorded
    if marked := base_merge.unresolved(branch, repository.tree_of(recorded)):
        raise MergeConflictError(Message("Conflict marks are left in {marked}.", marked=some(marked)))
    work, events = Span(branch.fork_at(recorded), recorded), board.call(queries.show, card.id).events
    _refuse_with_private_commits(branch, work, upstream)
    head = _fetch_head(branch, route, name := _branch_name(board, branch, events))
    try:
        step = pull_request_commits.next_head(branch, card, events, work, head, upstream)
    except MergeConflictError:
        # So that whoever resolves it meets what it conflicts with.
        stacking.put_under(board, branch, [])
        raise
    url = api.open_for(gh, route, ends, name)
    if not url and repository.tree_of(step.merged.work) == repository.tree_of(upstream):
        _refuse_if_only_for_private_commits(branch, work, upstream)
        return ""
    before_push(recorded, step.merged)
    # Never forced: if someone has pushed meanwhile, git refuses.
    refspec = f"{step.commit}:refs/heads/{name}"
    run_as_person(repository, "git", "push", "--no-follow-tags", "--", route.push_remote, refspec)
    repository.set_ref(branch.pull_head, step.commit)
    url = url or api.create(gh, ends, name, route.base.branch, card.title, _body(card))
    is_as_before = url == card.pull_request and step.commit == head
    text = (
        Message("It had all of the work already, so nothing was pushed: {url}", url=url)
        if is_as_before
        else url
    )
    board.call(
        pull_requests.offered, card.id, OfferedWork(url, name, step.commit, work.work, work.base), text
    )
    return url
