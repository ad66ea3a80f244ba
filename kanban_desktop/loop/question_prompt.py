"""What an agent is told with a question about a card's work."""

import os

from kanban_desktop.delivery.review import Review
from kanban_desktop.loop import prompts
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.questions import CodeLine
from kanban_desktop.model.text import cut, one_line, quoted
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.git import attempt

_FILES_SHOWN = 200
_LINES_AROUND = 5
_LINE_LENGTH = 300


def _lines_of(review: Review, line: CodeLine) -> list[str] | None:
    """Those of its file, or None if the work has no such file."""
    assert review.repository and review.span
    tree, path = review.span.work, line.path
    if line.is_removed:
        tree = review.span.base
        path = next((one.old_path for one in review.changes if one.path == path), path)
    done = attempt(review.repository.top, "cat-file", "blob", f"{tree}:{path}")
    return None if done.returncode else done.stdout.decode("utf-8", "replace").removesuffix("\n").split("\n")


def find_line(review: Review, line: CodeLine) -> tuple[CodeLine, str]:
    """The line as the diff names it, and the code around it. Its path may be from the project's folder."""
    if not (review.repository and review.span):
        return line, ""
    path = os.path.normpath(line.path).replace(os.sep, "/")
    for named in (line._replace(path=path), line._replace(path=review.repository.prefix + path)):
        if (lines := _lines_of(review, named)) is None:
            continue
        if line.number > len(lines):
            raise UsageError(Message("{path} has no line {number}.", path=quoted(path), number=line.number))
        shown = range(max(1, line.number - _LINES_AROUND), min(len(lines), line.number + _LINES_AROUND) + 1)
        return named, "\n".join(
            f"{'→' if number == line.number else ' '} {number} | {cut(lines[number - 1], _LINE_LENGTH)}"
            for number in shown
        )
    raise UsageError(Message("The card's work has no file {path}.", path=quoted(line.path)))


def _changes(review: Review) -> str:
    if not (review.span and review.changes):
        return ""
    listed = [f"{one.status} {one_line(one.path)} {diffs.tally([one])}" for one in review.changes]
    if len(listed) > _FILES_SHOWN:
        listed[_FILES_SHOWN:] = [f"and {len(listed) - _FILES_SHOWN:,} more"]
    listed.append(f"`git diff {review.span.base} {review.span.work}` shows the changes.")
    if review.is_missing:
        listed.append("The card's worktree is gone, so the files in the current folder do not have them.")
    return "\n".join(listed)


def build(
    question: str, line: CodeLine | None, code: str, detail: CardDetail, review: Review, folder: BoardFolder
) -> str:
    place = prompts.PromptPaths(
        folder,
        review.folder or folder.project,
        is_worktree=bool(review.folder),
        conflicts=(),
        checkout_top=review.repository.top if review.repository else None,
    )
    work = {
        "The changed files": _changes(review),
        "The line that the question is about": f"{line.in_words()}\n{code}".strip() if line else "",
    }
    return prompts.for_question(question, detail, place, work)
