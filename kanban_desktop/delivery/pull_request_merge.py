"""Finishing a card whose pull request GitHub has merged."""

from kanban_desktop.delivery import github_remotes, reviewed_commit, stacking, upstream_base
from kanban_desktop.delivery import pull_request_api as api
from kanban_desktop.delivery.gh import Gh
from kanban_desktop.delivery.pull_request_api import PullGlance, RemoteState
from kanban_desktop.model import pull_request
from kanban_desktop.model.card import Card, ListedFields
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.pull_request import PullAddress
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import pull_requests, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.carried_changes import carry
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository


def address_of(card: ListedFields, hosts: set[str]) -> PullAddress:
    """A card arrives with a clone, and `gh` would send a token to any host that it names."""
    if (address := PullAddress.of(card.pull_request)) and address.host in hosts:
        return address
    raise BoardError(
        Message(
            "{url} is not a pull request on the host of one of this project's remotes.",
            url=quoted(card.pull_request),
        )
    )


def is_merged_into_base(repository: Repository, card: ListedFields, pull: PullGlance) -> bool:
    """Its base can be changed on GitHub."""
    base = github_remotes.base_remote(repository, card.lands_on).branch
    return pull.state is RemoteState.MERGED and pull.base_ref_name == base


def _left_out(board: Board, branch: CardBranch, upstream: str) -> str:
    """Words for work that came after the last accept."""
    repository, events = branch.repository, board.call(queries.show, branch.card_id).events
    offer, recorded = pull_request.last_offer(events), reviewed_commit.recorded_commit(repository, events)
    if not (offer and recorded and repository.known_commit(offer.work)):
        return ""
    if recorded == offer.work:
        return ""
    rest = carry(branch, Span(branch.fork_at(recorded), recorded), upstream)
    if rest.tree == repository.tree_of(upstream):
        return ""
    return Message(
        "Its later work was not in the pull request. `git diff {offered} {later}` shows it.",
        offered=offer.work[:10],
        later=recorded[:10],
    )


def finish(board: Board, card: Card, branch: CardBranch, pull: PullGlance) -> str:
    """The caller holds the landing lock and the card's. Returns what the card says of it."""
    repository, number = branch.repository, pull_request.label_of(card)
    upstream = upstream_base.fetch(repository, branch.base)
    if not ((commit := repository.known_commit(pull.merge_commit)) and repository.contains(upstream, commit)):
        raise BoardError(
            Message(
                "Pull request {number} is merged, but {base} does not have its commit yet.",
                number=number,
                base=github_remotes.base_remote(repository, branch.base).label,
            )
        )
    text: str = Message(
        "Pull request {number} was merged into {base}, as {commit}.",
        number=number,
        base=branch.base,
        commit=commit[:7],
    )
    behind = upstream_base.advance_local(repository, branch.base)
    advice = behind and Message("Your {base} is left for you to pull. {why}", base=branch.base, why=behind)
    text = joined("\n", [text, advice, _left_out(board, branch, upstream)])
    data = {"landed": commit, "base": branch.base}
    if offer := pull_request.last_offer(board.call(queries.show, card.id).events):
        data |= {"work": offer.work, "work_base": offer.work_base}
    # Close the branch before the card enters Done, because crash recovery skips cards that are Done.
    branch.set_closed(True)
    try:
        board.call(pull_requests.merged, card.id, card.pull_request, text, data)
    except BoardError:
        branch.set_closed(False)
        raise
    for ref in (branch.pull_head, branch.stack):
        repository.set_ref(ref, "")
    stacking.after_landing(board, repository)
    return text


def finish_if_merged(board: Board, card: Card, branch: CardBranch, gh: Gh) -> str:
    """Before an accept, which would otherwise offer the same work again. Empty if it is not merged."""
    if not pull_request.is_followed(card):
        return ""
    address = address_of(card, github_remotes.hosts_of(branch.repository))
    pull = api.glances(gh.at(address.host), [address]).get(address)
    return (
        finish(board, card, branch, pull)
        if pull and is_merged_into_base(branch.repository, card, pull)
        else ""
    )
