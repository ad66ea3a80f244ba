"""Brings resources/translations level with the source, and lists what is still to be translated.

python scripts/translations.py > new.json    # {source: ""} for each string with no translation
python scripts/translations.py new.json      # takes translations from such a file
"""

import argparse
import ast
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from xml.etree import ElementTree

from kanban_desktop.model.card import PRIORITIES
from kanban_desktop.model.lease import STAGES
from kanban_desktop.ui.sentences import PLACEHOLDER, split

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "kanban_desktop"
TS = ROOT / "resources" / "translations" / "zh_CN.ts"
# Their words reach only commands, agents and files.
NEVER_SHOWN = (
    "api/",
    "cli/",
    "mcp_server/",
    "proof/command_steps.py",
    "remote/wire.py",
    "server/app.py",
    "server/feed.py",
    "server/requests.py",
    "server/serving.py",
    "imports/column_mapping.py",
    "imports/status_names.py",
    "insights/csv_export.py",
    "links/plane/comments.py",
    "links/viking/task_file.py",
    "loop/prompt_context.py",
    "loop/prompts.py",
    "ops/agent_context.py",
    "ops/history/agent_kanban.py",
    "ops/history/rebuilding.py",
    "ops/history/snapshots.py",
    "ops/history/transfer.py",
    "ops/task_json.py",
    "projects/scripts.py",
    "proof/inline/",
    "proof/mutations.py",
    "proof/stubs.py",
    "store/index.py",
)
# Calls whose arguments are for a machine, or for a command's help.
_NOT_WORDS = re.compile(
    r"(re|log)\.\w+|Help|reads|writes|conducts|runs_here|TypeVar|ParamSpec|(Value|Type|Key|Runtime)Error"
    r"|(.*\.)?(git|execute|strftime|startswith|endswith|removeprefix|removesuffix|partition|split)"
)
_NUMBER = re.compile(
    r"(len|round|int|sum)\(.*|.* // .*|.*\b(minutes|count|number|code|days|seconds|dispatches)"
)
# What the source does not give away: a lone word looks like an identifier, and some phrases are put together.
UNSEEN = (
    *STAGES,
    *PRIORITIES,
    *("%L1 dispatches: %2", "Verdict pass", "Verdict fail", "Verdict human"),
    *(f"%L1 {tests} on %2, which no card is blamed for: %3." for tests in ("test fails", "tests fail")),
    *(f"%L1 {tests} already, which no card is blamed for: %2." for tests in ("test fails", "tests fail")),
    *("%1 fails on %2, though none of its tests does.", "%1 fails on %2, with no result for each test."),
    *("%1 fails on %2 too.", "Passed, %L1 s", "Passed, but for tests that fail on the base too, %L1 s"),
    *("Exit code %1, %L2 s", "%L1 test failed, %L2 s", "%L1 tests failed, %L2 s"),
    *("For a person to judge: %1.", "No check proves: %1."),
    *("It exited with code %L1", "It was ended by signal %L1"),
    *("%1, after %2 to fix it.", "assigned it to a person", "%L1 on %2, its default model", "%L1 on %2, %3"),
    *("%L1 %2, %3", "Thinking: %1, from %2", "%1, not applied: %2 does not take it"),
    *("checks", "landing", "answered", "user", "board", "title", "description", "dependencies", "estimate"),
    *(
        "blocked",
        "cancelled",
        "finished",
        "paused",
        "budget",
    ),
    *(" and ", ", ", "undid a change: ", "redid a change: ", "move to %1", "hand over in %1"),
    *("%L1 implemented", "%L1 landed", "%L1 blocked", "%L1 failed", *(f"%L1 {stage}" for stage in STAGES)),
)


def _variants(node: ast.expr) -> list[str]:
    """What it may read as, with \\0 for a value and \\1 for a number."""
    match node:
        case ast.Constant(str(text)):
            return [re.sub(r"\{\w+\}", "\0", text)]
        case ast.JoinedStr(parts):
            return ["".join(one) for one in product(*map(_variants, parts))]
        case ast.FormattedValue(value, _, spec):
            is_number = "%" not in ast.unparse(spec) if spec else _NUMBER.fullmatch(ast.unparse(value))
            return ["\1"] if is_number else _variants(value)
        case ast.IfExp(_, one, other):
            return _variants(one) + _variants(other)
        case ast.BinOp(left, ast.Add(), right):
            return ["".join(one) for one in product(_variants(left), _variants(right))]
        case ast.BinOp(ast.Constant(str()) | ast.JoinedStr() as text, ast.Mult()):
            return [*_variants(text), ""]
    return ["\0"]


def _counted(node: ast.AST) -> list[str]:
    match node:
        case ast.Call(ast.Name("counted"), [_, ast.Constant(noun), *plural]):
            return [f"\1 {noun}", f"\1 {_variants(plural[0])[0] if plural else noun + 's'}"]
    return []


