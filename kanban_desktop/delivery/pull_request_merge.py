"""Finishing a card whose pull request GitHub has merged."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kanban_desktop.delivery import github_remotes, reviewed_commit, stacking, upstream_base
from kanban_desktop.delivery import pull_request_api as api
from kanban_desktop.delivery.gh import Gh
from kanban_desktop.delivery.pull_request_api import PullGlance, RemoteState
from kanban_desktop.model import pull_request
from kanban_desktop.model.card import Card, ListedFields
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.pull_request import OfferedWork, PullAddress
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


class MergeNews(NamedTuple):
    # Otherwise accepted work is not in the merge, and the card still has it.
    is_done: bool
    # What the card says of it.
    text: str


def _lacks(branch: CardBranch, upstream: str, work: Span) -> bool:
    return carry(branch, work, upstream).tree != branch.repository.tree_of(upstream)


def _later_work(branch: CardBranch, events: Sequence[Event], upstream: str) -> Span | None:
    """From the last accept to the card's latest commit, if GitHub's base lacks some of that."""
    repository, offer = branch.repository, pull_request.last_offer(events)
    recorded = reviewed_commit.recorded_commit(repository, events)
    if not (offer and recorded and repository.known_commit(offer.work)) or recorded == offer.work:
        return None
    fork = branch.fork_at(recorded)
    # Merging the base in is no work, however the pull request was changed on GitHub.
    if carry(branch, Span(offer.work_base, offer.work), fork).tree == repository.tree_of(recorded):
        return None
    return Span(offer.work, recorded) if _lacks(branch, upstream, Span(fork, recorded)) else None


def _came_too_late(branch: CardBranch, offer: OfferedWork, pull: PullGlance, upstream: str) -> bool:
    """A push to the branch of a pull request that has just been merged succeeds, and reaches nobody."""
    repository = branch.repository
    merged, pushed = map(repository.known_commit, (pull.head_ref_oid, offer.head))
    if not (merged and pushed and repository.contains(pushed, merged)) or merged == pushed:
        return False
    return _lacks(branch, upstream, Span(merged, pushed))


def _not_accepted(branch: CardBranch, events: Sequence[Event], later: Span | None) -> list[str]:
    """Words for what the card has and nobody has accepted."""
    words: list[str] = []
    if later:
        words.append(
            Message(
                "Its later work was not in the pull request. `git diff {offered} {later}` shows it.",
                offered=later.base[:10],
                later=later.work[:10],
            )
        )
    # The work may be in another clone.
    with suppress(BoardError):
        words.append(reviewed_commit.keep_what_is_left_out(branch, reviewed_commit.drift_of(branch, events)))
    return words


def finish(
    board: Board, card: Card, branch: CardBranch, pull: PullGlance, *, is_accepted: bool = False
) -> MergeNews:
    """`is_accepted` says that of the card's latest work. The caller holds the landing lock and the card's."""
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
    events = board.call(queries.show, card.id).events
    offer, later = pull_request.last_offer(events), _later_work(branch, events, upstream)
    if (is_accepted and later) or (offer and _came_too_late(branch, offer, pull, upstream)):
        text += Message(" The card's latest work was not in it, and needs a pull request of its own.")
        if not is_accepted:
            text += Message(" Accept the card again, or discard its work.")
        repository.set_ref(branch.pull_head, "")
        board.call(pull_requests.merged_in_part, card.id, card.pull_request, text)
        return MergeNews(False, text)
    text = joined("\n", [text, advice, *_not_accepted(branch, events, later)])
    data = {"landed": commit, "base": branch.base}
    if offer:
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
    return MergeNews(True, text)


def finish_if_merged(board: Board, card: Card, branch: CardBranch, gh: Gh) -> str:
    """Before an accept, which would otherwise offer the same work again. Empty unless the card is done."""
    if not pull_request.is_followed(card):
        return ""
    address = address_of(card, github_remotes.hosts_of(branch.repository))
    pull = api.glances(gh.at(address.host), [address]).get(address)
    if not (pull and is_merged_into_base(branch.repository, card, pull)):
        return ""
    news = finish(board, card, branch, pull, is_accepted=True)
    return news.text if news.is_done else ""
