"""Which of the new words or blocks are which of the old."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from kanban_desktop.links.plane.rich_text.blocks import LISTS, TEXTS, RichBlock

# An index among the old, and one among the new.
Pair = tuple[int, int]
# SequenceMatcher can take cubic time, so longer sequences are divided first.
_MOST_COMPARISONS = 40_000
_NEIGHBOURS = 40


def in_order(pairs: Collection[Pair]) -> list[Pair]:
    """The most pairs that have the same order among the old and the new. The others have moved."""
    ends: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in sorted(pairs, key=lambda pair: pair[1]):
        length = bisect_left(ends, pair)
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (earlier := before[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]


def gaps(pairs: Sequence[Pair], old: range, new: range) -> list[tuple[range, range]]:
    """What lies before each of the ordered pairs, and after the last."""
    bounds = pairwise([(old.start - 1, new.start - 1), *pairs, (old.stop, new.stop)])
    return [(range(first[0] + 1, last[0]), range(first[1] + 1, last[1])) for first, last in bounds]


def _unique(keys: Sequence[str], within: range) -> dict[str, int]:
    counts = Counter(keys[index] for index in within)
    return {keys[index]: index for index in within if counts[keys[index]] == 1}


def equal_pairs(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    pairs: list[Pair] = []
    waiting = [(range(len(old)), range(len(new)))]
    while waiting:
        olds, news = waiting.pop()
        while olds and news and old[olds[0]] == new[news[0]]:
            pairs.append((olds[0], news[0]))
            olds, news = olds[1:], news[1:]
        while olds and news and old[olds[-1]] == new[news[-1]]:
            pairs.append((olds[-1], news[-1]))
            olds, news = olds[:-1], news[:-1]
        if not olds or not news:
            continue
        if len(olds) * len(news) <= _MOST_COMPARISONS:
            matcher = SequenceMatcher(None, old[olds.start : olds.stop], new[news.start : news.stop], False)
            for left, right, size in matcher.get_matching_blocks():
                pairs += ((olds[left + step], news[right + step]) for step in range(size))
            continue
        once_old, once_new = _unique(old, olds), _unique(new, news)
        if anchors := in_order([(at, once_new[key]) for key, at in once_old.items() if key in once_new]):
            pairs += anchors
            waiting += gaps(anchors, olds, news)
        else:
            left, right = len(olds) // 2, len(news) // 2
            waiting += [(olds[:left], news[:right]), (olds[left:], news[right:])]
    return sorted(pairs)


def _can_become(old: RichBlock, new: RichBlock) -> bool:
    return old.kind == new.kind or any(old.kind in kinds and new.kind in kinds for kinds in (LISTS, TEXTS))


def _likeness(old: RichBlock, new: RichBlock) -> float:
    shared = len(old.words & new.words)
    return 2 * shared / (len(old.words) + len(new.words)) if shared and _can_become(old, new) else 0


class _Pairing:
    def __init__(self, old: Sequence[RichBlock], new: Sequence[RichBlock], moved: Collection[str]) -> None:
        self._old, self._new, self._moved = old, new, moved
        self.old_of = {
            right: left for left, right in equal_pairs([one.key for one in old], [one.key for one in new])
        }
        self._taken = set(self.old_of.values())

    def _pair(self, left: int, right: int) -> None:
        if left not in self._taken and right not in self.old_of:
            self.old_of[right] = left
            self._taken.add(left)

    def _free(self, olds: range, news: range) -> tuple[list[int], list[int]]:
        return (
            [at for at in olds if at not in self._taken and self._old[at].key not in self._moved],
            [at for at in news if at not in self.old_of and self._new[at].key not in self._moved],
        )

    def gaps(self) -> list[tuple[range, range]]:
        staying = in_order([(left, right) for right, left in self.old_of.items()])
        return gaps(staying, range(len(self._old)), range(len(self._new)))

    def pair_equal(self) -> None:
        unpaired: defaultdict[str, deque[int]] = defaultdict(deque)
        for left, block in enumerate(self._old):
            if left not in self._taken:
                unpaired[block.key].append(left)
        for right, block in enumerate(self._new):
            if right not in self.old_of and unpaired[block.key]:
                self._pair(unpaired[block.key].popleft(), right)

    def pair_alike(self, olds: range, news: range, least: float) -> None:
        lefts, rights = self._free(olds, news)
        candidates = []
        for place, right in enumerate(rights):
            middle = place * len(lefts) // len(rights)
            for left in lefts[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]:
                if (likeness := _likeness(self._old[left], self._new[right])) >= least:
                    distance = abs((left - olds.start) - (right - news.start))
                    candidates.append((-likeness, distance, left, right))
        for _, _, left, right in sorted(candidates):
            self._pair(left, right)

    def pair_by_place(self, olds: range, news: range) -> None:
        lefts, rights = self._free(olds, news)
        kinds = [self._old[at].kind for at in lefts], [self._new[at].kind for at in rights]
        for left, right in equal_pairs(*kinds):
            self._pair(lefts[left], rights[right])


def paired(old: Sequence[RichBlock], new: Sequence[RichBlock], moved: Collection[str]) -> dict[int, int]:
    """For each new block that is an old one, moved or edited, the index of that.

    `moved` has the keys of blocks that stand unchanged somewhere, and so were not edited into another.
    """
    pairing = _Pairing(old, new, moved)
    pairing.pair_equal()
    for olds, news in pairing.gaps():
        pairing.pair_alike(olds, news, 0.6)
    pairing.pair_alike(range(len(old)), range(len(new)), 0.6)
    for olds, news in pairing.gaps():
        pairing.pair_alike(olds, news, 0.2)
    for olds, news in pairing.gaps():
        pairing.pair_by_place(olds, news)
    return pairing.old_of
