"""Where a graph's cards and edges go: a column for each layer, and a band for each connected part."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from kanban_desktop.model.dependency_graph import DependencyGraph

MARGIN = 24
_BETWEEN_LAYERS = 64
_BETWEEN_CARDS = 14
_BETWEEN_PARTS = 30
_LANE = 14
# Past this many in one part, further edges go straight, under the cards in their way.
_MOST_LANES = 5000
# Cards without edges are laid out side by side, and not as one long column.
_LOOSE_PER_ROW = 4

Point = tuple[float, float]
# A card's id and a layer. In a layer past the card's own, it is the lane in which its edges cross that layer.
_Slot = tuple[str, int]


class GraphEdge(NamedTuple):
    need: str
    waiting: str
    # From the right side of one card to the other, in pairs: a curve joins each pair, and a line the next.
    points: Sequence[Point]
    # Both cards are in one layer.
    is_in_cycle: bool
    top: float
    bottom: float


class GraphLayout(NamedTuple):
    # The top left corner of each card.
    corners: dict[str, Point]
    edges: list[GraphEdge]
    width: float
    height: float


def _connected_parts(graph: DependencyGraph) -> Iterator[list[str]]:
    """Each with its cards by layer."""
    neighbours = defaultdict(list)
    for one, node in graph.nodes.items():
        for need in node.needs:
            neighbours[one].append(need)
            neighbours[need].append(one)
    rank, seen = {one: number for number, one in enumerate(graph.nodes)}, set()
    for start in (one for one in graph.nodes if one in neighbours and one not in seen):
        seen.add(start)
        part = [start]
        for one in part:
            new = [other for other in dict.fromkeys(neighbours[one]) if other not in seen]
            seen.update(new)
            part.extend(new)
        yield sorted(part, key=rank.__getitem__)


def _spread(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """Centres in the same order, as near to `wanted` as they can be without overlapping."""
    offsets, end = [], 0.0
    for size in sizes:
        offsets.append(end + size / 2)
        end += size
    # Runs that touch move as one. Each is the sum of its members' wishes for its shift, and their number.
    runs: list[tuple[float, int]] = []
    for centre, offset in zip(wanted, offsets, strict=True):
        total, count = centre - offset, 1
        while runs and runs[-1][0] / runs[-1][1] > total / count:
            earlier = runs.pop()
            total, count = total + earlier[0], count + earlier[1]
        runs.append((total, count))
    shifts = [total / count for total, count in runs for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]


def _centres(sizes: Mapping[_Slot, float], links: Sequence[tuple[_Slot, _Slot]]) -> dict[_Slot, float]:
    """Each slot is drawn towards its neighbours, layer by layer, to and fro. That undoes most crossings."""
    before, after, layers = defaultdict(list), defaultdict(list), defaultdict(list)
    for left, right in links:
        before[right].append(left)
        after[left].append(right)
    for slot in sizes:
        layers[slot[1]].append(slot)
    centres = dict.fromkeys(sizes, 0.0)
    for neighbours, is_backwards in ((before, False), (after, True), (before, False)):
        for layer in sorted(layers, reverse=is_backwards):
            slots = layers[layer]
            wanted = {slot: fmean([centres[one] for one in neighbours[slot] or [slot]]) for slot in slots}
            slots.sort(key=wanted.__getitem__)
            spread = _spread([wanted[slot] for slot in slots], [sizes[slot] for slot in slots])
            centres.update(zip(slots, spread, strict=True))
    return centres


def _routes(graph: DependencyGraph, part: Sequence[str]) -> list[list[_Slot]]:
    routes, lanes = [], 0
    for one in part:
        end = graph.nodes[one].layer
        for need in graph.nodes[one].needs:
            start = graph.nodes[need].layer
            crossed = range(start + 1, end) if lanes + end - start <= _MOST_LANES else range(0)
            lanes += len(crossed)
            routes.append([(need, start), *((need, layer) for layer in crossed), (one, end)])
    return routes


def layout_of(graph: DependencyGraph, card_width: float, card_height: float) -> GraphLayout:
    def left_of(layer: int) -> float:
        return MARGIN + layer * (card_width + _BETWEEN_LAYERS)

    corners: dict[str, Point] = {}
    edges, top = [], float(MARGIN)
    parts = sorted(_connected_parts(graph), key=lambda part: -max(graph.nodes[one].blocks for one in part))
    for part in parts:
        routes = _routes(graph, part)
        sizes = {(one, graph.nodes[one].layer): card_height + _BETWEEN_CARDS for one in part}
        sizes |= {lane: _LANE for route in routes for lane in route[1:-1]}
        links = (link for route in routes for link in pairwise(route))
        centres = _centres(sizes, [link for link in dict.fromkeys(links) if link[0][1] != link[1][1]])
        shift = top - min(centres[slot] - size / 2 for slot, size in sizes.items()) - _BETWEEN_CARDS / 2
        for one in part:
            layer = graph.nodes[one].layer
            corners[one] = (left_of(layer), centres[one, layer] + shift - card_height / 2)
        for route in routes:
            first, last = route[0], route[-1]
            sides = [
                (left_of(slot[1]) + side, centres[slot] + shift) for slot in route for side in (0, card_width)
            ]
            is_in_cycle = first[1] == last[1]
            points = [sides[1], sides[-1]] if is_in_cycle else sides[1:-1]
            heights = [y for _, y in points]
            edges.append(GraphEdge(first[0], last[0], points, is_in_cycle, min(heights), max(heights)))
        top = max(centres[slot] + size / 2 for slot, size in sizes.items()) + shift + _BETWEEN_PARTS
    for number, one in enumerate([one for one in graph.nodes if one not in corners]):
        row, place = divmod(number, _LOOSE_PER_ROW)
        corners[one] = (left_of(place), top + row * (card_height + _BETWEEN_CARDS))
    right = max((x for x, _ in corners.values()), default=0) + card_width + _BETWEEN_LAYERS
    bottom = max([top, *(y + card_height + MARGIN for _, y in corners.values())])
    return GraphLayout(corners, edges, right, bottom)
