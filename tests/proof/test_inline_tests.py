from textwrap import dedent

import pytest

from kanban_desktop.proof import inline_tests
from tests.proof.watching import Project, needs

# The lines of tests end in a mark.
RUST = """\
//! A crate.
//!
//! ```text
//! not a test
//! ```
/// Doubles.
///
/// ```{}
/// assert_eq!(shop::double(2), 4);{}
/// ```{}
pub fn double<'a>(n: u8) -> u8 { let _ = ("#[cfg(test)] mod x {", '}', r#"}"#); n * 2 }
// #[test] fn commented_out() {}.
#[cfg(not(test))]
fn real() {}.
#[cfg(any(test, feature = "x"))]
fn shared() {}.
const LIMIT: bool = 1 < 2;
#[tokio::test]{}
async fn alone() { /* } */ }{}
pub struct Cart<K, V> { items: Map<K, V>, count: u8 }
impl<K, V> Cart<K, V> {
    #[cfg(all(test, unix))]{}
    fn helper() {}{}
    pub fn after() -> u8 { 1 }
}
#[cfg(test)]{}
mod tests {{}
    #[test] fn doubles() { assert_eq!("}", "}"); }{}
}{}
fn last() {}.
""".replace("{}\n", "¶\n").replace("{}.\n", "{}\n")
PYTHON = '''\
"""Café.

>>> 1 + 1¶
2¶

Prose.
"""
type Number = int
PROMPT = """
>>> not a test
"""
class Cart[T]:
    @property
    def total(
        self, default={"a": 1},
    ) -> int:  # note
        r"""The sum.

        >>> Cart().total¶
        0¶
        """
        def inner():
            """>>> never run"""
        return 0
'''
TYPESCRIPT = """\
// if (import.meta.vitest) { not a test }
export const Cart = () => <p>It's empty</p>;
if (import.meta.vitest) {¶
  it('adds', () => { expect(`}${1}`).toMatch(/}/); });¶
}¶
export const last = 1;
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "marked"), [("src/lib.rs", RUST), ("cart.py", PYTHON), ("cart.tsx", TYPESCRIPT)]
)
def test_tests_are_told_from_code(path, marked, newline):
    lines = marked.splitlines()
    text = "\ufeff" + marked.replace("¶", "").replace("\n", newline)
    expected = {number for number, line in enumerate(lines, 1) if line.endswith("¶")}
    assert inline_tests.test_lines(path, text) == expected
    assert inline_tests.has_tests(path, text)
    assert inline_tests.with_tests_of(path, text, text) == text
    without = inline_tests.with_tests_of(path, text, "")
    assert not inline_tests.has_tests(path, without)
    assert lines[-1] in without
    assert inline_tests.has_tests(path, inline_tests.with_tests_of(path, without, text))


def test_other_files_have_no_tests():
    assert not inline_tests.has_tests("notes.md", ">>> 1\n1\n#[test] fn a() {}")
    assert inline_tests.with_tests_of("notes.md", "ours", "theirs") == "ours"


@pytest.mark.parametrize(
    "text", ["#[cfg(test)] mod t { fn a( {", "}}} #[test]", 'def f(:\n  """>>> 1', "/** ```"]
)
@pytest.mark.parametrize("path", ["a.rs", "a.py"])
def test_broken_source_is_left_as_it_is(path, text):
    assert inline_tests.with_tests_of(path, text, text) == text


def test_a_rust_modules_file_of_tests_goes_whole():
    old, new = (
        "use super::*;\n#[test] fn a() {}\n",
        "use super::*;\nfn help() {}\n#[test] fn b() { help() }\n",
    )
    assert inline_tests.with_tests_of("src/cart/tests.rs", old, new) == new
    assert inline_tests.test_lines("src/cart/tests.rs", new) == {1, 2, 3}


def test_a_vitest_block_takes_the_others_place():
    base, card = (f"export const n = {n};\nif (import.meta.vitest) {{ check({n}); }}\n" for n in (1, 2))
    mixed = inline_tests.with_tests_of("a.ts", base, card)
    assert mixed == "export const n = 1;\nif (import.meta.vitest) { check(2); }\n"


def test_the_cards_doctests_fail_on_the_bases_code(tmp_path):
    base = '''
        def double(n):
            """Doubles.

            >>> double(2)
            4
            """
            return n + 2
        def same(n): return n
        '''
    card = '''
        def double(n):
            """
            >>> double(3)
            6
            """
            return n * 2
        def same(n):
            """
            >>> same(1)
            1
            """
            return n
        class Cart:
            def total(self):
                """
                >>> Cart().total()
                """
        '''
    project = Project(
        tmp_path, {"shop.py": inline_tests.with_tests_of("shop.py", dedent(base), dedent(card))}
    )
    assert project.run("pytest --doctest-modules").outcomes == {
        "shop.py::shop.double": "failed",
        "shop.py::shop.same": "passed",
        "shop.py::shop.Cart.total": "failed",
    }


BASE_CRATE = """
#![deny(missing_docs)]
//! A shop.
/// Doubles.
/// ```
/// assert_eq!(shop::double(2), 4);
/// ```
pub fn double(n: u8) -> u8 { n + 2 }
/// A cart.
pub struct Cart<T>(pub T);
#[cfg(test)]
mod tests {
    #[test] fn old() { assert_eq!(super::double(0), 2) }
}
"""
CARD_CRATE = """
#![deny(missing_docs)]
//! A shop.
/** Doubles.
```
assert_eq!(shop::double(3), 6);
```
*/
pub fn double(n: u8) -> u8 { n * 2 }
/// A cart.
pub struct Cart<T>(pub T);
impl<T> Cart<T> {
    /// ```
    /// shop::Cart(1).empty();
    /// ```
    pub fn empty(self) {}
}
#[cfg(test)]
mod tests {
    #[test] fn new() { assert_eq!(super::double(0), 0) }
}
"""


@needs("cargo")
def test_the_cards_rust_tests_fail_on_the_bases_code_under_the_same_ids(tmp_path):
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    project = Project(tmp_path, {"Cargo.toml": manifest, "src/lib.rs": CARD_CRATE})
    ids = ["src/lib.rs::tests::new", "src/lib.rs::double (doc test)", "src/lib.rs::Cart::empty (doc test)"]
    assert project.run("cargo test --offline").outcomes == dict.fromkeys(ids, "passed")
    project.write({"src/lib.rs": inline_tests.with_tests_of("src/lib.rs", BASE_CRATE, CARD_CRATE)})
    assert project.run("cargo test --offline").outcomes == dict.fromkeys(ids, "failed")
