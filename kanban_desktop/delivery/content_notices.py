"""Saying on a card what its worktree has that is not its work, or may not be, and where that is kept."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import one_line, quoted, some
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import loop_stages, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.workspace import (
    branch_snapshots,
    content_filters,
    excluded_files,
    left_out_files,
    submodule_work,
    suspect_files,
    worktree_removal,
    worktrees,
)
from kanban_desktop.workspace.branch_snapshots import SetAside
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.excluded_files import ExclusionReason
from kanban_desktop.workspace.git import attempt, entries
from kanban_desktop.workspace.left_out_files import Leftovers
from kanban_desktop.workspace.repository import Repository
from kanban_desktop.workspace.suspect_files import Suspicion

_MOST_NAMED = 30
_LEFT_OUT, _DOUBTED = Message("Left out of the work"), Message("May not belong in the work")


class NoticeTemplate(NamedTuple):
    # For `kanban doctor`.
    code: str
    holds: bool
    text: str


_OF_REASON = {
    ExclusionReason.INSTALLED: NoticeTemplate(
        "left_out", False, Message("Left out, as installed packages: {paths}.")
    ),
    ExclusionReason.OUTPUT: NoticeTemplate(
        "left_out", False, Message("Left out, as build output or caches: {paths}.")
    ),
    ExclusionReason.DROPPING: NoticeTemplate(
        "left_out", False, Message("Left out, as an editor's or the system's files: {paths}.")
    ),
    ExclusionReason.SECRET: NoticeTemplate(
        "left_out", False, Message("Left out, as likely secrets: {paths}.")
    ),
    ExclusionReason.HUGE: NoticeTemplate(
        "left_out", True, Message("Left out, as larger than 10 MB: {paths}.")
    ),
    ExclusionReason.LINK: NoticeTemplate(
        "left_out", True, Message("Left out, as links that leave the repository: {paths}.")
    ),
    ExclusionReason.CROWDED: NoticeTemplate(
        "left_out", True, Message("Left out, as likely build output of over 500 files: {paths}.")
    ),
    ExclusionReason.IGNORED_BY_PERSON: NoticeTemplate(
        "ignored_work",
        True,
        Message("Left out, since your global ignore list or .git/info/exclude hides them: {paths}."),
    ),
    ExclusionReason.IGNORED_BY_PROJECT: NoticeTemplate(
        "ignored_work", False, Message("Left out, since the project's .gitignore hides them: {paths}.")
    ),
    ExclusionReason.SUBMODULE: NoticeTemplate(
        "submodule_work", True, Message("Work inside a submodule cannot land with the card: {paths}.")
    ),
}
_OF_DOUBT = {
    Suspicion.MAYBE_MADE: Message(
        "The work has new folders that may be build output or installed packages: {paths}."
    ),
    Suspicion.MANY: Message("The work has over 2,000 new files, in {paths}."),
    Suspicion.TOKEN: Message("The work adds what looks like a secret key or token to {paths}."),
    Suspicion.GREW: Message("The work makes these larger than 10 MB: {paths}."),
    Suspicion.LEAVES: Message("The work makes these into links that leave the repository: {paths}."),
    Suspicion.UNFILTERED: (
        Message("These were stored as they are, since their content filter is not set up here: {paths}.")
    ),
}


class ContentNotice(NamedTuple):
    code: str
    holds: bool
    heading: str
    # Its first line says what was found, and the rest what to do.
    text: str


def _notices(branch: CardBranch, left: Leftovers) -> Iterator[ContentNotice]:
    advice: str
    include = f"`kanban task include {short_id(branch.card_id)} PATH`"
    commits = [
        Message("commit {commit} of {path}", commit=commit[:7], path=one.path)
        for one in left.submodules
        for commit in one.commits
    ]
    for reason, wording in _OF_REASON.items():
        names, advice = (
            left.of(reason),
            Message("They are in the card's worktree. {include} counts one as work.", include=include),
        )
        if reason is ExclusionReason.SUBMODULE:
            names += commits
            advice = Message(
                "The files are in the card's worktree and in {snapshots}. Commit the change in "
                "your own clone of the submodule, and push it there. A new submodule whose "
                "commit is on its remote counts after {include}.",
                snapshots=branch.snapshots,
                include=include,
            )
        if names:
            text = wording.text.format(paths=some(names, _MOST_NAMED))
            yield ContentNotice(wording.code, wording.holds, _LEFT_OUT, joined("\n", [text, advice]))
    for doubt, paths in suspect_files.about(branch.checkout(), Span(branch.fork(), branch.tip())).items():
        advice = Message(
            "It lands if you accept the card. Request changes, or settle it with {include}.", include=include
        )
        if doubt is Suspicion.UNFILTERED:
            advice = content_filters.advice(" ".join(content_filters.missing(branch.path, paths)))
        text = _OF_DOUBT[doubt].format(paths=some(paths, _MOST_NAMED))
        yield ContentNotice("doubtful_work", True, _DOUBTED, joined("\n", [text, advice]))


def _record(board: Board, branch: CardBranch, heading: str, text: str, *, holds: bool = False) -> None:
    # The files are kept even for a card that has gone, or cannot be read just now.
    with suppress(MissingCardError, UnreadableError):
        kind = EventType.HELD if holds else EventType.NOTICED
        board.acting_as(Actor(ActorKind.LOOP, APP)).call(
            loop_stages.remark, branch.card_id, kind, heading, text
        )


def _unrecorded(board: Board, branch: CardBranch, notices: list[ContentNotice]) -> list[ContentNotice]:
    noticed, held = set[object](), set[object]()
    for event in board.call(queries.show, branch.card_id).events if notices else ():
        if event.type in (EventType.NOTICED, EventType.HELD):
            (held if event.type == EventType.HELD else noticed).add(event.data.get("text"))
        elif (
            event.type in (EventType.REWOUND, EventType.DISCARDED, EventType.LANDED, EventType.SENT_BACK)
            and event.actor.kind == ActorKind.PERSON
        ):
            # That ends a hold, and what is still there afterwards must not land by itself.
            held.clear()
    return [one for one in notices if one.text not in (held if one.holds else noticed)]


def report(board: Board, branch: CardBranch) -> None:
    """After a commit. The caller holds the card's lock."""
    left = left_out_files.in_worktree(branch.checkout())
    notices = _unrecorded(board, branch, list(_notices(branch, left)))
    places = (
        branch_snapshots.keep_leftovers(branch, left)
        if notices and (left.for_snapshot or left.submodules)
        else []
    )
    for one in notices:
        _record(board, branch, one.heading, one.text, holds=one.holds)
    if left.submodules and any(one.code == "submodule_work" for one in notices):
        _record(board, branch, Message("Kept"), _where(places))


