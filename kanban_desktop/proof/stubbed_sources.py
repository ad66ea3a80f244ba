"""The base's code with a card's new names in it, and nothing behind them. Pure.

A test that imports a new name fails on the base whatever else it does. If it passes with the names alone, it
shows nothing of the change.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from kanban_desktop.proof import source_masking
from kanban_desktop.workspace.diffs import Hunk

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# What goes at the start of a function's body. Compilers accept code after these.
_RUST_STUB, _GO_STUB = " if true { unimplemented!() } ", ' if true { panic("stub") }; '
_PLAIN_VALUES = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.Lambda, ast.BinOp, ast.UnaryOp)
_SCRIPT_BODY = re.compile(
    r"=>\s*\{|\bfunction\b[^{};]*\)[^{};=]*\{"
    r"|^[ \t]*(?!(?:if|for|while|switch|catch|with|return|else)\b)(?:\w+ )*[*#]?\w+\([^{};]*\)[^{};=]*\{",
    re.MULTILINE,
)
_SCRIPT_ARROW = re.compile(r"\b(?:const|let|var|default|exports\.\w+)\b[^;{}]*?=>(?!\s*\{)")
_SCRIPT_VALUE = re.compile(r"^(?:export )?(?:const|let|var) \w+ =(?= [\w\"]+;?\s*$)", re.MULTILINE)
_ONLY_NAMES = re.compile(
    r"\s*(import\b|(pub(\(\w+\))? )?(use|mod)\b|export\s*(\*|\{|type\b)|(module\.)?exports\b|.*\brequire\("
    r"|[\w\s,:\"]*$|\}\s*from\b)"
)
_EXPORTS = re.compile(r"\s*(module\.exports =|export( default)?) \{[\w\s,]*(\};?)?\s*$")
_AROUND_A_DEFINITION = re.compile(r"\s*([})\]@]|#\[)")


class StubbedSource(NamedTuple):
    text: str
    # Whether any behaviour was left out. If not, the change is nothing but its names.
    is_hollow: bool


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        module = getattr(statement, "module", "")
        return {
            f"{module}.*" if alias.name == "*" else alias.asname or alias.name for alias in statement.names
        }
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    nested = (_bound(node) for node in ast.iter_child_nodes(statement) if isinstance(node, ast.stmt))
    return {node.id for node in names if isinstance(node.ctx, ast.Store)}.union(*nested)


def _hollow(statement: ast.stmt) -> bool:
    """In place. Whether there was anything to take out."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        is_plain = isinstance(statement.value, _PLAIN_VALUES)
        if is_plain and not any(name.startswith("__") for name in _bound(statement)):
            statement.value = ast.Constant(None)
            return True
    functions = [node for node in ast.walk(statement) if isinstance(node, _FUNCTIONS)]
    for function in functions:
        function.body = [ast.Pass()]
    return bool(functions) or isinstance(statement, ast.ClassDef)


def _add_new_names(old: list[ast.stmt], new: list[ast.stmt]) -> bool:
    known = set[str]().union(*map(_bound, old))
    classes = {statement.name: statement for statement in old if isinstance(statement, ast.ClassDef)}
    is_hollow = False
    for statement in new:
        if isinstance(statement, ast.ClassDef) and statement.name in classes:
            is_hollow |= _add_new_names(classes[statement.name].body, statement.body)
        elif _bound(statement) - known:
            is_hollow |= _hollow(statement)
            is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
            old.insert(0 if is_future else len(old), statement)
    return is_hollow


def _python(before: str, after: str) -> StubbedSource:
    try:
        old, new = (ast.parse(text.removeprefix("\ufeff")) for text in (before, after))
    except (SyntaxError, ValueError):
        # It may be in a later Python than ours.
        return StubbedSource(before, False)
    is_hollow = _add_new_names(old.body, new.body)
    return StubbedSource(ast.unparse(old) + "\n", is_hollow)


def _body_after(code: str, start: int) -> int | None:
    """Just inside the brace that opens the body of the function whose keyword is at `start`."""
    depth = 0
    for place in range(start, len(code)):
        mark = code[place]
        depth += (mark in "([") - (mark in ")]")
        if depth < 0 or (depth == 0 and (mark == ";" or code.startswith("\n\n", place))):
            return None
        if depth == 0 and mark == "{" and not code.startswith("{}", place):
            return place + 1
    return None


