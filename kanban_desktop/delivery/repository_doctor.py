"""What `kanban doctor` finds in the project's repository, beside what it finds on the board."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from kanban_desktop.delivery import (
    board_commit,
    content_notices,
    landing_obstacles,
    lost_landings,
    outside_doctor,
    reviewed_commit,
)
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history import doctor
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import check_profile
from kanban_desktop.workspace.repository import Repository

Examination = Callable[[Board, Repository], Iterator[Finding]]
_EXAMINATIONS: tuple[Examination, ...] = (
    lost_landings.examine,
    reviewed_commit.examine,
    content_notices.examine,
    landing_obstacles.examine,
    outside_doctor.examine,
    board_commit.examine,
)


def _of_profile(folder: BoardFolder) -> Iterator[Finding]:
    with suppress(UnreadableError):
        if (profile := check_profile.read(folder)) and check_profile.is_refused_by_mwnn(folder):
            message = Message(
                "MWNN Kanban refuses the check profile as it is written. Saving it again mends that."
            )
            try:
                profile.refuse_if_unfit()
            except UsageError as error:
                yield Finding(Severity.WARNING, "profile_unfit_for_mwnn", str(error))
            else:
                fix = partial(check_profile.write, folder, profile)
                yield Finding(Severity.WARNING, "profile_unfit_for_mwnn", message, None, fix)


def _findings(board: Board) -> Iterator[Finding]:
    yield from _of_profile(board.folder)
    try:
        repository = Repository.of(board.folder.project)
    except BoardError as error:
        yield Finding(Severity.ERROR, error.details.get("reason", "git_failed"), str(error))
        return
    if not repository:
        return
    for examine in _EXAMINATIONS:
        try:
            yield from examine(board, repository)
        except BoardError as error:
            yield Finding(Severity.WARNING, error.details.get("reason", "git_failed"), str(error))


def with_repository(board: Board, found: dict[str, Any], *, fix: bool) -> dict[str, Any]:
    """`found` is what the board's own doctor gave, which on a server sees no repository."""
    return doctor.summed_up([*found["issues"], *doctor.settled(_findings(board), fix=fix)])