def _where(places: Sequence[tuple[str, list[str]]]) -> str:
    return joined(
        "\n",
        (
            Message("Kept in {place}: {names}.", place=place, names=some(names, _MOST_NAMED))
            for place, names in places
        ),
    )


def _record_set_aside(board: Board, branch: CardBranch, aside: SetAside, *, holds: bool) -> None:
    text = Message(
        "Its worktree was {stray}, so the files there were not taken as the card's work.",
        stray=aside.stray.text,
    )
    text += "\n" + Message(
        "It is on {branch} again. What it held is kept as commit {commit}, in {aside}.",
        branch=branch.name,
        commit=aside.commit[:7],
        aside=branch.aside,
    )
    if aside.files:
        text += Message(" Changed there: {files}.", files=some(aside.files, _MOST_NAMED))
    _record(board, branch, Message("Set aside"), text, holds=holds)


def return_to_branch(board: Board, branch: CardBranch, *, holds: bool = True) -> None:
    if aside := branch_snapshots.return_to_branch(branch):
        _record_set_aside(board, branch, aside, holds=holds)


def keep_all(board: Board, branch: CardBranch) -> None:
    """Before its worktree is removed."""
    kept = worktree_removal.keep_all(branch)
    if kept.aside:
        _record_set_aside(board, branch, kept.aside, holds=False)
    if kept.places:
        _record(board, branch, Message("Kept from its worktree"), _where(kept.places))


