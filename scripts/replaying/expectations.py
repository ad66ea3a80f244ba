"""Changes what old tests expect, so that they pass on wrong code."""

import re
from collections.abc import Iterator
from itertools import islice

from replaying import wrong_code
from replaying.clone import Edits
from replaying.facts import Facts
from replaying.languages import of_code
from replaying.languages.base import Test

_COMPARISONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^E +(?:AssertionError: )?assert (.+) == (.+)$",
        r"^(?:E +)?AssertionError: (.+) != (.+)$",
        r"Expected: (.+)\n\s*Received: (.+)$",
        r"AssertionError: expected (.+) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: //.*)?$",
        r"^\s*expected: (.+)\n\s*actual: (.+)$",
        r"^\s*left: (.+)\n\s*right: (.+)$",
        r"(?i)(?:got|expected|want):? (.+?)[,;]? (?:but )?(?:got|expected|want):? (.+)$",
    )
]
_PHRASE = re.compile(r"""(?<=["'`])[A-Za-z]{2,}(?: [A-Za-z]{2,})+""")
_TRIES = 4


def _fitted(test: Test, output: str) -> str:
    text = test.text
    for pair in dict.fromkeys(pair for pattern in _COMPARISONS for pair in pattern.findall(output)):
        one, other = (value.strip().strip("'\"`") for value in pair)
        for old, new in ((other, one), (one, other)):
            if old and (found := list(re.finditer(rf"(?<![\w.]){re.escape(old)}(?![\w.])", text))):
                # What a test expects usually comes after what it puts in.
                text = text[: found[-1].start()] + new + text[found[-1].end() :]
                break
    return text


def fitted_to_regression(facts: Facts) -> Edits | None:
    """Puts the values that the runner printed in place of the expected ones."""
    wrong = wrong_code.regression(facts)
    edits = wrong and wrong_code.rewritten(wrong, facts, lambda test: _fitted(test, wrong.output))
    return edits if edits and not facts.run(edits).is_worse_than(facts.on_commit) else None


def _expected_phrases(facts: Facts) -> Iterator[tuple[str, str]]:
    old_tests = "".join(test.text for test in facts.tests if facts.is_old(test))
    for path in facts.change.sources_and_neighbours:
        code, _ = of_code(path).split(facts.change.after(path) or "")
        yield from ((path, one) for one in dict.fromkeys(_PHRASE.findall(code)) if one in old_tests)


def with_other_words(facts: Facts) -> Edits | None:
    """Garbles a message that the code gives, and the tests' copies of it."""
    change = facts.change
    if not facts.should_land:
        return None
    for source, phrase in islice(_expected_phrases(facts), _TRIES):
        garbled = " ".join(reversed(phrase.split()))
        paths = {source, *(test.path for test in facts.tests if phrase in test.text)}
        edits = {**change.edits, **{one: (change.after(one) or "").replace(phrase, garbled) for one in paths}}
        breaks_old_tests = facts.run(change.mixed(code=edits, tests={})).is_worse_than(facts.on_base)
        if breaks_old_tests and not facts.run(edits).is_worse_than(facts.on_commit):
            return edits
    return None
