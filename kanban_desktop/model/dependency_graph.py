"""Which cards wait for which, in layers, and how much open work each one holds up."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot, is_closed, is_met
from kanban_desktop.model.status_line import CardStatusLine, status_line_of

MOST_LISTED = 5
# A card's id -> the ids at the other ends of its edges.
Edges = Mapping[str, Sequence[str]]


class GraphScope(NamedTuple):
    """With neither, all open work that waits, is waited for, or is running."""

    # The cards under this one, and what else they still wait for.
    parent: str = ""
    # This card, all that it waits for, and all that waits for it.
    chain: str = ""


class GraphNode(NamedTuple):
    card: Summary
    status: CardStatusLine
    # Past all that it waits for. The cards of a cycle share one.
    layer: int
    needs: tuple[str, ...]
    # How many open cards on the whole board wait for it, directly or through others.
    blocks: int
    is_met: bool
    # It is not under the parent, but holds up a card that is.
    is_outside: bool


class DependencyGraph(NamedTuple):
    # By layer, and within one as on the board.
    nodes: dict[str, GraphNode]
    cycles: list[list[str]]
    # Most first.
    blockers: list[str]


def _reversed(edges: Edges) -> dict[str, list[str]]:
    turned = defaultdict(list)
    for one, others in edges.items():
        for other in others:
            turned[other].append(one)
    return dict(turned)


def _reached(start: str, edges: Edges, skipping: Collection[str] = ()) -> set[str]:
    seen, ahead = {start}, [start]
    while ahead:
        for other in edges.get(ahead.pop(), ()):
            if other not in seen and other not in skipping:
                seen.add(other)
                ahead.append(other)
    return seen


def _finishing_order(edges: Edges) -> list[str]:
    """Depth first, without recursion: a chain may be thousands of cards long."""
    order, seen = [], set()
    for start in (one for one in edges if one not in seen):
        seen.add(start)
        path = [(start, iter(edges[start]))]
        while path:
            one, others = path[-1]
            if (other := next((other for other in others if other not in seen), None)) is None:
                order.append(one)
                path.pop()
            else:
                seen.add(other)
                path.append((other, iter(edges.get(other, ()))))
    return order


def _groups_in_order(edges: Edges) -> list[list[str]]:
    """Each cycle as one group, and each other card alone. A group comes after all that its edges lead to.

    graphlib stops at the first cycle, so cycles are found by Kosaraju's algorithm and it gets the rest.
    """
    turned, groups, group_of = _reversed(edges), list[list[str]](), dict[str, int]()
    for start in reversed(_finishing_order(edges)):
        if start not in group_of:
            members = sorted(_reached(start, turned, group_of))
            group_of |= dict.fromkeys(members, len(groups))
            groups.append(members)
    between = {
        number: {group_of[other] for one in members for other in edges.get(one, ())} - {number}
        for number, members in enumerate(groups)
    }
    return [groups[number] for number in TopologicalSorter(between).static_order()]


def _blocked_counts(waiting: Edges) -> dict[str, int]:
    """`waiting` leads from a card to those that it holds up. One that is reached twice counts once."""
    counts: dict[str, int] = {}
    # Sets of cards as the bits of a number. Each goes after its last use, or a long chain would fill memory.
    behind: dict[str, int] = {}
    uses = Counter(other for others in waiting.values() for other in others)
    for group in _groups_in_order(waiting):
        cards = ((1 << len(group)) - 1) << len(counts)
        for other in (other for one in group for other in waiting.get(one, ())):
            uses[other] -= 1
            cards |= behind.get(other, 0) if uses[other] else behind.pop(other, 0)
        counts |= dict.fromkeys(group, cards.bit_count() - 1)
        behind |= {one: cards for one in group if uses[one]}
    return counts


def _ids(board: Snapshot, names: Iterable[str]) -> list[str]:
    """A name whose card is gone holds nothing up."""
    return list(dict.fromkeys(card.id for card in map(board.needed, names) if card))


def children_of(board: Snapshot) -> dict[str, list[str]]:
    return _reversed({card.id: _ids(board, [card.parent]) for card in board if card.parent})


def graph_of(board: Snapshot, scope: GraphScope) -> DependencyGraph:
    cards = {card.id: card for card in board if (board.card(card.id) or card) is card}
    needs = {one: _ids(board, card.depends_on) for one, card in cards.items() if card.depends_on}
    of_open = {one: others for one, others in needs.items() if not is_closed(cards[one], board.columns)}
    unmet = {
        one: [other for other in others if not is_met(cards[other], board.columns)]
        for one, others in of_open.items()
    }
    blocks, outside = _blocked_counts(_reversed(unmet)), set[str]()
    if scope.chain:
        shown = _reached(scope.chain, needs) | _reached(scope.chain, _reversed(needs))
    elif scope.parent:
        shown = _reached(scope.parent, children_of(board)) - {scope.parent}
        outside = {other for one in shown for other in unmet.get(one, ())} - shown
        shown |= outside
    else:
        shown = {card for one, others in of_open.items() if others for card in (one, *others)}
        shown |= board.leases.keys()
    edges = {one: [other for other in needs.get(one, ()) if other in shown] for one in cards if one in shown}

    layers, cycles = dict[str, int](), []
    for group in _groups_in_order(edges):
        before = (layers[other] for one in group for other in edges[one] if other in layers)
        layers |= dict.fromkeys(group, max(before, default=-1) + 1)
        if len(group) > 1 or group[0] in edges[group[0]]:
            cycles.append(group)
    nodes = {
        one: GraphNode(
            cards[one],
            status_line_of(board, cards[one]),
            layers[one],
            tuple(edges[one]),
            blocks.get(one, 0),
            is_met(cards[one], board.columns),
            one in outside,
        )
        for one in sorted(edges, key=layers.__getitem__)
    }
    # In a chain, each card blocks nearly as much as the one before. Only the first can be worked on.
    in_cycle = {group[0] for group in cycles}
    first = (one for one in nodes if nodes[one].blocks and (not unmet.get(one) or one in in_cycle))
    blockers = sorted(first, key=lambda one: -nodes[one].blocks) or sorted(
        (one for one in nodes if nodes[one].blocks), key=lambda one: -nodes[one].blocks
    )
    return DependencyGraph(nodes, cycles, blockers[:MOST_LISTED])
