"""The base branch as GitHub has it, which the person's own may lag behind."""

from collections.abc import Iterator

from kanban_desktop.delivery import github_remotes
from kanban_desktop.delivery.git_remote import run_as_person
from kanban_desktop.model import pull_request, rework
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import PullRequestState
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files
from kanban_desktop.workspace import fast_forward
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository, lock_file, ref_name


def _ref(base: str) -> str:
    return f"refs/kanban/upstream/{ref_name(base)}"


def fetched(repository: Repository, base: str) -> str:
    """Its tip at the last `fetch`, if there was one."""
    return repository.resolve(_ref(base))


def fetch_ref(repository: Repository, source: str, name: str, into: str) -> str:
    """It leaves FETCH_HEAD alone, which a `git pull` of the person's may be about to read."""
    flags = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
    run_as_person(repository, "git", "fetch", *flags, "--", source, f"+{name}:{into}")
    return repository.resolve(into)


def fetch(repository: Repository, base: str) -> str:
    remote, name = github_remotes.base_remote(repository, base)
    # Of two fetches into one ref at the same time, git refuses one.
    with lock_file(repository.common, "upstream"):
        return fetch_ref(repository, remote, f"refs/heads/{name}", _ref(base))


def advance_local(repository: Repository, base: str) -> str:
    """By fast-forward, under the landing lock. Returns why the person's branch stays behind, if it does."""
    tip, upstream = repository.tip_of(base), fetched(repository, base)
    if repository.contains(tip, upstream):
        return ""
    if not repository.contains(upstream, tip):
        return Message("It has commits that GitHub lacks.")
    try:
        has_moved = not fast_forward.advance(repository, base, Span(tip, upstream))
    except BoardError as error:
        return str(error)
    return Message("{base} moved just now. Try again.", base=base) if has_moved else ""


def _needed(board: Board, card: Summary) -> Iterator[Summary]:
    """Through other cards, and through parents to their children."""
    snapshot, seen, ahead = board.snapshot(), {card.id}, [card]
    while ahead:
        one = ahead.pop()
        children = snapshot.children(one) if one.id != card.id else ()
        for other in (*filter(None, map(snapshot.needed, one.depends_on)), *children):
            if other.id not in seen:
                seen.add(other.id)
                ahead.append(other)
                yield other


def landings_needed_by(
    board: Board, card: Summary, base: str, *, only_merged: bool = False
) -> Iterator[tuple[Summary, Event]]:
    for needed in _needed(board, card) if card.depends_on else ():
        if needed.lands_on or (only_merged and needed.pull_request_state is not PullRequestState.MERGED):
            continue
        landed = rework.standing_landing(board.call(queries.show, needed.id).events)
        if (
            landed
            and landed.data.get("base") == base
            and (pull_request.was_merged(landed) or not only_merged)
        ):
            yield needed, landed


def _has(repository: Repository, tip: str, landed: Event) -> bool:
    commit = repository.known_commit(str(landed.data["landed"]))
    return bool(tip and commit and repository.contains(tip, commit))


def merged_but_not_here(board: Board, card: Summary, branch: CardBranch) -> list[tuple[Summary, Event]]:
    """Its prerequisites whose pull requests the person has yet to pull."""
    merged = list(landings_needed_by(board, card, branch.base, only_merged=True))
    repository = branch.repository
    return [pair for pair in merged if not _has(repository, repository.tip_of(branch.base), pair[1])]


def wanted_under(board: Board, branch: CardBranch) -> str:
    """GitHub's tip, if the card must stand on that and the person's branch lacks it."""
    repository, card = branch.repository, board.call(queries.show, branch.card_id).summary
    missing = merged_but_not_here(board, card, branch)
    upstream = fetched(repository, branch.base)
    # Another clone may have seen the merge.
    if not all(_has(repository, upstream, landed) for _, landed in missing):
        upstream = fetch(repository, branch.base)
    for needed, landed in missing:
        if not _has(repository, upstream, landed):
            raise BoardError(
                Message(
                    "It needs {title}, whose merge {base} no longer has on GitHub. Restore that, or remove "
                    "the dependency.",
                    title=quoted(needed.title),
                    base=branch.base,
                )
            )
    if not upstream or repository.contains(repository.tip_of(branch.base), upstream):
        return ""
    is_for_github = pull_request.is_followed(card) or files.load(board.folder.settings).get(
        declared.PULL_REQUESTS
    )
    return upstream if missing or is_for_github else ""
