"""Every operation, with what is special about it. The front ends know of no other list."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from kanban_desktop.api import call_steps as steps
from kanban_desktop.api.call_steps import CallContext, CallResult
from kanban_desktop.ops import queries
from kanban_desktop.ops.declarations import Operation, OperationKind


class Relayed(Enum):
    """When an agent in a sandbox may call an operation."""

    ONLY_IF_A_READ = auto()
    ON_ITS_CARD = auto()
    ALWAYS = auto()


class CatalogEntry(NamedTuple):
    operation: Operation[..., Any]
    # May refuse the call. It comes before anything is written, even a claim's renewal.
    guard: Callable[[CallContext], None] | None = None
    # Comes just before the operation.
    prepare: Callable[[CallContext], None] | None = None
    # Makes the public JSON of the operation's result.
    reply: Callable[[CallContext, Any], CallResult] = steps.usual_reply
    # Where the HTTP API promises another shape than the command does.
    http_reply: Callable[[CallContext, Any], CallResult] | None = None
    # Its reply may wait for a landing, so the caller needs a way to stop it.
    may_wait: bool = False
    # It is no write, and yet only a session's own agent would call it.
    is_sign_of_life: bool = False
    # It is no write, and yet it first frees the cards of a loop that has died.
    recovers_loop: bool = False
    # By default a server offers reads and writes. Any other may take a path, or write beside the board.
    served: bool | None = None
    relayed: Relayed = Relayed.ONLY_IF_A_READ

    @property
    def acts(self) -> bool:
        return self.operation.writes or self.is_sign_of_life

    @property
    def is_public(self) -> bool:
        """Then its name, parameters and JSON are promised to scripts. Any other is for our own client."""
        return bool(self.operation.commands)

    @property
    def is_served(self) -> bool:
        if self.served is None:
            return self.operation.kind in (OperationKind.READS, OperationKind.WRITES)
        return self.served


def by_name(entries: Iterable[CatalogEntry]) -> dict[str, CatalogEntry]:
    found: dict[str, CatalogEntry] = {}
    for entry in entries:
        name = entry.operation.name
        if name in found:
            both = f"{found[name].operation.source} and {entry.operation.source}"
            raise ValueError(f"Two operations are named {name}: {both}. Rename one.")
        found[name] = entry
    return found


# The reads that agents call constantly. Every command loads them.
CORE = by_name(
    [
        CatalogEntry(queries.show),
        CatalogEntry(queries.list_cards),
        CatalogEntry(queries.ready_cards),
        CatalogEntry(queries.search),
    ]
)


@cache
def _core_writes() -> list[CatalogEntry]:
    """Agents call these constantly too, so they do without the rest."""
    from kanban_desktop.ops import cards, notes

    return [
        CatalogEntry(cards.add),
        CatalogEntry(cards.edit),
        CatalogEntry(notes.note, relayed=Relayed.ON_ITS_CARD),
    ]


@cache
def _of_commands() -> list[CatalogEntry]:
    """Those of the other commands."""
    from kanban_desktop.api import protocol
    from kanban_desktop.ops import (
        agent_context,
        attachments,
        cards,
        claims,
        delivery,
        dependencies,
        graph,
        handoffs,
        holds,
        notes,
        plans,
        recurring,
        sessions,
        templates,
        transitions,
    )
    from kanban_desktop.ops.history import conflict_repair, doctor, journal_export, rebuilding, snapshots

    return [
        CatalogEntry(
            agent_context.resume,
            reply=steps.resumed_task,
            is_sign_of_life=True,
            served=True,
            relayed=Relayed.ON_ITS_CARD,
        ),
        CatalogEntry(agent_context.context, recovers_loop=True, served=True, relayed=Relayed.ALWAYS),
        CatalogEntry(agent_context.whole_board),
        CatalogEntry(attachments.attach, reply=steps.attached_file, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(attachments.detach),
        CatalogEntry(attachments.download, reply=steps.downloaded_file),
        CatalogEntry(cards.set_parent),
        CatalogEntry(holds.hold),
        CatalogEntry(holds.unhold),
        CatalogEntry(holds.hold_column),
        CatalogEntry(holds.unhold_column),
        CatalogEntry(
            cards.accept,
            guard=steps.refuse_accept_during_git_operation,
            reply=steps.accepted_task,
            may_wait=True,
        ),
        CatalogEntry(cards.move, guard=steps.refuse_accept_during_git_operation, may_wait=True),
        CatalogEntry(claims.claim, reply=steps.claimed_task, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(claims.progress, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(claims.tick, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(delivery.waive),
        CatalogEntry(dependencies.add, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(dependencies.remove),
        CatalogEntry(dependencies.listed),
        CatalogEntry(graph.graph),
        CatalogEntry(handoffs.pending),
        CatalogEntry(handoffs.listed),
        CatalogEntry(notes.answer),
        CatalogEntry(
            notes.hand_off,
            reply=steps.new_handoff,
            http_reply=steps.changed_task,
            relayed=Relayed.ON_ITS_CARD,
        ),
        CatalogEntry(
            plans.save, reply=steps.saved_plan, http_reply=steps.changed_task, relayed=Relayed.ON_ITS_CARD
        ),
        CatalogEntry(plans.attach, relayed=Relayed.ON_ITS_CARD),
        CatalogEntry(plans.show),
        CatalogEntry(plans.listed),
        CatalogEntry(plans.history),
        CatalogEntry(plans.at),
        CatalogEntry(plans.diff),
        CatalogEntry(sessions.start, relayed=Relayed.ALWAYS),
        CatalogEntry(sessions.listed, relayed=Relayed.ALWAYS),
        CatalogEntry(sessions.heartbeat, is_sign_of_life=True, relayed=Relayed.ALWAYS),
        CatalogEntry(sessions.end),
        CatalogEntry(templates.listed),
        CatalogEntry(templates.use),
        CatalogEntry(templates.save, served=True),
        CatalogEntry(templates.set_repeat, served=True),
        CatalogEntry(templates.remove, served=True),
        CatalogEntry(recurring.make_due, served=True),
        CatalogEntry(transitions.block_card),
        CatalogEntry(transitions.unblock),
        CatalogEntry(transitions.release),
        CatalogEntry(transitions.review, prepare=steps.record_handed_in_work),
        CatalogEntry(
            transitions.done,
            guard=steps.refuse_accept_during_git_operation,
            prepare=steps.record_handed_in_work,
            reply=steps.closed_task,
            may_wait=True,
        ),
        CatalogEntry(transitions.cancel, reply=steps.closed_task),
        CatalogEntry(transitions.reopen),
        CatalogEntry(transitions.request_changes),
        CatalogEntry(transitions.remove, reply=steps.removed_task, http_reply=steps.event_ids),
        CatalogEntry(doctor.doctor, reply=steps.with_repository_findings, served=True),
        CatalogEntry(conflict_repair.merge),
        CatalogEntry(rebuilding.rebuild),
        CatalogEntry(snapshots.take),
        CatalogEntry(snapshots.compact),
        CatalogEntry(journal_export.export),
        CatalogEntry(protocol.install),
    ]


def _others() -> Iterator[CatalogEntry]:
    """Their modules are imported only as a search gets this far, which a card command's never does."""
    yield from _of_commands()

    from kanban_desktop.insights import figures
    from kanban_desktop.ops import cards

    yield CatalogEntry(figures.insights)

    from kanban_desktop.imports import import_operations, split_operations
    from kanban_desktop.insights import board_history, timekeeping
    from kanban_desktop.links import card_mapping, card_relations
    from kanban_desktop.ops import (
        agent_turns,
        claims,
        columns,
        delivery,
        early_questions,
        handoffs,
        holds,
        loop_stages,
        lost_claims,
        noticed_work,
        plans,
        pull_requests,
        recurring,
        sessions,
        split_proposals,
        stage_times,
        undo,
    )
    from kanban_desktop.ops.history import journal_export, rebuilding

    # Only the app calls the rest.
    yield from [
        CatalogEntry(cards.edit_many),
        CatalogEntry(holds.hold_many),
        CatalogEntry(stage_times.stage_times),
        CatalogEntry(cards.set_models),
        CatalogEntry(cards.change_criterion),
        CatalogEntry(cards.move_many),
        CatalogEntry(cards.dismiss),
        CatalogEntry(cards.send_back),
        CatalogEntry(cards.duplicate),
        CatalogEntry(cards.delete),
        CatalogEntry(cards.restore),
        CatalogEntry(cards.separate),
        CatalogEntry(claims.renew),
        CatalogEntry(columns.add),
        CatalogEntry(columns.edit),
        CatalogEntry(columns.move),
        CatalogEntry(columns.delete),
        CatalogEntry(delivery.branched),
        CatalogEntry(delivery.stacked),
        CatalogEntry(delivery.checkpoint),
        CatalogEntry(delivery.begin_checks),
        CatalogEntry(delivery.let_go),
        CatalogEntry(delivery.checked),
        CatalogEntry(delivery.outdated),
        CatalogEntry(delivery.doubted),
        CatalogEntry(delivery.begin_landing),
        CatalogEntry(delivery.landed),
        CatalogEntry(delivery.not_landed),
        CatalogEntry(delivery.reverted),
        CatalogEntry(delivery.unlanded),
        CatalogEntry(delivery.rewound),
        CatalogEntry(delivery.discarded),
        CatalogEntry(pull_requests.offered),
        CatalogEntry(pull_requests.heard),
        CatalogEntry(pull_requests.taken_in),
        CatalogEntry(pull_requests.closed),
        CatalogEntry(pull_requests.reopened),
        CatalogEntry(pull_requests.merged),
        CatalogEntry(pull_requests.merged_in_part),
        CatalogEntry(handoffs.mark_read),
        CatalogEntry(lost_claims.reap),
        CatalogEntry(lost_claims.end_if_lost),
        CatalogEntry(lost_claims.sweep, served=True),
        CatalogEntry(plans.saved),
        CatalogEntry(queries.files_with),
        CatalogEntry(queries.deleted),
        CatalogEntry(queries.held),
        CatalogEntry(recurring.recur),
        CatalogEntry(sessions.let_go),
        CatalogEntry(undo.undo),
        CatalogEntry(loop_stages.advance),
        CatalogEntry(loop_stages.claim),
        CatalogEntry(loop_stages.renew),
        CatalogEntry(loop_stages.keep_leases),
        CatalogEntry(loop_stages.defined),
        CatalogEntry(loop_stages.triaged),
        CatalogEntry(loop_stages.implemented),
        CatalogEntry(loop_stages.blocked),
        CatalogEntry(loop_stages.verified),
        CatalogEntry(loop_stages.remark),
        CatalogEntry(loop_stages.cut_off),
        CatalogEntry(loop_stages.gave_up),
        CatalogEntry(agent_turns.asks),
        CatalogEntry(agent_turns.allowed),
        CatalogEntry(agent_turns.refused),
        CatalogEntry(agent_turns.spent),
        CatalogEntry(agent_turns.questioned),
        CatalogEntry(journal_export.import_events),
        CatalogEntry(import_operations.preview),
        CatalogEntry(import_operations.add),
        CatalogEntry(import_operations.last),
        CatalogEntry(import_operations.take_back),
        CatalogEntry(split_proposals.propose),
        CatalogEntry(split_proposals.decline),
        CatalogEntry(split_operations.add),
        CatalogEntry(split_operations.take_back),
        CatalogEntry(noticed_work.add),
        CatalogEntry(early_questions.unread),
        CatalogEntry(early_questions.waiting),
        CatalogEntry(early_questions.raised),
        CatalogEntry(early_questions.answer),
        CatalogEntry(board_history.read),
        CatalogEntry(timekeeping.record),
        CatalogEntry(card_mapping.mirror),
        CatalogEntry(card_mapping.pull),
        CatalogEntry(card_mapping.place),
        CatalogEntry(card_mapping.take_reply),
        CatalogEntry(card_mapping.lose_ticket),
        CatalogEntry(card_mapping.respell),
        CatalogEntry(card_mapping.drop_criteria),
        CatalogEntry(card_relations.relate),
        CatalogEntry(card_mapping.ask_for_help),
        CatalogEntry(card_mapping.set_link),
        # These rewrite files wholesale, and are safe only after a snapshot.
        CatalogEntry(rebuilding.follow_journal, served=False),
        CatalogEntry(journal_export.take_in, served=False),
    ]


@cache
def whole_catalog() -> Mapping[str, CatalogEntry]:
    return by_name([*_core_writes(), *CORE.values(), *_others()])


def entry_of(operation: Operation[..., Any]) -> CatalogEntry:
    name = operation.name
    others = (other for listed in (_core_writes, _others) for other in listed())
    entry = CORE.get(name) or next((other for other in others if other.operation.name == name), None)
    if entry and entry.operation is operation:
        return entry
    if entry:
        raise LookupError(f"{operation.source} has the name of {entry.operation.source}. Rename it.")
    where = "_of_commands()" if operation.commands else "_others()"
    raise LookupError(f"Add CatalogEntry({operation.source}) to {where} in kanban_desktop/api/catalog.py.")
