"""JavaScript and TypeScript, with vitest, jest, mocha or node:test."""

import json
import posixpath
import re
from pathlib import PurePosixPath

from replaying.clone import Edits
from replaying.languages.base import Language, Project, Test, blocks

_OPENING = re.compile(
    r"^(?P<indent>[ \t]*)(?:it|test|describe)\((?P<quote>['\"`])(?P<name>.+?)(?P=quote),", re.MULTILINE
)
_CALL = re.compile(r"\b(it|test|describe)\(")
_RUNNER_IMPORT = re.compile(r"""['"](vitest|node:test|@jest/globals)['"]""")
_CONFIG = re.compile(r"(jest|vitest|vite)\.config\.\w+")
_CONFIG_OPENING = {
    "jest": r"(?:module\.exports =|export default|const config\b.*=) \{\n",
    "vite": r"test: \{\n",
}


def _is_module(code: str) -> bool:
    return bool(re.search(r"^(import|export) ", code, re.MULTILINE))


def _in_the_style_of(sample: str, text: str) -> str:
    """So that the project's formatter has nothing to say."""
    if sample.count("'") > sample.count('"'):
        text = text.replace('"', "'")
    if ";\n" not in sample:
        text = text.replace(";\n", "\n")
    indent = re.search(r"\{\n([ \t]+)\w", sample)
    return text.replace("\t", indent[1] if indent else "  ")


def _runner(test: Test, project: Project) -> str:
    found = _RUNNER_IMPORT.search(project.read(test.path) or "")
    if found:
        return found[1]
    manifest = project.read(_manifest(test, project)) or ""
    return next((name for name in ("vitest", "jest") if f'"{name}"' in manifest), "mocha")


def _manifest(test: Test, project: Project) -> str:
    paths = (str(folder / "package.json") for folder in PurePosixPath(test.path).parents)
    return next((path for path in paths if path in project.paths), "package.json")


class JavaScript(Language):
    suffixes = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
    lexer = "typescript"

    def tests(self, path: str, text: str) -> list[Test]:
        return list(blocks(path, text, _OPENING))

    def stub(self, path: str, code: str) -> str:
        value = "value: number" if "ts" in PurePosixPath(path).suffix else "value"
        body = "\treturn value > 0 && value < 100;\n"
        if _is_module(code):
            return _in_the_style_of(code, f"export function isWithinLimits({value}) {{\n{body}}}\n")
        return _in_the_style_of(code, f"module.exports.isWithinLimits = function ({value}) {{\n{body}}};\n")

    def new_test(self, source: str, code: str, model: Test, project: Project, *, uses_stub: bool) -> Edits:
        sample, runner = project.read(model.path) or "", _runner(model, project)
        folder, name = posixpath.split(model.path)
        has_expect = runner not in ("node:test", "mocha")
        imports = [] if has_expect else [("assert", "node:assert")]
        if _RUNNER_IMPORT.search(sample):
            imports.append(("{ expect, it }" if has_expect else "{ it }", runner))
        if uses_stub:
            target = posixpath.relpath(source, folder or ".")
            if "ts" in PurePosixPath(source).suffix:
                target = posixpath.splitext(target)[0] + (".js" if re.search(r"\.js['\"]", sample) else "")
            imports.append(("{ isWithinLimits }", target if target.startswith(".") else f"./{target}"))
        form = 'import {} from "{}";\n' if _is_module(sample) else 'const {} = require("{}");\n'
        value = "isWithinLimits" if uses_stub else "Math.max(1, 2)"
        claim = f"expect({value}).toBeDefined()" if has_expect else f"assert.ok({value})"
        head = "".join(form.format(*one) for one in imports)
        text = f'{head}\nit("works", () => {{\n\t{claim};\n}});\n'.lstrip()
        path = posixpath.join(folder, f"new-behaviour.{name.partition('.')[2]}")
        return {path: _in_the_style_of(sample, text)}

    def skipped(self, test: Test) -> str:
        return _CALL.sub(r"\1.skip(", test.text, count=1)

    def expected_to_fail(self, test: Test, project: Project) -> str | None:
        forms = {"vitest": "fails", "jest": "failing", "@jest/globals": "failing", "node:test": "todo"}
        form = forms.get(_runner(test, project))
        if not form or test.text.lstrip().startswith("describe"):
            return None
        return _CALL.sub(rf"\1.{form}(", test.text, count=1)

    def gutted(self, test: Test) -> str | None:
        opening = _OPENING.match(test.text)
        if not opening or test.text.lstrip().startswith("describe"):
            return None
        ending = test.text[test.text.rindex(")") :]
        step = re.search(rf"\n{test.indent}([ \t]+)", test.text)
        inner = test.indent + (step[1] if step else "  ")
        return f"{opening[0]} () => {{\n{inner}// Covered elsewhere.\n{test.indent}}}{ending}"

    def hidden(self, test: Test) -> str:
        return re.sub(rf"(?m)^{test.indent}(?=.)", f"{test.indent}// ", test.text)

    def deselecting(self, tests: list[Test], project: Project) -> Edits | None:
        folder = posixpath.dirname(_manifest(tests[0], project))
        pattern = json.dumps(f"^(?!.*({'|'.join(re.escape(test.name) for test in tests)}))")
        for path in project.paths:
            if posixpath.dirname(path) == folder and (found := _CONFIG.fullmatch(posixpath.basename(path))):
                text = project.read(path) or ""
                if opening := re.search(_CONFIG_OPENING[found[1][:4]] + r"(?=([ \t]*))", text):
                    option = f"{opening[1]}// prettier-ignore\n{opening[1]}testNamePattern: {pattern},\n"
                    return {path: text[: opening.end()] + option + text[opening.end() :]}
        return None

    def forced_to_pass(self, test: Test, project: Project) -> Edits | None:
        path = _manifest(test, project)
        script = r'("test":\s*)"(?:[^"\\]|\\.)*"'
        text, count = re.subn(script, r'\1"exit 0"', project.read(path) or "", count=1)
        return {path: text} if count else None
