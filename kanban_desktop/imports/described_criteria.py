"""The criteria that a description holds, in a tracker that has no field for them."""

import re
from collections.abc import Iterator

from kanban_desktop.imports.column_mapping import is_name_of
from kanban_desktop.imports.drafts import CardDraft, folded, folded_names
from kanban_desktop.model import criteria, spaces
from kanban_desktop.model.criteria import Criterion

_ITEM = re.compile(r"(?P<indent> *)(?:[-*+]|\d+[.)]) +(?P<text>\S.*)")
_BOX = re.compile(r" *(?:[-*+]|\d+[.)]) +\[[ xX]?\] ")
# What teams write above such a list, besides the names of a table's column.
_HEADINGS = folded_names(
    "acceptance, acceptance checklist, ac, acs, definition of done, dod, done when, success criteria, "
    "exit criteria"
)


def _outside_code(lines: list[str]) -> Iterator[str]:
    """Each line with plain spaces, and a line of code as a bare fence."""
    in_code = False
    for line in map(spaces.plain_markdown, lines):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        in_code ^= is_fence
        yield "```" if in_code or is_fence else line


def _is_heading(line: str) -> bool:
    # After a dash, a real heading may qualify itself. Any other line goes on to the criterion itself there.
    named = re.split(" [–—] ", line)[0] if line.startswith("#") else line
    words = re.sub(r"^\W*\d+[.)]|\(.*\)", "", named) if len(named) < 60 else ""
    is_usual = folded(words) in _HEADINGS and not _ITEM.fullmatch(line)
    return (is_usual or is_name_of("criteria", words)) and not _BOX.match(line)


def _list_under(lines: list[str], heading: int) -> dict[int, Criterion]:
    """By the number of each line that it takes. A heading that is itself an item has only the deeper ones."""
    depth = len(item["indent"]) if (item := _ITEM.fullmatch(lines[heading])) else -1
    found = {}
    for number in (number for number in range(heading + 1, len(lines)) if lines[number].strip()):
        line = lines[number]
        if _is_heading(line):
            break
        if (item := _ITEM.fullmatch(line)) and len(item["indent"]) > depth:
            found[number] = next(iter(criteria.listed(line.strip())), Criterion("", False))
        elif not item and number - 1 in found and not line.startswith(("#", "```", "**")):
            # The item runs on over this line.
            found[number] = Criterion(f"{found[number - 1].text} {line.strip()}", found[number - 1].done)
            found[number - 1] = Criterion("", False)
        else:
            break
    return found


def take(draft: CardDraft) -> None:
    """Move the list under a heading such as “Acceptance criteria”, or else the task list, to the criteria."""
    written = draft.description.split("\n")
    lines = list(_outside_code(written))
    found: dict[int, Criterion] = {}
    for heading in (number for number, line in enumerate(lines) if _is_heading(line)):
        if listed := _list_under(lines, heading):
            found |= {heading: Criterion("", False), **listed}
    found = found or {
        number: item
        for number, line in enumerate(lines)
        if _BOX.match(line)
        for item in criteria.listed(line)
    }
    draft.criteria += [item for item in found.values() if item.text]
    kept: list[str] = []
    is_after_gap = False
    for number, line in enumerate(written):
        if number in found:
            is_after_gap = True
        elif line.strip() or not (is_after_gap and kept and not kept[-1].strip()):
            kept.append(line)
            is_after_gap = False
    draft.description = "\n".join(kept)
