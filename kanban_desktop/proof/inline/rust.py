"""`#[cfg(test)]` items, `#[test]` functions and doc tests."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt

from kanban_desktop.proof.inline.rust_items import RustItem, parse, without_generics
from kanban_desktop.proof.inline.text import TextEdit, TextSpan, edited, insertion

# What may follow a fence that rustdoc takes for Rust.
_OF_RUST = re.compile(
    r"rust|ignore(-.*)?|should_panic|no_run|compile_fail|test_harness|standalone_crate|edition\d+|E\d{4}"
)
_MARKER = re.compile(r"^\s*(//[/!]|/\*[*!]|\*(?!/))|\*/\s*$")
_HOLDER = "kanban_doc_test_"


def doc_test_owner(reported: str) -> str:
    """The item that rustdoc names, or the one whose examples a holder carries."""
    named = re.sub(rf"{_HOLDER}([0-9a-f]+)_\d+", lambda found: bytes.fromhex(found[1]).decode(), reported)
    return without_generics(named)


@dataclass(frozen=True)
class _Docs:
    # Where the item's doc comments would begin.
    place: int
    is_inner: bool
    # The lines of its examples, as they lie in the file and as Markdown.
    spans: list[TextSpan]
    examples: list[str]


def _is_rust(info: str) -> bool:
    words = re.findall(r"[^\s,]+", info)
    return "rust" in words or all(map(_OF_RUST.fullmatch, words))


def _docs(text: str, comments: list[TextSpan], place: int, is_inner: bool) -> _Docs:
    lines = [
        TextSpan(comment.start + line.start(), comment.start + line.end())
        for comment in comments
        for line in re.finditer(r".+|^(?=\n)", comment.of(text), re.MULTILINE)
    ]
    bare = [_MARKER.sub("", line.of(text).rstrip()) for line in lines]
    margin = min((len(line) - len(line.lstrip()) for line in bare if line.strip()), default=0)
    bare = [line[margin:] for line in bare]
    may_have_code = any("```" in line or "~~~" in line or line.startswith(("    ", "\t")) for line in bare)
    spans, examples = [], []
    for token in MarkdownIt().parse("\n".join(bare)) if may_have_code else ():
        if token.map and token.type in ("fence", "code_block") and _is_rust(token.info):
            spans += lines[token.map[0] : token.map[1]]
            fence = token.markup or "```"
            examples.append(f"{fence}{token.info}\n{token.content.rstrip()}\n{fence}")
    return _Docs(comments[-1].end if comments else place, is_inner, spans, examples)


def _all_docs(text: str, file: RustItem) -> dict[tuple[tuple[str, ...], str, bool, int], _Docs]:
    found, seen = {}, Counter[tuple[tuple[str, ...], str]]()
    for path, item in file.walk():
        if item.is_test:
            continue
        count = seen[path, item.kind]
        seen[path, item.kind] += 1
        if item is not file:
            found[path, item.kind, False, count] = _docs(text, item.docs, item.span.start, is_inner=False)
        if item.body and item.kind == "mod":
            found[path, item.kind, True, count] = _docs(text, item.inner_docs, item.body.start, is_inner=True)
    return found


def _as_comment(docs: _Docs) -> str:
    marker = "//!" if docs.is_inner else "///"
    lines = "".join(f"\n{example}\n" for example in docs.examples).splitlines()
    return "".join(f"{marker} {line}".rstrip() + "\n" for line in lines)


def spans(text: str) -> list[TextSpan]:
    file = parse(text)
    of_docs = [span for docs in _all_docs(text, file).values() for span in docs.spans]
    return [*(item.span for _, item in file.walk() if item.is_test), *of_docs]


def has_test_functions(text: str) -> bool:
    return any(item.is_test and item.kind in ("fn", "") for _, item in parse(text).walk())


def _doc_edits(code: str, ours: RustItem, tests: str, theirs: RustItem) -> Iterator[TextEdit]:
    old_docs, new_docs = _all_docs(code, ours), _all_docs(tests, theirs)
    for key, old in old_docs.items():
        new = new_docs.get(key)
        if old.examples != (new.examples if new else []):
            # The prose stays, for `deny(missing_docs)`, and so do the marks that open and close a comment.
            for span in old.spans:
                yield TextEdit(span, "".join(mark[0] for mark in _MARKER.finditer(span.of(code))))
            if new:
                yield insertion(old.place, _as_comment(new))
    # The examples of what this code lacks must run too. `doc_test_owner` names them as if it were there.
    for number, (key, new) in enumerate(new_docs.items()):
        if new.examples and key not in old_docs:
            name = f"{_HOLDER}{'::'.join(key[0]).encode().hex()}_{number}"
            holder = f"#[cfg(doctest)]\nmod {name} {{}}\n"
            yield insertion(len(code), "\n" + _as_comment(replace(new, is_inner=False)) + holder)


def _tests_within(tests: str, item: RustItem) -> str:
    if item.is_test:
        return item.span.of(tests) + "\n"
    is_of_a_trait = item.kind == "trait" or re.search(r"\bfor\b", item.head)
    inner = "" if is_of_a_trait else "".join(_tests_within(tests, child) for child in item.children)
    return f"#[cfg(test)]\n{item.head}{{\n{inner}}}\n" if inner else ""


def _item_edits(code: str, ours: RustItem, tests: str, theirs: RustItem | None) -> Iterator[TextEdit]:
    old = {item.key: item for item in ours.children}
    new = {item.key: item for item in theirs.children} if theirs else {}
    # A new test keeps its place before its next sibling, since macros are seen only further down.
    waiting = ""
    for key, item in new.items():
        if key not in old:
            waiting += _tests_within(tests, item)
        elif waiting:
            yield insertion(old[key].span.start, waiting)
            waiting = ""
    if waiting and ours.body:
        yield insertion(ours.body.end, "\n" + waiting)
    for key, item in old.items():
        other = new.get(key)
        if item.is_test and other and other.is_test:
            yield TextEdit(item.span, other.span.of(tests))
        elif item.is_test and not other:
            yield TextEdit(item.span, "")
        # What is a test's in only one version is code that the other needs.
        elif item.body and not item.is_test and not (other and other.is_test):
            yield from _item_edits(code, item, tests, other)


def with_tests_of(code: str, tests: str) -> str:
    ours, theirs = parse(code), parse(tests)
    if ours.is_test or theirs.is_test:
        return tests
    code = edited(code, _item_edits(code, ours, tests, theirs))
    return edited(code, _doc_edits(code, parse(code), tests, theirs))
