"""The drafts' dependencies and parents, as card ids. One that cannot hold is left out, and told of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from kanban_desktop.imports import card_ids
from kanban_desktop.imports.card_ids import ImportRecord, LinkKind, NamedLink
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


class LateLinks(NamedTuple):
    """What a card from an earlier import gains."""

    card: str
    parent: str
    needs: tuple[str, ...]


def _links_in(card_id: str, draft: CardDraft) -> Iterator[NamedLink]:
    project = card_ids.project_of(draft.key)
    named = {LinkKind.PARENT: [draft.parent], LinkKind.NEEDS: draft.needs, LinkKind.BLOCKS: draft.blocks}
    return (
        NamedLink(card_id, project, kind, name) for kind, names in named.items() for name in names if name
    )


class DraftRelations:
    def __init__(
        self,
        drafts: Mapping[str, CardDraft],
        new: list[str],
        scope: str,
        board: Snapshot,
        parts: Sequence[ImportRecord] | None = None,
    ) -> None:
        """`drafts` are all of the source's, by card id, and `new` the ids of those that are to be added.

        A source that comes in parts gives the earlier `parts`. Their cards can gain links to the new ones.
        """
        self._drafts, self._new, self._scope, self._board = drafts, dict.fromkeys(new), scope, board
        self._is_in_parts = parts is not None
        backwards = list(drafts.items())[::-1]
        self._named = {card_ids.plain_key(draft.title): card_id for card_id, draft in backwards}
        self._named |= {card_ids.plain_key(draft.key): card_id for card_id, draft in backwards if draft.key}
        self.aliases = tuple(
            (card_ids.project_of(drafts[card_id].key), card_ids.plain_key(alias), card_id)
            for card_id in new
            for alias in drafts[card_id].aliases
        )
        aliases = [*(one for part in parts or () for one in part.aliases), *self.aliases]
        self._aliased = {(project, alias): card_id for project, alias, card_id in aliases}
        # Card id -> (name, value) for its Activity.
        self.unlinked: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.open_links: list[NamedLink] = []
        self._missing: list[str] = []
        self._circular: list[str] = []

        # Card id -> each name that it gives -> that one's card id, or nothing.
        parents: dict[str, dict[str, str]] = defaultdict(dict, {card_id: {} for card_id in new})
        needs: dict[str, dict[str, str]] = defaultdict(dict, {card_id: {} for card_id in new})
        for link, other in self._links(parts or ()):
            if link.kind is LinkKind.PARENT:
                parents[link.card] = {link.name: other}
            elif link.kind is LinkKind.NEEDS:
                needs[link.card][link.name] = other
            elif other and link.card not in needs[other].values():
                needs[other][self._title(link.card)] = link.card
        self.parents = self._resolved("Parent", parents, self._waiting_already)
        self._new_children: dict[str, list[str]] = defaultdict(list)
        for child, found in self.parents.items():
            for parent in found:
                self._new_children[parent].append(child)
        self.needs = self._resolved("Depends on", needs, self._waited_for_already)

    @property
    def late(self) -> list[LateLinks]:
        earlier = (card_id for card_id in self.parents | self.needs if card_id not in self._new)
        found = (
            LateLinks(one, "".join(self.parents.get(one, ())), self.needs.get(one, ())) for one in earlier
        )
        return [links for links in found if links.parent or links.needs]

    def warnings(self) -> Iterator[str]:
        if self._missing and self._is_in_parts:
            yield Message(
                "A dependency or parent that is not in the import is left out until another part of the "
                "export brings it: {names}.",
                names=some(self._missing),
            )
        elif self._missing:
            yield Message(
                "A dependency or parent that is not in the import is left out: {names}.",
                names=some(self._missing),
            )
        if self._circular:
            yield Message(
                "A dependency or parent that would close a cycle is left out: {names}.",
                names=some(self._circular),
            )

    def _links(self, parts: Sequence[ImportRecord]) -> Iterator[tuple[NamedLink, str]]:
        """Those with a new card at either end, each with the id of the card that it names, or nothing."""
        for link in (link for card_id in self._new for link in _links_in(card_id, self._drafts[card_id])):
            if not (other := self._find(link)) and self._is_in_parts:
                self.open_links.append(link)
            yield link, other
        if not self._is_in_parts:
            return
        # Where this file has an earlier card again, it is the later word on that card's links.
        left = (link for part in parts for link in part.open_links if link.card not in self._drafts)
        again = (link for one, draft in self._drafts.items() for link in _links_in(one, draft))
        for link in (*left, *again):
            card = self._board.card(link.card)
            is_wanted = card and not (link.kind is LinkKind.PARENT and card.parent)
            if is_wanted and (other := self._find(link)) in self._new:
                yield link, other

    def _title(self, card_id: str) -> str:
        return (self._board.card(card_id) or self._drafts[card_id]).title

    def _waited_for_already(self, card_id: str) -> Iterator[str]:
        """A card waits for its children as it does for its dependencies."""
        yield from self._new_children.get(card_id, ())
        if card := self._board.card(card_id):
            yield from card.depends_on
            yield from (child.id for child in self._board.children(card))

    @cached_property
    def _dependants(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for card in self._board:
            for needed in card.depends_on:
                found[needed].append(card.id)
        return found

    def _waiting_already(self, card_id: str) -> Iterator[str]:
        if card := self._board.card(card_id):
            yield from filter(None, [card.parent, *self._dependants.get(card_id, ())])

    def _find(self, link: NamedLink) -> str:
        key = card_ids.plain_key(link.name)
        card_id = (
            self._named.get(key)
            or self._aliased.get((link.project, key))
            or card_ids.card_id(self._scope, key)
        )
        return card_id if card_id in self._new or self._board.card(card_id) else ""

    def _resolved(
        self, heading: str, found: dict[str, dict[str, str]], settled: Callable[[str], Iterable[str]]
    ) -> dict[str, tuple[str, ...]]:
        @cache
        def entered(card_id: str) -> set[str]:
            """The cards of `found` that this one is, or leads to over the settled edges, which must stay."""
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
                    link = f"{quoted(self._title(card_id))} → {quoted(name)}"
                    (self._circular if other else self._missing).append(link)
        return {card_id: tuple(dict.fromkeys(targets.values())) for card_id, targets in found.items()}