def _texts(node: ast.AST, *, is_part: bool = False) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Constant()) | ast.Compare() | ast.Assert() | ast.MatchValue():
            return
        case ast.Call(function) if _NOT_WORDS.fullmatch(ast.unparse(function)):
            return
        case ast.Call() if nouns := _counted(node):
            yield from nouns
            return
    is_text = isinstance(node, ast.Constant | ast.JoinedStr | ast.FormattedValue | ast.IfExp) or (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
    )
    if is_text and not is_part:
        yield from _variants(node)
    for child in ast.iter_child_nodes(node):
        yield from _texts(child, is_part=is_text)


def _is_words(sentence: str) -> bool:
    if re.search(r"^[-#<\[{(|^]|\\|\b(SELECT|CREATE|INSERT)\b|^\S*[/_=]\S*$|\(\?|\|\||\*\*|\$@", sentence):
        return False
    return bool(re.search(r"[A-Za-z]{2}[,:]? \S|\S [a-z]{2}|\x01 [a-z]|^[A-Z][a-z]+[.…]?$", sentence))


def _numbered(sentence: str) -> str:
    # A value before a capital is a sentence of its own.
    numbers, sentence = count(1), re.sub("^\0 (?=[A-Z][a-z])", "", sentence)
    return re.sub("[\0\1]", lambda found: f"%{'L' * ord(found[0])}{next(numbers)}", sentence)


def sources() -> dict[str, dict[str, str]]:
    """For each context, its strings and a module that has each."""
    found: dict[str, dict[str, str]] = {"said": dict.fromkeys(UNSEEN, ""), "window": {}}
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE).as_posix()
        if name.startswith(NEVER_SHOWN):
            continue
        tree, texts = ast.parse(path.read_text(encoding="utf-8")), []
        for node in ast.walk(tree) if name.startswith("ui/") else ():
            texts += _counted(node)
            match node:
                case ast.Call(
                    ast.Name("tr" | "translatable") | ast.Attribute(attr="tr"), [ast.Constant(text), *_]
                ):
                    found["window"].setdefault(text, name)
        for text in texts if name.startswith("ui/") else _texts(tree):
            for sentence in filter(_is_words, map(str.strip, split(text)[::2])):
                found["said"].setdefault(_numbered(sentence), name)
    return found


def placeholders(text: str) -> set[str]:
    return {number for _, number in PLACEHOLDER.findall(text)}


def translations() -> dict[tuple[str, str], str]:
    """By context and source. One that is unfinished is empty."""
    return {
        (context.findtext("name"), message.findtext("source")): (
            "" if message.find("translation").get("type") else message.findtext("translation")
        )
        for context in ElementTree.parse(TS).iterfind("context")
        for message in context.iterfind("message")
    }


def _qt(tool: str, *arguments: object) -> None:
    program = Path(sysconfig.get_path("scripts")) / f"pyside6-{tool}"
    subprocess.run([program, "-silent", *map(str, arguments)], check=True, stdout=sys.stderr)


def update() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stub = Path(folder) / "strings.cpp"
        calls = (
            f'QT_TRANSLATE_NOOP("{context}", {json.dumps(text, ensure_ascii=False)});\n'
            for context, texts in sources().items()
            for text in sorted(texts)
        )
        stub.write_text("".join(calls), encoding="utf-8")
        options = "-locations none -no-obsolete -source-language en -target-language zh_CN"
        guesses = "-disable-heuristic sametext -disable-heuristic similartext"
        _qt("lupdate", *options.split(), *guesses.split(), stub, "-ts", TS)


def fill(given: dict[str, str]) -> None:
    tree = ElementTree.parse(TS)
    messages = [(one.findtext("source"), one.find("translation")) for one in tree.iter("message")]
    for source in given.keys() - {source for source, _ in messages}:
        print(f"Not in the source, so left out: {source}", file=sys.stderr)
    for source, translation in messages:
        if text := given.get(source):
            if placeholders(text) != placeholders(source):
                sys.exit(f"The placeholders differ: {source} -> {text}")
            translation.text = text
            translation.attrib.pop("type", None)
    tree.write(TS, encoding="utf-8", xml_declaration=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, help="JSON of {source: translation}")
    file = parser.parse_args().file
    update()
    if file:
        fill(json.loads(file.read_text(encoding="utf-8")))
        # Back to Qt's own layout, so that the diff holds only the translations.
        update()
    _qt("lrelease", "-nounfinished", TS, "-qm", TS.with_suffix(".qm"))
    missing = {source: "" for (_, source), text in translations().items() if not text}
    print(json.dumps(missing, ensure_ascii=False, indent=2))


if __name__ == "__main__":
    main()
