"""Single quotes in a card's header. In YAML they enclose a value, and to MWNN Kanban they are part of it.

So `title: 'x'` keeps its quotes only in a header that is laid out as MWNN Kanban saves one.
"""

import re
from collections.abc import Callable

from kanban_desktop.store.header_values import write_text

_LAYOUT = (
    r"(?:\r?\n)?id: .+\ntitle: .+\ncolumn: .+\nposition: .+\n(?:assignee: \{ kind: .+ \}\r?\n)?"
    r"(?:(?:preferredModel|thinkingLevel)\.\S+: .+\n)*"
    r"createdAt: \d+\r?\nupdatedAt: \d+\r?\n(?:dependsOn: \[.+\]\r?\n)?"
)
# With one of these characters in it, MWNN Kanban would have put the value in double quotes.
_BARE = r"""'[^:{}\[\]",#\n]*'"""
_IN_SINGLE_QUOTES = rf"(?m)(^[\w.-]+: |^assignee: \{{ kind: \w+, name: )({_BARE})(?=(?: \}})?\r?$)"


def requoted(header: str, meaning: Callable[[str], str] = str) -> str:
    """With each value that could be read in both ways written so that it can only be `meaning(value)`."""
    if "'" not in header or not re.fullmatch(_LAYOUT, header):
        return header
    return re.sub(_IN_SINGLE_QUOTES, lambda found: found[1] + write_text(meaning(found[2])), header)
