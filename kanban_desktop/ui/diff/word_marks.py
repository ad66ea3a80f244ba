"""Which words differ between a removed line and the added line that took its place."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

# (start, end)
Stretch = tuple[int, int]
_TOKEN = re.compile(r"[^\W\u2e80-\u9fff]+|\s+|.", re.DOTALL)
_WORD = re.compile(r"[^\W\u2e80-\u9fff]+|[\u2e80-\u9fff]")
# Below this share of text in common, the line was rewritten and marks would only be noise.
_LEAST_ALIKE = 0.35
_MOST_PAIRS_TRIED, _MOST_TOKENS = 2500, 300


def partners(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of indexes, in order, that have the most words in common."""
    if len(old) == len(new) == 1 or len(old) * len(new) > _MOST_PAIRS_TRIED:
        return [(index, index) for index in range(min(len(old), len(new)))]
    before, after = ([frozenset(_WORD.findall(line)) for line in side] for side in (old, new))
    alike = [[len(one & other) / (len(one | other) or 1) for other in after] for one in before]
    # The best total for the lines from these two on.
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for left in reversed(range(len(old))):
        for right in reversed(range(len(new))):
            paired = best[left + 1][right + 1] + alike[left][right]
            best[left][right] = max(paired, best[left + 1][right], best[left][right + 1])
    pairs, left, right = [], 0, 0
    while left < len(old) and right < len(new):
        if best[left][right] == best[left + 1][right + 1] + alike[left][right]:
            pairs.append((left, right))
            left, right = left + 1, right + 1
        elif best[left][right] == best[left + 1][right]:
            left += 1
        else:
            right += 1
    return pairs


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _stretches(line: str, tokens: Sequence[str], changed: Sequence[Stretch]) -> list[Stretch]:
    """From tokens to characters. Two with only spaces between them read better as one."""
    edges, found = [0, *accumulate(map(len, tokens))], list[Stretch]()
    for start, end in ((edges[first], edges[last]) for first, last in changed if first < last):
        if found and not line[found[-1][1] : start].strip():
            start = found.pop()[0]
        found.append((start, end))
    return found


def changed_words(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    if old.strip() == new.strip():
        return _changed(old, new)
    # Beside other changes, one of indentation is noise.
    indents = [len(line) - len(line.lstrip()) for line in (old, new)]
    removed, added = (
        [(start + indent, end + indent) for start, end in marks]
        for marks, indent in zip(_changed(old.lstrip(), new.lstrip()), indents, strict=True)
    )
    return removed, added


def _changed(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    left, right = before[head : len(before) - tail], after[head : len(after) - tail]
    edits = [(0, len(left), 0, len(right))]
    if left and right and 2 < len(left) + len(right) <= _MOST_TOKENS:
        opcodes = SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        edits = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    removed = _stretches(old, before, [(head + edit[0], head + edit[1]) for edit in edits])
    added = _stretches(new, after, [(head + edit[2], head + edit[3]) for edit in edits])
    kept = len(old.strip()) - sum(len(old[start:end].strip()) for start, end in removed)
    is_alike = kept >= _LEAST_ALIKE * min(len(old.strip()), len(new.strip()))
    return (removed, added) if is_alike else ([], [])
