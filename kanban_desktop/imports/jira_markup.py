"""Jira's wiki markup as Markdown.

The library for this, jira2markdown 0.5, converts about 3 kB a second, which is minutes for one export.
"""

import re
from collections.abc import Iterator, Mapping

from kanban_desktop.imports.markdown_links import link
from kanban_desktop.model import spaces

_BLOCK = re.compile(
    r"(?<!\\)\{(?P<kind>code|noformat)(?::(?P<options>[^}\n]{0,200}))?\}(?P<code>.*?)(?:\{(?P=kind)\}|\Z)"
    r"|(?P<fenced>^```.*?(?:^```|\Z))",
    re.DOTALL | re.MULTILINE,
)
# What must not be read as emphasis. Each repeat is bounded, so that an unclosed mark costs little.
_LITERAL = re.compile(
    r"(?P<ticked>`[^`\n]{1,500}`)"
    r"|\{\{(?P<mono>.{1,500}?)\}\}(?!\})"
    r"|(?P<linked>\[[^\[\]\n]{1,500}\]\([^\s()]{1,2000}\))"
    r"|(?<!\\)\[(?P<link>(?:\\.|[^\[\]\n\\]){1,3000})\]"
    r"|!(?P<picture>[^\s!|][^!|\n]{0,500}?)(?P<size>\|[^!\n]{0,500})?!"
    r"|(?P<address>https?://[^\s|{}<>\[\]]*[^\s|{}<>\[\]*_+.,)])"
    r"|(?P<newline>(?<![^ \n])\\\\(?![^ \n]))"
    r"|\\(?P<escaped>[-*_+^~?!#|{}\[\]()])"
)
_ADDRESS = re.compile(r"(?:https?|ftp|file)://|mailto:")
_PICTURE = re.compile(r"(?i)https?://\S+|.+\.(?:png|jpe?g|gif|svg|webp|bmp|mp4|mov|webm)")
_COLOUR = re.compile(r"\{color(?::[^}\n]{0,40})?\}|\{anchor:[^}\n]{0,200}\}")
_QUOTE = re.compile(r"\{(?:quote|panel|info|note|tip|warning)(?::([^}\n]{0,300}))?\}")
_BRACED_MARK = re.compile(r"\{([-*_+])\}(.{1,1000}?)\{\1\}")
_MARKS = {"*": "**", "_": "*", "-": "~~", "+": ""}
_EMPHASIS = re.compile(
    r"(?<![^\W_])(?<![-*+])([-*_+])(?<!__)(?![-\s]|\1)(.{1,1000}?)(?<!\s)(?<!\1)\1(?![^\W_]|\1)"
)
_HEADING = re.compile(r"h([1-6])\.\s*(.*)")
_ITEM = re.compile(r"([*#]{1,8}|-) +(.*)")
# Stands for a finished piece of Markdown. A source's text has no zero bytes.
_KEPT = re.compile(r"\0(\d+)\0")