def _insertions(path: str, code: str) -> Iterator[tuple[int, int, str]]:
    """Where a definition begins, where its stub goes, and the stub."""
    if source_masking.is_script(path):
        # A type checker may run first. It must see no unreachable code, and no wrong type.
        nothing = "undefined as never" if path.endswith(("ts", "tsx")) else "undefined"
        in_body, in_value = f" if (Date.now()) return {nothing};", f" Date.now() ? {nothing} :"
        yield from ((found.start(), found.end(), in_body) for found in _SCRIPT_BODY.finditer(code))
        for pattern in (_SCRIPT_ARROW, _SCRIPT_VALUE):
            yield from ((found.start(), found.end(), in_value) for found in pattern.finditer(code))
        return
    keyword, stub = (r"\bfn \w", _RUST_STUB) if path.endswith(".rs") else (r"(?m)^func ", _GO_STUB)
    for found in re.finditer(keyword, code):
        if place := _body_after(code, found.start()):
            yield found.start(), place, stub


def _only_adds(old: Sequence[str], new: Sequence[str]) -> bool:
    """But for a list of exports, and a last line that had no line break."""
    kept = {line.strip() for line in new}
    return all(line.strip() in kept or _EXPORTS.match(line) for line in old)


def _only_defines(lines: Mapping[int, str], definitions: Collection[int]) -> bool:
    """As against new steps in an old function, which may well have a callback among them."""
    depths = {index: len(line) - len(line.lstrip()) for index, line in lines.items() if line.strip()}
    outermost = min(depths.values(), default=0)
    return not outermost or all(
        index in definitions or _AROUND_A_DEFINITION.match(lines[index])
        for index, depth in depths.items()
        if depth == outermost
    )


def _braced(
    path: str, before: str, after: str, hunks: Sequence[Hunk], test_lines: Collection[int]
) -> StubbedSource:
    """Keeps the hunks that bring in a name, with their functions stubbed, and undoes the others."""
    old, lines, code = (
        source_masking.lines_of(before),
        source_masking.lines_of(after),
        source_masking.masked(path, after),
    )
    code_lines, defining = source_masking.lines_of(code), set[int]()
    insertions = sorted(_insertions(path, code), key=lambda insertion: -insertion[1])
    definitions = {code.count("\n", 0, start) for start, _, _ in insertions}
    added = {
        index
        for hunk in hunks
        if _only_adds([old[number] for number in hunk.old], [lines[number] for number in hunk.new])
        if not source_masking.is_script(path)
        or _only_defines({number: code_lines[number] for number in hunk.new}, definitions)
        for index in hunk.new
    }
    for start, place, stub in insertions:
        first, index = code.count("\n", 0, start), code.count("\n", 0, place)
        if first in added and index + 1 not in test_lines:
            column = place - code.rfind("\n", 0, place) - 1
            lines[index] = lines[index][:column] + stub + lines[index][column:]
            defining.add(first)
    for hunk in reversed(hunks):
        only_names = bool(hunk.new) and all(_ONLY_NAMES.match(code_lines[index]) for index in hunk.new)
        if not (only_names or any(index in defining or index + 1 in test_lines for index in hunk.new)):
            lines[hunk.new.start : hunk.new.stop] = old[hunk.old.start : hunk.old.stop]
    return StubbedSource("".join(lines), bool(defining))


def of_file(
    path: str, before: str, after: str, hunks: Sequence[Hunk], test_lines: Collection[int]
) -> StubbedSource:
    """`before` is empty for a new file. `test_lines` are those of tests inside the file."""
    if not before and not source_masking.masked(path, after).strip():
        # Comments alone: a test can import it, and no more.
        return StubbedSource(after, True)
    if path.endswith(".py"):
        return _python(before, after)
    if source_masking.is_script(path) or path.endswith((".rs", ".go")):
        return _braced(path, before, after, hunks, test_lines)
    return StubbedSource(before, False)
