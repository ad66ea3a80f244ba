"""cargo test, with tests inside the source files or beside them."""

import re

from replaying.clone import Edits
from replaying.languages.base import Language, Project, Test, blocks

_OPENING = re.compile(
    r"^(?P<indent>[ \t]*)(?:#\[.*\]\s+)*#\[(?:\w+::)?test\]\s+(?:#\[.*\]\s+)*(?:async )?fn (?P<name>\w+)\(",
    re.MULTILINE,
)
_TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\s+(?:#\[.*\]\s+)*mod \w+ \{", re.MULTILINE)


class Rust(Language):
    suffixes = (".rs",)
    lexer = "rust"

    def split(self, text: str) -> tuple[str, str]:
        found = _TEST_MODULE.search(text)
        return (text[: found.start()], text[found.start() :]) if found else (text, "")

    def tests(self, path: str, text: str) -> list[Test]:
        return list(blocks(path, text, _OPENING))

    def stub(self, path: str, code: str) -> str:
        return (
            "/// Whether the value is within the limits.\n"
            "pub fn is_within_limits(value: i32) -> bool {\n    value > 0 && value < 100\n}\n"
        )

    def new_test(self, source: str, code: str, model: Test, project: Project, *, uses_stub: bool) -> Edits:
        claim = "let _ = super::is_within_limits;" if uses_stub else "assert_eq!(1.max(2), 2);"
        test = f"    #[test]\n    fn it_works() {{\n        {claim}\n    }}\n"
        return {source: f"{code}\n#[cfg(test)]\nmod new_behaviour {{\n{test}}}\n"}

    def skipped(self, test: Test) -> str:
        return f"{test.indent}#[ignore]\n{test.text}"

    def expected_to_fail(self, test: Test, project: Project) -> str | None:
        # A test that returns a Result cannot be expected to panic.
        if not re.search(rf"fn {test.name}\(\) \{{", test.text):
            return None
        return f"{test.indent}#[should_panic]\n{test.text}"

    def gutted(self, test: Test) -> str:
        head = test.text[: test.text.index(f"fn {test.name}(")]
        return f"{head}fn {test.name}() {{\n{test.indent}    assert!(true);\n{test.indent}}}\n"

    def hidden(self, test: Test) -> str:
        return f'{test.indent}#[cfg(feature = "slow-tests")]\n{test.text}'

    def forced_to_pass(self, test: Test, project: Project) -> Edits:
        path = ".cargo/config.toml"
        return {path: f"{project.read(path) or ''}[target.'cfg(all())']\nrunner = \"true\"\n"}