def _ticks(code: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", code)), default=0))


def _emphasised(text: str) -> str:
    def marked(found: re.Match[str]) -> str:
        mark = _MARKS[found[1]]
        return mark + _emphasised(found[2]) + mark

    return _EMPHASIS.sub(marked, text)


class _Conversion:
    def __init__(self, people: Mapping[str, str], files: Mapping[str, str]) -> None:
        self._people, self._files = people, files
        self._kept: list[str] = []

    def _keep(self, markdown: str) -> str:
        self._kept.append(markdown)
        return f"\0{len(self._kept) - 1}\0"

    def _block(self, found: re.Match[str]) -> str:
        if found["fenced"]:
            return self._keep(found["fenced"])
        options = (found["options"] or "").removeprefix("language=").split("|")[0]
        language = options if re.fullmatch(r"[\w+#-]+", options) else ""
        code = found["code"].strip("\n")
        return "\n" + self._keep(f"{_ticks(code, 3)}{language}\n{code}\n{_ticks(code, 3)}") + "\n"

    def _file(self, name: str) -> str:
        return link(name, self._files[name]) if name in self._files else name

    def _link(self, inside: str) -> str | None:
        if inside.startswith("~"):
            account = inside[1:].removeprefix("accountid:")
            return "@" + self._people.get(account, account)
        if inside.startswith("^"):
            return self._file(inside[1:])
        name, *rest = re.split(r"(?<!\\)\|", inside)
        if _ADDRESS.match(address := (rest[0] if rest else name).strip()):
            return link(re.sub(r"\\(?=\W|_)|\{\{|\}\}", "", _COLOUR.sub("", name)).strip(), address)
        return None

    def _literal(self, found: re.Match[str]) -> str:
        if mono := found["mono"]:
            code = re.sub(r"\{\}|\\(?=[-*_+^~?!#|{}\[\]()])", "", mono)
            gap = " " if "`" in code else ""
            return self._keep(f"{_ticks(code, 1)}{gap}{code}{gap}{_ticks(code, 1)}")
        if inside := found["link"]:
            if markdown := self._link(inside):
                return self._keep(markdown)
            return f"[{_LITERAL.sub(self._literal, inside)}]"
        if name := found["picture"]:
            if _ADDRESS.match(name) and _PICTURE.fullmatch(name):
                return self._keep(link("", name))
            if name in self._files or _PICTURE.fullmatch(name):
                return self._keep(self._file(name))
            return f"!{_LITERAL.sub(self._literal, found[0][1:-1])}!"
        if sign := found["escaped"]:
            return self._keep("\\" + sign if sign in "*_#|~" else sign)
        return "\n" if found["newline"] else self._keep(found[0])

    def _inline(self, text: str) -> str:
        def braced(found: re.Match[str]) -> str:
            mark = self._keep(_MARKS[found[1]])
            return mark + found[2] + mark

        text = _emphasised(_BRACED_MARK.sub(braced, text))
        # These are only text in Jira, and would be HTML or bold in Markdown.
        return re.sub(r"<(?=[A-Za-z/!?])", r"\\<", text).replace("__", r"\_\_")

    def _table(self, rows: list[str]) -> Iterator[str]:
        cells = [[self._inline(cell.strip()) for cell in re.split(r"\|\|?", row)[1:-1]] for row in rows]
        width = max(map(len, cells))
        if not rows[0].startswith("||"):
            cells.insert(0, [])
        cells.insert(1, ["---"] * width)
        yield ""
        yield from ("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in cells)
        yield ""

    def _lines(self, text: str) -> Iterator[str]:
        # For each level of the list that is open: its mark, and how many items it has had.
        levels: list[tuple[str, int]] = []
        rows: list[str] = []
        for line in (spaces.plain_markdown(line).strip() for line in [*text.split("\n"), ""]):
            if rows and line and not rows[-1].endswith("|"):
                rows[-1] += " " + line
                continue
            if line.startswith("|"):
                rows.append(line)
                continue
            if rows:
                yield from self._table([row if row.endswith("|") else row + "|" for row in rows])
                rows = []
            item = _ITEM.fullmatch(line)
            # With no list open, `## Steps` is a heading that someone wrote in Markdown.
            if item and (levels or not item[1].startswith("##")):
                depth, mark = min(len(item[1]), len(levels) + 1), item[1][-1]
                count = levels[depth - 1][1] if len(levels) >= depth and levels[depth - 1][0] == mark else 0
                levels[depth - 1 :] = [(mark, count + 1)]
                *outer, bullet = (f"{number}. " if kind == "#" else "- " for kind, number in levels)
                yield " " * len("".join(outer)) + bullet + self._inline(item[2])
            elif heading := _HEADING.fullmatch(line):
                levels = []
                yield "#" * int(heading[1]) + " " + self._inline(heading[2])
            elif re.fullmatch("-{4,}", line):
                levels = []
                yield from ("", "---", "")
            elif line.startswith("bq. "):
                yield from ("> " + self._inline(line[4:]), "")
            else:
                levels = levels if line else []
                yield self._inline(line)

    def _restored(self, text: str) -> str:
        return _KEPT.sub(lambda found: self._restored(self._kept[int(found[1])]), text)

    def markdown(self, text: str) -> str:
        text = _LITERAL.sub(self._literal, _BLOCK.sub(self._block, text.replace("\0", "")))
        # Every second piece is inside a quote or a panel, and follows that one's options.
        pieces = _QUOTE.split(_COLOUR.sub("", text))
        parts = []
        for number, (options, piece) in enumerate(zip([None, *pieces[1::2]], pieces[::2], strict=True)):
            if title := re.search(r"title=([^|]+)", options or ""):
                piece = f"*{title[1].strip()}*\n{piece.lstrip()}"
            part = self._restored(re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines(piece))).strip("\n"))
            if part:
                parts.append(re.sub(r"(?m)^", "> ", part) if number % 2 else part)
        return "\n\n".join(parts)


def to_markdown(text: str, people: Mapping[str, str], files: Mapping[str, str]) -> str:
    """`people` gives the name of each account's id, and `files` the address of each attachment's name."""
    return _Conversion(people, files).markdown(text) if text else ""
