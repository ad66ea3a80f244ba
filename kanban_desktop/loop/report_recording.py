"""Writing an agent's report on its card. A report that cannot be written yet is saved until it can."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kanban_desktop.loop import handoffs, reports
from kanban_desktop.loop.outcome import UNCERTAIN, AttemptOutcome
from kanban_desktop.loop.reports import DefinitionReport, ImplementationReport, Report, TriageReport
from kanban_desktop.model import criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError, PutBackError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.message import Message, joined, templates_of, with_templates
from kanban_desktop.model.vocabulary import (
    Cause,
    Outcome,
    VerifierVerdict,
)
from kanban_desktop.ops import loop_stages, noticed_work, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.store import disk

# A file that is in mid-save is whole again well within this.
_TRIES, _PAUSE_S = 5, 0.4
_VERDICTS: dict[str, Message] = {
    VerifierVerdict.PASS: Message("Verdict pass: {reason}"),
    VerifierVerdict.FAIL: Message("Verdict fail: {reason}"),
    VerifierVerdict.HUMAN: Message("Verdict human: {reason}"),
}


@dataclass(frozen=True)
class RecordingOptions:
    """How a definition and a verdict are taken."""

    to_ready: bool = True
    for_review: bool = False
    fix_attempts: int = 0


def _record_work(board: Board, lease: Lease, before: Card, report: ImplementationReport) -> AttemptOutcome:
    listed = criteria.listed(before.criteria)
    met = [item.text for number, item in enumerate(listed, 1) if number in (report.criteria_met or ())]
    now = board.call(queries.show, before.id)
    # A ticket's comment is made from the report's parts, and so are the replies to a reviewer.
    is_wanted = before.link or any(event.type == EventType.SENT_BACK for event in now.events)
    given = report.model_dump(mode="json", exclude_defaults=True, warnings=False) if is_wanted else None
    if report.noticed_work:
        # First, since the report ends the lease. If this is done again, it adds nothing twice.
        board.call(noticed_work.add, before.id, [(one.title, one.description) for one in report.noticed_work])
    if report.decision == "completed":
        account = report.account()
        if now.card.brief != before.brief:
            account += Message(
                "\n\nThe card was edited during the work, and the agent may not have seen that."
            )
        unmet = [] if report.criteria_met is None else [item.text for item in listed if item.text not in met]
        tests: dict[str, list[str]] = {}
        for one in (one for one in report.criteria_tests if one.criterion <= len(listed)):
            tests.setdefault(listed[one.criterion - 1].text, []).extend(one.tests)
        board.call(
            loop_stages.implemented, before.id, account, met, given, unmet, tests, report.solution_summary
        )
        return AttemptOutcome(Outcome.DONE, report.solution_summary)
    blockers, questions = report.blocker_resolve_requests, report.clarification_questions
    files = handoffs.changed_files(board.folder, lease, now.card)
    done = joined("\n", [report.solution_summary, *report.completed_steps, *report.evidence])
    summary = done or Message("It did not say how far it got.")
    handoff = Handoff(summary, "\n".join(report.next_steps), blockers, questions, files)
    board.call(loop_stages.blocked, before.id, report.asked, met, handoff, given)
    return AttemptOutcome(Outcome.BLOCKED, report.asked[0], Cause.BLOCKED if blockers else UNCERTAIN)


def record(
    board: Board, lease: Lease, before: Card, report: Report, options: RecordingOptions
) -> AttemptOutcome:
    """`board` acts as the lease's holder, and `before` is the card that the agent was given."""
    call, card_id = board.call, before.id
    call(loop_stages.renew, lease)
    if isinstance(report, DefinitionReport):
        call(
            loop_stages.defined,
            card_id,
            report.description,
            report.acceptance_criteria,
            options.to_ready,
            options.for_review,
            report.too_big.proposed if report.too_big else (),
            report.too_big.reason if report.too_big else "",
        )
        return AttemptOutcome(Outcome.DONE)
    if isinstance(report, TriageReport):
        call(loop_stages.triaged, card_id, report.assignee, report.reason)
        return AttemptOutcome(Outcome.DONE, report.reason)
    if isinstance(report, ImplementationReport):
        return _record_work(board, lease, before, report)
    texts = dict(enumerate((item.text for item in criteria.listed(before.criteria)), 1))
    judged = {texts.get(one.criterion, ""): one.reason for one in report.criteria if one.is_met}
    call(loop_stages.verified, card_id, report.outcome, report.account(), judged, options.fix_attempts)
    return AttemptOutcome(Outcome.DONE, _VERDICTS[report.outcome].format(reason=report.reason))


def _saved_file(board: Board, lease: Lease) -> Path:
    return board.folder.local / "reports" / f"{lease.card}.json"


def record_or_save(
    board: Board, lease: Lease, before: Card, report: Report, options: RecordingOptions
) -> AttemptOutcome:
    """Raises ConflictError or MissingCardError if the card has left its agent."""
    for tries_left in reversed(range(_TRIES)):
        try:
            return record(board, lease, before, report, options)
        except (ConflictError, MissingCardError):
            raise
        except BoardError as error:
            cause = error
            if isinstance(error, PutBackError):
                break
            time.sleep(_PAUSE_S if tries_left else 0)
    # Pydantic's dump makes plain strings of messages, so their templates are taken from the report itself.
    templates = templates_of(vars(report))
    # Files on people's disks have the key "manner".
    saved = {
        "session": lease.session,
        "report": report.model_dump(),
        "manner": asdict(options),
        "templates": templates,
    }
    disk.replace_text(_saved_file(board, lease), json.dumps(saved))
    words = (
        Message("{cause} The agent's report is kept, and the next start writes it once the card is back.")
        if isinstance(cause, PutBackError)
        else Message("{cause} The agent's report is kept, and the next start writes it once that is mended.")
    )
    return AttemptOutcome(Outcome.UNRECORDED, words.format(cause=cause))


def saved_report(board: Board, lease: Lease) -> tuple[Report, RecordingOptions] | None:
    with suppress(FileNotFoundError, BoardError, ValueError, KeyError, TypeError):
        saved = json.loads(disk.read_text(_saved_file(board, lease)))
        if saved["session"] == lease.session:
            values = with_templates(saved["report"], saved.get("templates", ()))
            return reports.restored(lease.stage, values), RecordingOptions(**saved["manner"])
    return None