def _from_top(branch: CardBranch, typed: str) -> str:
    """As the card names it, or from the project's folder, or in full."""
    for folder in (branch.path, branch.folder):
        full = Path(os.path.normpath(folder / typed))
        if full.is_relative_to(branch.path) and full != branch.path and os.path.lexists(full):
            return full.relative_to(branch.path).as_posix()
    raise BoardError(Message("The card's worktree has no file or folder {typed}.", typed=quoted(typed)))


def count(board: Board, branch: CardBranch, typed: Sequence[str]) -> None:
    paths = [_from_top(branch, one) for one in typed]
    supplied, submodules = branch.checkout().supplied(), submodule_work.declared(branch.path)
    for path in paths:
        if excluded_files.is_under(path, supplied):
            raise BoardError(
                Message("{path} was copied or installed by the app, and is never committed.", path=path)
            )
        if excluded_files.is_under(path, branch.repository.board_folders) or ".git" in path.split("/"):
            raise BoardError(
                Message("{path} belongs to the board or to git, and cannot be a card's work.", path=path)
            )
        if excluded_files.is_under(posixpath.dirname(path), submodules):
            raise BoardError(
                Message("{path} is inside a submodule. Commit it in your own clone of that.", path=path)
            )
    branch.count(paths)
    text = Message("These count as the card's work: {paths}.", paths=some(paths, _MOST_NAMED))
    board.call(loop_stages.remark, branch.card_id, EventType.NOTICED, Message("Included"), text)


def _missing_filters(repository: Repository) -> Iterator[Finding]:
    top = repository.top
    if attempt(top, "grep", "--cached", "-q", "filter=", "--", ":(glob)**/.gitattributes").returncode:
        return
    for name, paths in content_filters.missing(
        top, entries(content_filters.run(top, "ls-files", "-z"))
    ).items():
        text = Message(
            "The content filter {name} is not set up here, and {paths} should pass through it.",
            name=name,
            paths=some(paths, 3),
        )
        yield Finding(Severity.WARNING, "filter_missing", joined(" ", [text, content_filters.advice(name)]))


def _of_worktree(branch: CardBranch) -> Iterator[tuple[str, str]]:
    if stray := branch.strayed():
        text = Message(
            "Its worktree is {stray}, so the files there are not the card's work.", stray=stray.text
        )
        yield (
            "worktree_strayed",
            Message("{text} `kanban worktree repair` keeps them, and puts it back.", text=text),
        )
    elif branch.base:
        for notice in _notices(branch, left_out_files.in_worktree(branch.checkout())):
            yield notice.code, one_line(notice.text)
    elif paths := left_out_files.in_worktree(branch.checkout()).worth_keeping:
        yield (
            "unlanded_files",
            Message("Its worktree has files that did not land: {paths}.", paths=some(paths, _MOST_NAMED)),
        )


def examine(board: Board, repository: Repository) -> Iterator[Finding]:
    """Only cards that have a worktree are looked at."""
    yield from _missing_filters(repository)
    snapshot = board.snapshot()
    for card_id in sorted(worktrees.registered(repository)):
        if not (card := snapshot.card(card_id)):
            continue
        if not ((branch := CardBranch(repository, card_id, card.lands_on)).has_worktree() and branch.tip()):
            continue
        try:
            found = list(_of_worktree(branch))
        except BoardError as error:
            found = [("git_failed", str(error))]
        yield from (
            Finding(Severity.WARNING, code, f"{quoted(card.title)}: " + text, card_id) for code, text in found
        )
