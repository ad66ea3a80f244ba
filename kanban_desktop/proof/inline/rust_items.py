"""The items of a Rust file, as far as finding its tests needs them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pygments.lexers.rust import RustLexer

from kanban_desktop.proof.inline.text import TextSpan, after_bracket, masked

_WORD = re.compile(r"\S")
_ATTRIBUTE = re.compile(r"#\s*(!?)\s*\[")
_QUALIFIERS = (
    r"(?:pub\b\s*(?:\([^)]*\))?\s*)?"
    r"(?:(?:default|unsafe|async|auto|extern|const(?=\s+(?:fn|unsafe|async|extern)\b))\s+)*"
)
_HEAD = re.compile(
    rf"{_QUALIFIERS}(?P<kind>(?:fn|mod|impl|trait|struct|enum|union|const|static|type|use)\b|macro_rules\s*!)?"
    r"\s*(?:mut\s+)?(?:r#)?(?P<name>\w*)"
)
_PUNCTUATION = re.compile(r"->|=>|[(\[{;,<>]")
_GENERICS = re.compile(r"<[^<>]*>")
_TEST_ATTRIBUTE = re.compile(
    r"(\w+::)*(test|\w+_test|bench|rstest|test_case|test_matrix|quickcheck|proptest)\b"
)
_ENDS_AT_A_SEMICOLON = ("const", "static", "type", "use")
_HAS_FIELDS = ("struct", "enum", "union")


@dataclass
class RustItem:
    # With its doc comments and attributes.
    span: TextSpan
    kind: str = ""
    # As rustdoc calls it. An impl goes by its type.
    name: str = ""
    # From its first word to its body.
    head: str = ""
    # Tells it from its siblings, in any version of the file.
    key: tuple[str, int] = ("", 0)
    is_test: bool = False
    # Inside its braces, if it holds items.
    body: TextSpan | None = None
    docs: list[TextSpan] = field(default_factory=list)
    inner_docs: list[TextSpan] = field(default_factory=list)
    children: list["RustItem"] = field(default_factory=list)

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "RustItem"]]:
        """Itself and all within it, but not what is within a test."""
        yield path, self
        if not self.is_test:
            for child in self.children:
                yield from child.walk((*path, child.name))


def without_generics(name: str) -> str:
    name = name.replace("->", "")
    while (shorter := _GENERICS.sub("", name)) != name:
        name = shorter
    return name


def _needs_testing(condition: str) -> bool:
    """Whether a `cfg` condition, without spaces, holds only when tests are built."""
    function, _, inside = condition.partition("(")
    if function not in ("all", "any"):
        return condition in ("test", "doctest")
    parts, depth = [""], 0
    for character in inside[:-1]:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    needs = [_needs_testing(part) for part in parts if part]
    return any(needs) and (function == "all" or all(needs))


def _marks_a_test(attribute: str) -> bool:
    attribute = "".join(attribute.split())
    if attribute.startswith("cfg("):
        return _needs_testing(attribute[4:-1])
    return bool(_TEST_ATTRIBUTE.match(attribute))


class _RustParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._mask, pieces = masked(text, RustLexer())
        self._docs: list[TextSpan] = []
        # A block comment comes in pieces.
        for piece in pieces:
            last = self._docs[-1] if self._docs else TextSpan(0, 0)
            is_open = last.of(text).count("/*") > last.of(text).count("*/") and text.startswith(
                "/*", last.start
            )
            if is_open and last.end == piece.start:
                self._docs[-1] = TextSpan(last.start, piece.end)
            else:
                self._docs.append(piece)

    def _docs_between(self, start: int, end: int) -> list[TextSpan]:
        return self._docs[bisect_left(self._docs, (start, 0)) : bisect_left(self._docs, (end, 0))]

    def _end(self, start: int, limit: int, kind: str, is_field: bool) -> tuple[int, TextSpan | None]:
        at, angles = start, 0
        while found := _PUNCTUATION.search(self._mask, at, limit):
            mark, at = found[0], found.end()
            if mark in ("(", "[", "{"):
                at = min(after_bracket(self._mask, found.start()), limit)
            angles = max(0, angles + {"<": 1, ">": -1}.get(mark, 0))
            if mark == ";" or (mark == "," and is_field and not angles):
                return at, None
            if mark == "{" and not is_field and not angles and kind not in _ENDS_AT_A_SEMICOLON:
                return at, TextSpan(found.end(), max(at - 1, found.end()))
        return limit, None

    def _item(self, start: int, first_word: int, limit: int, is_field: bool) -> RustItem:
        head = _HEAD.match(self._mask, first_word, limit)
        kind, name = (head["kind"] or "", head["name"]) if head else ("", "")
        end, body = self._end(first_word, limit, kind, is_field)
        item = RustItem(
            TextSpan(start, end), kind, name, self._text[first_word : body.start - 1 if body else end]
        )
        if kind == "impl":
            plain = without_generics(self._mask[first_word : first_word + len(item.head)])
            target = re.split(r"\bwhere\b", re.split(r"\bimpl\b|\bfor\b", plain)[-1])[0]
            item.name = "".join(target.split())
        if body and kind in ("mod", "impl", "trait", *_HAS_FIELDS):
            item.body = body
            self.fill(item, body)
        elif not kind and not is_field:
            # A macro such as proptest!, with tests in it.
            item.is_test = bool(re.search(r"#\[test\]", self._mask[first_word:end]))
        return item

    def fill(self, parent: RustItem, body: TextSpan) -> None:
        at, is_field, is_marked, seen = body.start, parent.kind in _HAS_FIELDS, False, Counter[str]()
        attributes: list[TextSpan] = []
        docs: list[TextSpan] = []
        while True:
            word = _WORD.search(self._mask, at, body.end)
            for doc in self._docs_between(at, word.start() if word else body.end):
                (parent.inner_docs if self._text[doc.start + 2] == "!" else docs).append(doc)
            if not word:
                return
            if attribute := _ATTRIBUTE.match(self._mask, word.start()):
                at = after_bracket(self._mask, attribute.end() - 1)
                is_test = _marks_a_test(self._mask[attribute.end() : at - 1])
                if attribute[1]:
                    parent.is_test |= is_test
                else:
                    attributes.append(TextSpan(word.start(), at))
                    is_marked |= is_test
                continue
            start = min([word.start(), *(span.start for span in (*attributes, *docs))])
            item = self._item(start, word.start(), body.end, is_field)
            # A field for tests goes with the code that fills it.
            item.is_test |= is_marked and not is_field
            label = (
                " ".join(item.head.split())
                if item.kind in ("impl", "use", "")
                else f"{item.kind} {item.name}"
            )
            item.docs, item.key = docs, (label, seen[label])
            seen[label] += 1
            parent.children.append(item)
            at, attributes, docs, is_marked = item.span.end, [], [], False


def parse(text: str) -> RustItem:
    whole = TextSpan(0, len(text))
    file = RustItem(whole, "mod", body=whole)
    _RustParser(text).fill(file, whole)
    return file
