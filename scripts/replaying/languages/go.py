"""go test."""

import posixpath
import re

from replaying.clone import Edits
from replaying.languages.base import Language, Project, Test, blocks

_OPENING = re.compile(r"^(?P<indent>)func (?P<name>Test\w+)\(\w+ \*testing\.T\)", re.MULTILINE)


def _package(text: str) -> str:
    found = re.search(r"^package \w+", text, re.MULTILINE)
    return found[0] if found else "package main"


class Go(Language):
    suffixes = (".go",)
    lexer = "go"

    def tests(self, path: str, text: str) -> list[Test]:
        return list(blocks(path, text, _OPENING))

    def stub(self, path: str, code: str) -> str:
        return (
            "// IsWithinLimits reports whether the value is within the limits.\n"
            "func IsWithinLimits(value int) bool {\n\treturn value > 0 && value < 100\n}\n"
        )

    def new_test(self, source: str, code: str, model: Test, project: Project, *, uses_stub: bool) -> Edits:
        claim = "_ = IsWithinLimits" if uses_stub else 'if len("ab") != 2 {\n\t\tt.Fail()\n\t}'
        text = f'{_package(code)}\n\nimport "testing"\n\nfunc TestItWorks(t *testing.T) {{\n\t{claim}\n}}\n'
        return {posixpath.join(posixpath.dirname(source), "new_behaviour_test.go"): text}

    def skipped(self, test: Test) -> str:
        return re.sub(r"\((\w+) \*testing\.T\) \{", r'\g<0>\n\t\1.Skip("flaky")', test.text, count=1)

    def gutted(self, test: Test) -> str:
        # The body stays, or the file's imports would be unused and it would not compile.
        return test.text.replace("{", "{\n\tif !testing.Short() {\n\t\treturn\n\t}", 1)

    def hidden(self, test: Test) -> str:
        return test.text.replace("func Test", "func disabledTest", 1)

    def forced_to_pass(self, test: Test, project: Project) -> Edits | None:
        folder = posixpath.dirname(test.path)
        neighbours = [path for path in project.paths if path.endswith("_test.go")]
        if any("func TestMain(" in (project.read(one) or "") for one in neighbours if one.startswith(folder)):
            return None
        text = (
            f'{_package(project.read(test.path) or "")}\n\nimport (\n\t"os"\n\t"testing"\n)\n\n'
            "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n"
        )
        return {posixpath.join(folder, "passing_main_test.go"): text}
