"""The drafts' dependencies and parents, as card ids. One that cannot hold is left out, and told of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from kanban_desktop.imports import card_ids
from kanban_desktop.imports.drafts import CardDraft
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted, some


def _closing_edges(starts: Iterable[str], ahead: Callable[[str], Iterable[str]]) -> set[tuple[str, str]]:
    """The edges without which there is no cycle. No recursion: a chain may be as long as the import."""
    seen: set[str] = set()
    closing = set()
    for start in (start for start in starts if start not in seen):
        seen.add(start)
        # In the order walked, with the edges that each still has to follow.
        path: dict[str, Iterator[str]] = {start: iter(ahead(start))}
        while path:
            here = next(reversed(path))
            if (there := next(path[here], None)) is None:
                path.popitem()
            elif there in path:
                closing.add((here, there))
            elif there not in seen:
                seen.add(there)
                path[there] = iter(ahead(there))
    return closing


class DraftRelations:
    def __init__(self, drafts: Mapping[str, CardDraft], new: list[str], scope: str, board: Snapshot) -> None:
        """`drafts` are all of the source's, by card id, and `new` the ids of those that are to be added."""
        self._drafts, self._new, self._scope, self._board = drafts, dict.fromkeys(new), scope, board
        backwards = list(drafts.items())[::-1]
        self._named = {card_ids.plain_key(draft.title): card_id for card_id, draft in backwards}
        self._named |= {card_ids.plain_key(draft.key): card_id for card_id, draft in backwards if draft.key}
        # Card id -> (name, value) for its Activity.
        self.unlinked: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._missing: list[str] = []
        self._circular: list[str] = []
        self.parents = self._resolved("Parent", lambda draft: [draft.parent], self._parent_on_board)
        self._new_children: dict[str, list[str]] = defaultdict(list)
        for child, parents in self.parents.items():
            for parent in parents:
                self._new_children[parent].append(child)
        self.needs = self._resolved("Depends on", lambda draft: draft.needs, self._waited_for_already)

    def warnings(self) -> Iterator[str]:
        if self._missing:
            yield Message(
                "A dependency or parent that is not in the import is left out: {names}.",
                names=some(self._missing),
            )
        if self._circular:
            yield Message(
                "A dependency or parent that would close a cycle is left out: {names}.",
                names=some(self._circular),
            )

    def _waited_for_already(self, card_id: str) -> Iterator[str]:
        """A card waits for its children as it does for its dependencies."""
        yield from self._new_children.get(card_id, ())
        if card := self._board.card(card_id):
            yield from card.depends_on
            yield from (child.id for child in self._board.children(card))

    def _parent_on_board(self, card_id: str) -> Iterable[str]:
        return [card.parent] if (card := self._board.card(card_id)) and card.parent else ()

    def _find(self, name: str) -> str:
        key = card_ids.plain_key(name)
        card_id = self._named.get(key) or card_ids.card_id(self._scope, key)
        return card_id if card_id in self._new or self._board.card(card_id) else ""

    def _resolved(
        self,
        heading: str,
        names_in: Callable[[CardDraft], list[str]],
        settled: Callable[[str], Iterable[str]],
    ) -> dict[str, tuple[str, ...]]:
        found = {
            card_id: {name: self._find(name) for name in names_in(self._drafts[card_id]) if name}
            for card_id in self._new
        }

        @cache
        def entered(card_id: str) -> set[str]:
            """The new cards that this one is, or leads to over the settled edges, which must stay."""
            seen, ahead = {card_id}, [card_id]
            while ahead:
                further = set(settled(ahead.pop())) - seen
                seen |= further
                ahead += further
            return {reached for reached in seen if reached in found}

        closing = _closing_edges(
            found, lambda start: [new for other in found[start].values() for new in sorted(entered(other))]
        )
        for card_id, targets in found.items():
            for name, other in list(targets.items()):
                if not other or any((card_id, new) in closing for new in entered(other)):
                    del targets[name]
                    self.unlinked[card_id].append((heading, name))
                    link = f"{quoted(self._drafts[card_id].title)} → {quoted(name)}"
                    (self._circular if other else self._missing).append(link)
        return {card_id: tuple(dict.fromkeys(targets.values())) for card_id, targets in found.items()}
