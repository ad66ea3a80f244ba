"""A file and a row in words, for the headings, the tree and a screen reader."""

from collections.abc import Iterator

from kanban_desktop.delivery.review_diff import SideLine
from kanban_desktop.model.text import counted, one_line, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.diff import code_text
from kanban_desktop.ui.diff.rows import DiffRow, DiffRowKind
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.review import diff_margin
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.diffs import ChangeStatus

_STATUS = {
    ChangeStatus.ADDED: (tr("New"), Tone.GOOD),
    ChangeStatus.DELETED: (tr("Deleted"), Tone.BAD),
    ChangeStatus.RENAMED: (tr("Renamed"), Tone.QUIET),
}
_LONGEST_SPOKEN = 400


def path_shown(path: str) -> str:
    """A name's bytes need not be UTF-8, and may hold a line break."""
    return code_text.shown(path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace"))


def badges(section: FileSection) -> Iterator[tuple[str, str]]:
    """Each with its tone, the most telling first."""
    file = section.file
    if section.has_changed_since_viewed:
        yield tr("Changed since viewed"), Tone.WARNING
    if file.is_generated:
        yield tr("Generated"), Tone.QUIET
    elif section.is_large:
        yield tr("Large"), Tone.QUIET
    if file.change.status in _STATUS:
        yield _STATUS[file.change.status]
    elif file.change.before and file.change.before == file.change.after:
        yield tr("Unchanged"), Tone.QUIET


def holds(section: FileSection) -> Iterator[str]:
    """The count that matters most, if there is one."""
    counts = diff_margin.counts(section.holds or {})
    if hold := next((one for one in (LineHold.NOT_HELD, LineHold.HELD) if counts[one]), None):
        yield diff_margin.count_in_words(hold, counts[hold])


def of_file(section: FileSection) -> str:
    change = section.file.change
    parts = [
        path_shown(change.path),
        *(words for words, _ in badges(section)),
        tr("Binary") if change.binary else diffs.tally([change]),
        *holds(section),
        translate(counted(section.comment_count, "comment", "comments")) if section.comment_count else "",
        tr("Viewed") if section.is_viewed else "",
    ]
    return " · ".join(filter(None, parts))


def of_gap(row: DiffRow) -> str:
    return translate(counted(row.hidden, "unchanged line", "unchanged lines"))


def of_lines(first: SideLine, last: SideLine) -> str:
    if not last.number:
        return tr("The whole file")
    if first == last:
        return (
            tr("Removed line {line}", line=last.number)
            if last.is_old
            else tr("Line {line}", line=last.number)
        )
    if first.is_old and last.is_old:
        return tr("Removed lines {first} to {last}", first=first.number, last=last.number)
    start, end = (f"−{line.number}" if line.is_old else line.number for line in (first, last))
    return tr("Lines {first} to {last}", first=start, last=end)


def of_row(section: FileSection, row: DiffRow, line: SideLine | None) -> str:
    if line:
        is_added = row.kind is DiffRowKind.CHANGE and not line.is_old
        place = tr("Added line {line}", line=line.number) if is_added else of_lines(line, line)
        hold = section.hold_of(row) if is_added else None
        code = shortened(section.text(line), _LONGEST_SPOKEN)
        return " · ".join([place, code, *([MARKS[hold].meaning] if hold else [])])
    if row.widget:
        return row.widget.accessibleName()
    if row.kind is DiffRowKind.HEADING:
        return " · ".join([of_file(section), *([tr("Folded")] if section.is_folded else [])])
    if row.kind is DiffRowKind.PICTURES:
        return tr("The picture, before and after")
    return of_gap(row) if row.kind is DiffRowKind.GAP else one_line(row.text)
