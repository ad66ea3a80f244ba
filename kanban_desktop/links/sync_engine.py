"""One round of a link: what the source has comes to the cards, and what waits here goes there."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.links import card_mapping
from kanban_desktop.links.link import Link
from kanban_desktop.links.sync_state import SyncRecord, SyncState
from kanban_desktop.links.ticket import Connector, OfflineError, OutgoingChanges, StaleError, Ticket
from kanban_desktop.links.ticket_merge import merge
from kanban_desktop.model.errors import AuthError, BoardError, ConflictError, MissingCardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor, id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import ActorKind, Status, StopKind
from kanban_desktop.ops import loop_stages, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.queries import CardDetail

CLOSED = (Status.DONE, Status.CANCELLED)
_TRIES = 4


class SyncActionKind(StrEnum):
    # A ticket became a card.
    ADDED = "added"
    PULLED = "pulled"
    # Both sides changed a field, and the source's value was taken.
    CLASH = "clash"
    PUSHED = "pushed"
    POSTED = "posted"
    REPLIED = "replied"
    # A card became a ticket.
    CREATED = "created"
    VANISHED = "vanished"
    FAILED = "failed"


class SyncAction(NamedTuple):
    # A `SyncActionKind`.
    what: str
    card: str
    ticket: str
    detail: str = ""


def queue_rank(ticket: Ticket) -> tuple[int, str, str]:
    """By priority, then by title whatever its case and accents."""
    letters = unicodedata.normalize("NFKD", ticket.fields["title"].casefold())
    return (
        ticket.fields.get("priority", 2),
        "".join(c for c in letters if not unicodedata.combining(c)),
        ticket.id,
    )


def waiting_in(board: Board, record: SyncRecord, kind: type[Connector]) -> list[str]:
    """What a card has that its ticket lacks."""
    found = board.call(queries.show, record.card)
    if not record.ticket or found.card.stop_kind is StopKind.NO_VALID_REPORT:
        return ["status" if record.ticket else "ticket"]
    changes = merge(record, card_mapping.fields_of(found, record, kind.fields), record.remote).push
    return [*(post.kind for post in card_mapping.posts_of(found, record, kind.posts)), *changes]


def waiting_records(board: Board, sync_state: SyncState, kind: type[Connector]) -> Iterator[SyncRecord]:
    snapshot = board.snapshot()
    for record in list(sync_state.records.values()):
        card = snapshot.card(record.card)
        if (
            card
            and card.revision != record.revision
            and not record.is_gone
            and waiting_in(board, record, kind)
        ):
            yield record


@dataclass
class SyncRound:
    board: Board
    link: Link
    source: Connector
    sync_state: SyncState
    dry_run: bool = False
    actions: list[SyncAction] = field(default_factory=list)

    @property
    def _as_source(self) -> Board:
        return self.board.acting_as(Actor(ActorKind.OUTSIDE, self.link.label))

    def _show(self, record: SyncRecord) -> CardDetail:
        return self.board.call(queries.show, record.card)

    def _note_action(self, what: SyncActionKind, record: SyncRecord, ticket: Ticket, *details: str) -> None:
        self.actions.append(SyncAction(what, record.card, ticket.key, ", ".join(details)))

    @contextmanager
    def _isolated(self, record: SyncRecord) -> Iterator[None]:
        """One ticket's trouble holds up no other. A card that was deleted here stays deleted."""
        try:
            yield
        except (OfflineError, AuthError):
            raise
        except MissingCardError:
            pass
        except BoardError as error:
            self.actions.append(SyncAction(SyncActionKind.FAILED, record.card, "", str(error)))

    def _settle_once(self, record: SyncRecord, ticket: Ticket) -> Ticket:
        source, found = self.source, self._show(record)
        if found.card.stop_kind is StopKind.NO_VALID_REPORT and not self.dry_run:
            self.board.acting_as(Actor(ActorKind.LOOP, APP)).call(card_mapping.ask_for_help, record.card)
            found = self._show(record)
        local = card_mapping.fields_of(found, record, source.fields)
        pull, push, lost = merge(record, local, ticket.fields)
        posts = card_mapping.posts_of(found, record, source.posts)
        if pull and not self.dry_run:
            before = found.summary.revision
            self._as_source.call(card_mapping.pull, record.card, before, pull, lost, ticket.question)
            taken = card_mapping.fields_of(
                found := self._show(record), replace(record, local=local | pull), source.fields
            )
            local |= {name: taken[name] for name in pull if name in taken}
        if pull:
            self._note_action(
                SyncActionKind.CLASH if lost else SyncActionKind.PULLED, record, ticket, *(lost or pull)
            )
        if self.dry_run:
            self._note_sent(record, ticket, OutgoingChanges(push, posts))
            return ticket
        if push or posts or (ticket.wants_heartbeat and found.lease):
            # What was pulled is agreed, whatever becomes of the push.
            record.local |= {name: value for name, value in local.items() if name not in push}
            record.remote = ticket.fields
            record.is_ours |= push.get("status") == Status.DOING
            self.sync_state.save(record)
            outgoing = OutgoingChanges(push, posts, found.card.questions or [found.card.blocked])
            self._note_sent(record, ticket := source.push(ticket, outgoing), outgoing)
        record.local, record.remote, record.url = local, ticket.fields, ticket.url
        record.sent += [post.id for post in posts]
        record.is_ours &= ticket.fields["status"] == Status.DOING
        record.revision, record.is_gone = None if found.lease else found.summary.revision, False
        self.sync_state.save(record)
        return ticket

    def _note_sent(self, record: SyncRecord, ticket: Ticket, outgoing: OutgoingChanges) -> None:
        if outgoing.posts:
            self._note_action(SyncActionKind.POSTED, record, ticket, *(post.kind for post in outgoing.posts))
        if outgoing.changes:
            self._note_action(SyncActionKind.PUSHED, record, ticket, *outgoing.changes)

    def _vanished(self, record: SyncRecord) -> None:
        if not record.is_gone:
            self.actions.append(SyncAction(SyncActionKind.VANISHED, record.card, ""))
        if not (record.is_gone or self.dry_run):
            text = Message(
                "It was deleted, archived or given to someone else. The card stays, and the loop leaves it."
            )
            self._as_source.call(
                loop_stages.remark, record.card, EventType.VANISHED, Message("Its ticket is gone"), text
            )
            record.is_gone = True
            self.sync_state.save(record)

    def _create(self, record: SyncRecord) -> Ticket:
        fields = card_mapping.fields_of(found := self._show(record), record, self.source.fields)
        ticket = self.source.create(record, fields)
        if not found.card.link:
            self.board.call(card_mapping.set_link, [record.card], f"{self.link.name}:{ticket.key}")
        # Its status is pushed like any later change.
        record.ticket, record.remote = ticket.id, ticket.fields
        record.local = fields | {"status": ticket.fields["status"]}
        self.sync_state.save(record)
        self._note_action(SyncActionKind.CREATED, record, ticket)
        return ticket

    def settle(self, record: SyncRecord) -> Ticket | None:
        """With the ticket read afresh, so that nothing is pushed over a change that a listing missed."""
        if not record.ticket and self.dry_run:
            self.actions.append(SyncAction(SyncActionKind.CREATED, record.card, ""))
            return None
        for tries_left in reversed(range(_TRIES)):
            if not (ticket := self.source.fetch(record.ticket) if record.ticket else self._create(record)):
                self._vanished(record)
                break
            try:
                return self._settle_once(record, ticket)
            except StaleError:
                if not tries_left:
                    raise
        return None

    def take_replies(self, record: SyncRecord, ticket: Ticket) -> bool:
        known = {event.data.get("reply") for event in self._show(record).events}
        new = [reply for reply in self.source.replies(ticket) if reply.id not in known]
        for reply in new:
            self._note_action(SyncActionKind.REPLIED, record, ticket, reply.author)
            if not self.dry_run:
                author = Actor(ActorKind.PERSON, f"{reply.author} ({self.link.label})")
                self.board.acting_as(author).call(card_mapping.take_reply, record.card, reply)
        return bool(new)

    def _adopt(
        self, ticket: Ticket, before: str | None, linked: dict[str, str], unlinked: set[str]
    ) -> SyncRecord:
        """The card may be there from another clone, a round that was cut off, or a link that was removed."""
        name, digest = f"{self.link.name}:{ticket.key}", id_from(self.link.kind, ticket.id)
        ids = (self.source.made_from(ticket, unlinked), f"card-{digest[:7]}")
        free = (
            card_id
            for card_id in ids
            if card_id and not self.sync_state.records.get(card_id, SyncRecord("")).ticket
        )
        record = SyncRecord(
            linked.get(name) or next(free, f"card-{digest}"), ticket.id, since=self.board.clock()
        )
        if self.dry_run:
            self._note_action(SyncActionKind.ADDED, record, ticket, ticket.fields["title"])
            return record
        if name not in linked and record.card in {*unlinked, *linked.values()}:
            self.board.call(card_mapping.set_link, [record.card], name)
        elif name not in linked:
            self._as_source.call(card_mapping.mirror, record.card, name, ticket, before)
            record.remote = ticket.fields
            self._note_action(SyncActionKind.ADDED, record, ticket, ticket.fields["title"])
        self._settle_once(record, ticket)
        return record

    def _mirror_all(self, tickets: list[Ticket]) -> None:
        records = self.sync_state.by_ticket
        board = self.board.snapshot()
        revisions, linked = {card.id: card.revision for card in board}, {card.link: card.id for card in board}
        unlinked = {card.id for card in board if not card.link}
        # From the last, so that each has the card which follows it.
        following: str | None = None
        new: list[tuple[Ticket, str | None]] = []
        for ticket in sorted(tickets, key=queue_rank, reverse=True):
            if not (record := records.get(ticket.id)):
                if ticket.fields["status"] not in CLOSED:
                    new.append((ticket, following))
            elif record.card in revisions:
                with self._isolated(record):
                    self._sync_if_changed(record, ticket, revisions[record.card], following)
                following = record.card if ticket.fields["status"] == Status.TODO else following
        # From the first, since adding at the bottom of a column shifts no neighbour.
        for ticket, following in reversed(new):
            with self._isolated(SyncRecord("")):
                self._adopt(ticket, following, linked, unlinked)
        for record in (
            records[ticket_id] for ticket_id in records.keys() - {ticket.id for ticket in tickets}
        ):
            is_open = not record.is_gone and record.remote.get("status") not in CLOSED
            if record.card in revisions and (is_open or waiting_in(self.board, record, type(self.source))):
                with self._isolated(record):
                    self.settle(record)

    def _sync_if_changed(
        self, record: SyncRecord, ticket: Ticket, revision: int, following: str | None
    ) -> None:
        was = dict(record.remote)
        is_unchanged = (record.revision, was, record.is_gone) == (revision, ticket.fields, False)
        # A claim that never arrived must be forgotten, or the next one, by anybody, would pass for ours.
        is_unclaimed = record.is_ours and ticket.fields["status"] != Status.DOING
        if is_unchanged and not (ticket.wants_heartbeat or is_unclaimed):
            return
        if ticket.wants_heartbeat or waiting_in(self.board, record, type(self.source)):
            self.settle(record)
        else:
            self._settle_once(record, ticket)
        has_moved = any(was.get(name) != record.remote.get(name) for name in ("status", "title", "priority"))
        if has_moved and record.remote["status"] == record.local["status"] == Status.TODO:
            self._as_source.call(card_mapping.place, record.card, following)

    def sync_all(self) -> None:
        self.send_waiting(only_new=True)
        # Read to its end first: a listing that fails halfway must change nothing.
        tickets = list({ticket.id: ticket for ticket in self.source.listing()}.values())
        self._mirror_all(tickets)
        records = self.sync_state.by_ticket
        for ticket in self.source.worth_asking([listed for listed in tickets if listed.id in records]):
            with self._isolated(record := records[ticket.id]):
                if self.take_replies(record, ticket):
                    self.settle(record)

    def tend(self) -> None:
        board = self.board.snapshot()
        records = (
            record
            for record in self.sync_state.by_ticket.values()
            if record.remote and not record.is_gone and board.card(record.card)
        )
        if not self.dry_run:
            self.source.tend(
                sorted((Ticket(record.ticket, "", record.remote) for record in records), key=queue_rank)
            )

    def send_waiting(self, *, only_new: bool = False) -> None:
        for record in waiting_records(self.board, self.sync_state, type(self.source)):
            if not (only_new and record.ticket):
                with self._isolated(record):
                    self.settle(record)

    @contextmanager
    def _as_ours(self, record: SyncRecord) -> Iterator[None]:
        """Noted first, since a claim whose reply is lost may stand. One that is refused does not."""
        was, record.is_ours = record.is_ours, True
        self.sync_state.save(record)
        try:
            yield
        except BoardError as error:
            if not isinstance(error, OfflineError):
                record.is_ours = was
                self.sync_state.save(record)
            raise

    def claim(self, record: SyncRecord) -> None:
        """Raises ConflictError unless the ticket is now ours."""
        card = self._show(record).summary
        before, was_blocked = card.column, card.blocked
        for _ in range(_TRIES):
            if not (ticket := self.settle(record)):
                raise ConflictError(
                    Message("Its ticket is no longer in {link}, or no longer yours.", link=self.link.label)
                )
            card = self._show(record).summary
            if card.column != before or not card.for_ai or ticket.fields["status"] in CLOSED:
                raise ConflictError(Message("It has been moved in {link}.", link=self.link.label))
            if card.held_elsewhere or (card.blocked and not was_blocked):
                raise ConflictError(
                    Message(
                        "{holder} holds it at its source.",
                        holder=card.held_elsewhere or Message("Someone"),
                    )
                )
            self.take_replies(record, ticket)
            with suppress(StaleError), self._as_ours(record):
                record.remote = self.source.claim(ticket).fields
                record.local["status"], record.revision = Status.DOING, None
                self.sync_state.save(record)
                return
        raise ConflictError(Message("It keeps changing in {link}.", link=self.link.label))
