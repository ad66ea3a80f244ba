"""Finding the cards in Done whose landing has left its base branch, and bringing them back for review."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from kanban_desktop.delivery.card_workspace import holding
from kanban_desktop.model import pull_request, rework
from kanban_desktop.model.card import Card, Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot, is_closed
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.workspace import branch_commits
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.landed_work import BranchHistory
from kanban_desktop.workspace.repository import Repository, ref_name

# Besides these latest ones, every card that an open card depends on is looked at.
_LATEST = 200


class LostLanding(NamedTuple):
    card: Summary
    base: str
    commit: str
    text: str


def intent_ref(card_id: str) -> str:
    """Its parent is the commit that the card last landed as in this clone, or was about to."""
    return f"refs/kanban/landing/{ref_name(card_id)}"


def _was_here(repository: Repository, card_id: str, base: str, commit: str) -> bool:
    """Whether this clone's branch ever had it. One that is only behind has lost nothing."""
    if repository.parent_of(intent_ref(card_id)) == commit:
        return True
    earlier = git(repository.top, "rev-list", "--walk-reflogs", "--max-count=200", f"refs/heads/{base}", "--")
    unless = "".join(f"^{tip}\n" for tip in earlier.split())
    return not git(
        repository.top, "rev-list", "--max-count=1", "--stdin", stdin=f"{commit}\n{unless}".encode()
    )


def _losses(board: Board, repository: Repository, cards: Iterable[Summary]) -> Iterator[LostLanding]:
    histories: dict[str, BranchHistory] = {}
    for card in cards:
        if card.lands_on or card.cancelled or card.broken:
            continue
        # A base branch that is gone was merged, as a rule, and a clone may lack the commit.
        with suppress(BoardError):
            if not (landed := rework.standing_landing(board.call(queries.show, card.id).events)):
                continue
            # It is on GitHub's branch, whatever the person does with their own.
            if pull_request.was_merged(landed):
                continue
            base, commit = str(landed.data.get("base")), str(landed.data["landed"])
            if base not in histories:
                histories[base] = BranchHistory(repository, repository.tip_of(base))
            loss = histories[base].loss_of(commit, card.id)
            if loss and _was_here(repository, card.id, base, commit):
                yield LostLanding(
                    card,
                    base,
                    commit,
                    Message(
                        "{base} no longer has its work: commit {commit} {loss}.",
                        base=base,
                        commit=commit[:7],
                        loss=loss,
                    ),
                )


def _needed_by(snapshot: Snapshot, cards: Iterable[Card | Summary]) -> list[Summary]:
    """Through other cards too."""
    found: dict[str, Summary] = {}
    names = [name for card in cards for name in card.depends_on]
    while names:
        if (needed := snapshot.needed(names.pop())) and needed.id not in found:
            found[needed.id] = needed
            names += needed.depends_on
    return [card for card in found.values() if is_closed(card, snapshot.columns)]


def _worth_a_look(snapshot: Snapshot) -> list[Summary]:
    done = [card for card in snapshot if card.changed and is_closed(card, snapshot.columns)]
    waiting = (card for card in snapshot if card.depends_on and not is_closed(card, snapshot.columns))
    latest = sorted(done, key=lambda card: card.updated_at)[-_LATEST:]
    return list({card.id: card for card in (*latest, *_needed_by(snapshot, waiting))}.values())


def _reopen(board: Board, repository: Repository, loss: LostLanding) -> None:
    branch, data = CardBranch(repository, loss.card.id, loss.base), {"lost": loss.commit}
    with holding(board.folder, loss.card.id, wait_s=5):
        if not branch.tip() or repository.parent_of(intent_ref(loss.card.id)) != loss.commit:
            # It was built in another clone, so the commit that it landed as is all that there is of it.
            repository.set_ref(branch.seen_base, repository.parent_of(loss.commit))
            branch_commits.rewind(branch, loss.commit)
            data["commit"] = loss.commit
        branch.set_closed(False)
        text = Message("{loss} Accept it to land it again, or discard its work.", loss=loss.text)
        board.acting_as(Actor(ActorKind.LOOP, APP)).call(
            delivery.unlanded, loss.card.id, loss.base, text, data
        )


def reopen_all(board: Board) -> None:
    """For the start of a run. Blocks."""
    with suppress(BoardError):
        if (cards := _worth_a_look(board.snapshot())) and (repository := Repository.of(board.folder.project)):
            for loss in _losses(board, repository, cards):
                with suppress(BoardError):
                    _reopen(board, repository, loss)


def refuse_if_needed_by(board: Board, repository: Repository, card: Card) -> None:
    """Before a card starts or lands."""
    needed = _needed_by(board.snapshot(), [card]) if card.depends_on else []
    losses = list(_losses(board, repository, needed))
    for loss in losses:
        _reopen(board, repository, loss)
    if losses:
        raise BoardError(
            Message(
                "It waits for {title}, which is back in review. {losses}",
                title=quoted(losses[0].card.title),
                losses=losses[0].text,
            ),
            reason="unfinished_dependencies",
        )


def examine(board: Board, repository: Repository) -> Iterator[Finding]:
    for loss in _losses(board, repository, _worth_a_look(board.snapshot())):
        message = Message(
            "{title} is done, but {loss} The fix brings it back for review.",
            title=quoted(loss.card.title),
            loss=loss.text,
        )
        yield Finding(
            Severity.ERROR, "landing_lost", message, loss.card.id, partial(_reopen, board, repository, loss)
        )
