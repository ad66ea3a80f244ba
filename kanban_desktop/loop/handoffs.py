"""The handoff that the app writes for an agent that left none."""

from contextlib import suppress
from pathlib import Path

from kanban_desktop.agents.output import OutputKind
from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.model import criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.lease import STAGE_NAMES, Lease
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import one_line, shortened
from kanban_desktop.model.vocabulary import (
    Stage,
)
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import branch_snapshots, diffs
from kanban_desktop.workspace.uncommitted import files_changed_since, stashes_since

_FILES_NAMED = 20
_ACTIONS: dict[str, Message] = {
    OutputKind.EDIT: Message("edited {what}"),
    OutputKind.RUN: Message("ran {what}"),
    OutputKind.TOOL: Message("used {what}"),
    OutputKind.SAYS: Message("said: {what}"),
}


def log_path(folder: BoardFolder, log: str) -> Path:
    """The name comes from a journal, which comes with a clone."""
    return folder.runs / f"{Path(log).stem}.log"


def readable_log(folder: BoardFolder, log: str) -> Path | None:
    """A link could show any file of the machine as a transcript."""
    path = log_path(folder, log)
    return path if path.is_file() and not path.is_symlink() else None


def _changed(folder: BoardFolder, lease: Lease, card: Card | None) -> list[str]:
    if not (card and card.lands_on and (branch := CardWorkspace(folder, card).branch)):
        return files_changed_since(folder.project, lease.started_at)
    with suppress(BoardError):
        return diffs.paths_changed(branch.repository, branch_snapshots.span(branch))
    return []


def changed_files(folder: BoardFolder, lease: Lease, card: Card | None) -> list[str]:
    files = list(map(one_line, _changed(folder, lease, card)))
    return (
        files
        if len(files) <= _FILES_NAMED
        else [*files[:_FILES_NAMED], Message("and {count} more", count=len(files) - _FILES_NAMED)]
    )


def written_by_app(folder: BoardFolder, lease: Lease, card: Card | None) -> Handoff:
    lines = [
        line for line in read_tail(log_path(folder, lease.log)).lines if line.kind in _ACTIONS and line.text
    ]
    # A report that the next prompt quotes is taken for an echo if the agent gives it again.
    lines = [line for line in lines if line.kind != OutputKind.SAYS or '{"' not in line.text]
    last = joined("; ", (_ACTIONS[kind].format(what=shortened(text, 160)) for kind, text in lines[-3:]))
    summary = Message(
        "{holder} began {stage} and did not finish.", holder=lease.holder, stage=STAGE_NAMES[lease.stage]
    )
    left = [item.text for item in criteria.listed(card.criteria) if not item.done] if card else []
    if lease.stage == Stage.IMPLEMENTATION and left:
        next_step = Message("Look at what has changed, then go on with: {criteria}", criteria="; ".join(left))
    elif lease.stage == Stage.IMPLEMENTATION:
        next_step = Message("Look at what has changed, then go on.")
    else:
        next_step = Message("Do the {stage} again.", stage=STAGE_NAMES[lease.stage])
    summary = Message("{summary} Last, it {last}", summary=summary, last=last) if last else summary
    # A stash takes the board back too, which stops the agent before it can pop.
    # What an agent stashes in a worktree is kept apart, and named on the card.
    stashes = [] if card and card.lands_on else stashes_since(folder.project, lease.started_at)
    stashed = [Message("Work may be in git's {name}.", name=name) for name in stashes]
    return Handoff(summary, next_step, stashed, files=changed_files(folder, lease, card), by_app=True)
