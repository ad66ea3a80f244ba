"""A paragraph's characters as Markdown, with no more backslashes than it takes to read them back."""

import re
from collections.abc import Iterator, Sequence

from kanban_desktop.links.plane.rich_text.blocks import RichBlock
from kanban_desktop.links.plane.rich_text.characters import (
    BOLD,
    CODE,
    ITALIC,
    PICTURE,
    STRUCK,
    Character,
    Effect,
    Style,
    runs,
    tidied,
    without_at_edges,
)
from kanban_desktop.links.plane.rich_text.dialect import CELL_BREAK, paragraphs
from kanban_desktop.links.plane.rich_text.references import References

_DELIMITERS = {BOLD: "**", ITALIC: "*", STRUCK: "~~"}
_MAY_BE_SYNTAX = re.compile(r"[\\`*_\[<&~]")
_LIKELY_SYNTAX = re.compile(
    r"""
    [`\[\]] | \\(?![A-Za-z0-9]) | (?<![ ])\* | \*(?![ ]) | (?<![^\W_])_ | _(?![^\W_]) | !\Z
    | <(?=br|[^\s<>:@]*[:@]) | &(?=\#?\w+;) | ~(?=~|\Z) | (?<![^~])~
    """,
    re.VERBOSE,
)
_ANY_SYNTAX = re.compile(r"[\\`*_\[\]<&~!]")
# Where a backslash keeps a line from beginning a block.
_BLOCK_START = re.compile(
    r"""
    ^(?: [0-9]{1,9}(?=[.)](?:[ ]|$))
       | (?= [-+*](?:[ ]|$) | \#{1,6}(?:[ ]|$) | > | ```[^`\n]*$ | ~~~ | \[[^\]\n]*\]:
           | =+$ | [*_][*_ ]{2,}$ | (?=[^\n-]*-)[-|: ]+$ ))
    """,
    re.VERBOSE | re.MULTILINE,
)
_BARE_ADDRESS = re.compile(r"[^\s()<>\\]+")


def backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    padding = " " if text.startswith("`") or text.endswith("`") else ""
    return backticks(text, 1).join(("", padding + text + padding, ""))


def _closing(effect: Effect) -> str:
    if not effect.address:
        return _DELIMITERS[effect]
    address = re.sub(r"[\\<>]|&(?=#?\w+;)", r"\\\g<0>", effect.address)
    return f"]({address})" if _BARE_ADDRESS.fullmatch(address) else f"](<{address}>)"


def _markdown(parts: list[tuple[str, Style]], escaped: re.Pattern[str] | None, line_break: str) -> str:
    # For each run, how many runs each of its effects lasts. The longest is opened first.
    lasting: list[dict[Effect, int]] = [{}]
    for _, style in reversed(parts):
        lasting.append({effect: lasting[-1].get(effect, 0) + 1 for effect in style - {CODE, PICTURE}})
    pieces: list[str] = []
    opened: list[Effect] = []
    for text, style in parts:
        effects = lasting.pop()
        while not style.issuperset(opened):
            pieces.append(_closing(opened.pop()))
        own_link = Effect("a", text)
        is_address = effects.get(own_link) == 1 and own_link not in opened and CODE not in style
        is_address = is_address and bool(_BARE_ADDRESS.fullmatch(text))
        for effect in sorted(effects, key=lambda one: (-effects[one], not one.address, one != BOLD, one)):
            if effect not in opened and not (is_address and effect == own_link):
                opened.append(effect)
                pieces.append(_DELIMITERS.get(effect, "["))
        if is_address:
            text = f"<{text}>"
        elif CODE in style:
            text = _code(text)
        elif escaped and PICTURE not in style:
            text = escaped.sub(r"\\\g<0>", text)
        pieces.append(text.replace("\n", line_break))
    return "".join((*pieces, *map(_closing, reversed(opened))))


def _ever_plainer(characters: list[Character]) -> Iterator[list[Character]]:
    """Markdown cannot say all that HTML can, such as bold within a word. The ticket keeps the rest."""
    yield characters
    yield without_at_edges(characters, _DELIMITERS, r"[\W_]")
    for kept in ({"strong", "a", "code", "img"}, {"a", "code", "img"}, {"img"}):
        styles = {one.style for one in characters}
        plainer = {style: frozenset(effect for effect in style if effect.tag in kept) for style in styles}
        yield tidied(one._replace(style=plainer[one.style]) for one in characters)


def spelled(
    characters: list[Character], references: References, *, is_cell: bool, is_paragraph: bool
) -> tuple[str, list[Character]]:
    """The Markdown, and the characters with just the styles that it gives them."""
    markdown, shown = "", characters
    for shown in _ever_plainer(characters):
        parts = runs(shown)
        is_plain = not any(style or _MAY_BE_SYNTAX.search(text) for text, style in parts)
        for escaped in (None, _LIKELY_SYNTAX, _ANY_SYNTAX):
            markdown = _markdown(parts, escaped, CELL_BREAK if is_cell else "\n")
            if is_paragraph and not is_cell:
                markdown = _BLOCK_START.sub(r"\g<0>\\", markdown)
            if is_plain or list(map(runs, paragraphs(markdown, references, is_cell=is_cell))) == [parts]:
                return markdown, shown
    return markdown, shown


def spelled_cell(texts: Sequence[RichBlock], references: References) -> str:
    """Its paragraphs share a line, so a mark that is harmless in one can pair with one in the next."""
    markdown = (CELL_BREAK * 2).join(text.markdown for text in texts)
    if len(texts) > 1:
        parts = [runs(text.characters) for text in texts]
        if list(map(runs, paragraphs(markdown, references, is_cell=True))) != parts:
            return (CELL_BREAK * 2).join(_markdown(part, _ANY_SYNTAX, CELL_BREAK) for part in parts)
    return markdown
