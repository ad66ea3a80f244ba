"""Naming what changed outside a card's worktree while its agent ran, and telling the agent's part."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.delivery.change_attribution import ANY_REF, AgentTraces
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, shortened, some
from kanban_desktop.store.folder import NAME
from kanban_desktop.workspace import outside_state
from kanban_desktop.workspace.git import attempt
from kanban_desktop.workspace.git_trace import TracedGitCommand
from kanban_desktop.workspace.outside_state import DETACHED, CheckoutState, OutsideState
from kanban_desktop.workspace.repository import Repository

_CARD_BRANCHES = "refs/heads/kanban/"
_FILES_NAMED = 20


class RefMove(NamedTuple):
    """Of a ref, by an agent."""

    ref: str
    old: str
    # Empty if it was deleted.
    new: str

    def stands(self, repository: Repository) -> bool:
        if not (tip := repository.resolve(self.ref)) or not self.new:
            return not tip and not self.new
        if repository.contains(self.old, self.new):
            return not repository.contains(tip, self.old)
        return repository.contains(tip, self.new)


class OutsideChange(NamedTuple):
    text: str
    by_agent: bool
    move: RefMove | None = None


def _log(repository: Repository, *arguments: str, paths: Sequence[str] = ()) -> list[list[str]]:
    """The format's fields are parted by %x01."""
    done = attempt(
        repository.top, "log", "-z", "--no-show-signature", "--max-count=200", *arguments, "--", *paths
    )
    return [row.split("\x01") for row in os.fsdecode(done.stdout).split("\0") if row]


def _set_by(repository: Repository, ref: str, commands: Sequence[TracedGitCommand]) -> list[str]:
    """The ref's targets that were set while these commands ran, the newest first."""
    rows = _log(repository, "--walk-reflogs", "--date=unix", "--format=%H%x01%gd", ref)
    moments = ((commit, int(selector.rpartition("{")[2][:-1])) for commit, selector in rows)
    return [commit for commit, at in moments if any(int(one.started) <= at <= one.ended for one in commands)]


def _commits(repository: Repository, move: RefMove, *, by_agent: bool) -> list[str]:
    """Without the app's own landings, and its commits of the board."""
    paths = () if by_agent else tuple(repository.without_board)
    form = "--format=%h%x01%s%x01%(trailers:key=Card)%x01"
    rows = _log(repository, form, move.new, f"^{move.old}", paths=paths)
    return [f"{commit} {quoted(shortened(subject, 60))}" for commit, subject, card, *_ in rows if not card]


def _of_ref(repository: Repository, move: RefMove, *, by_agent: bool) -> str:
    name = move.ref.split("/", 2)[2]
    if not move.new:
        return Message("{name} was deleted; it was at {commit}", name=name, commit=move.old[:7])
    if not repository.contains(move.new, move.old):
        return Message("{name} was moved from {old} to {new}", name=name, old=move.old[:7], new=move.new[:7])
    if commits := _commits(repository, move, by_agent=by_agent):
        return Message("{name} gained {commits}", name=name, commits=some(commits, 5))
    return (
        Message("{name} was moved from {old} to {new}", name=name, old=move.old[:7], new=move.new[:7])
        if by_agent
        else ""
    )


def of_refs(
    repository: Repository, before: dict[str, str], after: dict[str, str], evidence: AgentTraces, own: str
) -> Iterator[OutsideChange]:
    """`own` is the card's branch, which is its agent's to move. A new ref takes nothing from anybody."""
    changed = [ref for ref in outside_state.differing(before, after) if ref in before and ref != own]
    moves = evidence.moves() if changed else {}
    for ref in changed:
        move = RefMove(ref, before[ref], after.get(ref, ""))
        commands = moves.get(ref, []) + ([] if ref.startswith(_CARD_BRANCHES) else moves.get(ANY_REF, []))
        if commands:
            text = _of_ref(repository, move, by_agent=True)
            # The first, since later ones may be the person's, to amend as they like.
            first = [commit for commit in _set_by(repository, ref, commands) if commit != move.old][-1:]
            is_precise = move.new and first and not repository.contains(move.old, first[0])
            yield OutsideChange(text, True, move._replace(new=first[0]) if is_precise else move)
        elif not ref.startswith(_CARD_BRANCHES) and (text := _of_ref(repository, move, by_agent=False)):
            yield OutsideChange(text, False)


def _of_head(
    top: Path, before: CheckoutState, after: CheckoutState, evidence: AgentTraces
) -> Iterator[OutsideChange]:
    old, new = (one.commit[:7] if one.branch == DETACHED else one.branch for one in (before, after))
    if old != new:
        yield OutsideChange(
            Message("your checkout went from {old} to {new}", old=old, new=new), evidence.moved_head_of(top)
        )


def _written_since(path: Path, since: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_mtime >= since
    return False


def _of_files(
    repository: Repository,
    top: Path,
    before: CheckoutState,
    after: CheckoutState,
    evidence: AgentTraces,
    own_top: Path,
    since: float,
) -> Iterator[OutsideChange]:
    edited = {
        path.relative_to(top).as_posix()
        for path in evidence.edited()
        if path.is_relative_to(top) and (own_top == top or not path.is_relative_to(own_top))
    }
    # Git's status leaves out ignored files.
    ignored = {
        path
        for path in edited
        if {NAME, ".git"}.isdisjoint(path.split("/"))
        and not repository.is_in_board(path)
        and _written_since(top / path, since)
    }
    agents, others = [], []
    for path in sorted({*outside_state.differing(before.files, after.files), *ignored}):
        stamps = [one.files.get(path, "").partition("\t")[2] for one in (before, after)]
        is_newly_written = path in after.files and stamps[0] != stamps[1]
        by_git = evidence.changed_by_git(top, path, is_newly_written=is_newly_written)
        if by_git or path in edited or evidence.wrote_in_shell(top, path):
            agents.append(path)
        elif path in after.files or outside_state.file_stamp(top / path) != stamps[0]:
            others.append(path)
    for paths, by_agent in ((agents, True), (others, False)):
        if paths:
            yield OutsideChange(
                Message("{paths} changed in your checkout", paths=some(paths, _FILES_NAMED)), by_agent
            )


def of_checkouts(
    repository: Repository,
    before: OutsideState,
    after: OutsideState,
    evidence: AgentTraces,
    own_top: Path,
    since: float,
    *,
    in_place: bool,
) -> Iterator[OutsideChange]:
    """In place, the files of its own checkout are the agent's to change."""
    for name in sorted(before.checkouts.keys() & after.checkouts.keys()):
        top, states = Path(name), (before.checkouts[name], after.checkouts[name])
        yield from _of_head(top, *states, evidence)
        if not (in_place and top == own_top):
            yield from _of_files(repository, top, *states, evidence, own_top, since)


def of_git_files(
    common: Path, before: OutsideState, after: OutsideState, evidence: AgentTraces
) -> Iterator[OutsideChange]:
    for name in outside_state.differing(before.git_files, after.git_files):
        by_git = name.startswith("config") and evidence.changed_config()
        by_tool = common / name in evidence.edited() or evidence.wrote_in_shell(common, name)
        yield OutsideChange(Message(".git/{name} changed", name=name), by_git or by_tool)
