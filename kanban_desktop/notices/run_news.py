"""Which notices a run's status calls for. They are in English, as commands and the board's files are."""

from collections.abc import Iterator

from kanban_desktop.loop import morning_brief
from kanban_desktop.loop.morning_brief import BriefItem
from kanban_desktop.loop.status import NOTE_LENGTH, RunEnding, RunStatus
from kanban_desktop.model.card import short_id
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import shortened
from kanban_desktop.notices.phone_notice import NoticeKind, PhoneNotice

_TITLE_LENGTH, _CARDS_IN_A_SECTION = 100, 10
_OF_SECTION = {
    "questions": (NoticeKind.QUESTION, "a card asks a question"),
    "failed": (NoticeKind.FAILURE, "a card failed"),
}


def _card(card_id: str, title: str) -> str:
    return f"{short_id(card_id)} {shortened(title, _TITLE_LENGTH)}"


class RunNews:
    """Of one run. Each thing is told once."""

    def __init__(self, project_name: str) -> None:
        self._name, self._last = project_name, RunStatus(0)
        self._told: dict[str, BriefItem] = {}

    def in_status(self, status: RunStatus, board: Snapshot, now: int) -> list[PhoneNotice]:
        last, self._last = self._last, status
        notices = list(self._requests(status, last, now))
        has_ended = bool(status.ended and not last.ended)
        if status.totals.last_of_card is not last.totals.last_of_card or status.retrying != last.retrying:
            notices += self._of_cards(status, board)
        if status.idle_after != last.idle_after:
            notices.append(self._no_work("The loop has no work left, and waits for more."))
        if has_ended:
            notices += self._of_end(status, board)
        return notices

    def _notice(self, kind: NoticeKind, title: str, *lines: str) -> PhoneNotice:
        return PhoneNotice((kind,), f"{self._name}: {title}", "\n".join(lines))

    def _no_work(self, text: str) -> PhoneNotice:
        return self._notice(NoticeKind.NO_WORK, "no work", text)

    def _requests(self, status: RunStatus, last: RunStatus, now: int) -> Iterator[PhoneNotice]:
        known = [job.live.request for job in last.working if job.live]
        for job in status.working:
            if job.live and (request := job.live.request) and request not in known:
                yield self._notice(
                    NoticeKind.PERMISSION,
                    f"{job.agent} asks for permission",
                    _card(job.card, job.title),
                    shortened(request.text, NOTE_LENGTH),
                    f"Answer in the window by {time_of_day(request.refused_at, now)}, or it is refused.",
                )

    def _of_cards(self, status: RunStatus, board: Snapshot) -> list[PhoneNotice]:
        """By the state that a card is left in, since a failure that is about to be retried is no news."""
        now = {
            item.card: item
            for item in morning_brief.items_of(status, board)
            if item.section in _OF_SECTION and item.card not in status.retrying
        }
        new = [item for item in now.values() if self._told.get(item.card) != item]
        self._told = now
        return [self._notice(*_OF_SECTION[one.section], _card(one.card, one.title), one.note) for one in new]

    def _of_end(self, status: RunStatus, board: Snapshot) -> Iterator[PhoneNotice]:
        if status.totals.last_of_card or status.ended not in (RunEnding.FINISHED, RunEnding.CANCELLED):
            kinds = [NoticeKind.BRIEF]
            if status.ended is RunEnding.FAILED:
                kinds.append(NoticeKind.FAILURE)
            yield PhoneNotice(tuple(kinds), f"{self._name}: the brief", _brief_text(status, board))
        elif status.ended is RunEnding.FINISHED and status.whole_board:
            yield self._no_work(f"The loop found nothing to do. {status.reason}")


def _brief_text(status: RunStatus, board: Snapshot) -> str:
    """What matters most comes first, since a service may take only the start."""
    brief = morning_brief.brief_in(morning_brief.report_of(status, board))
    lines = [shortened(brief.headline, NOTE_LENGTH), status.tally()]
    lines += [f"Warning: {shortened(warning, NOTE_LENGTH)}" for warning in brief.warnings]
    for section, heading in morning_brief.SECTIONS.items():
        if items := [one for one in brief.items if one.section == section]:
            lines += ["", heading]
            for one in items[:_CARDS_IN_A_SECTION]:
                lines.append(": ".join(filter(None, [_card(one.card, one.title), one.note])))
            if len(items) > _CARDS_IN_A_SECTION:
                lines.append(f"and {len(items) - _CARDS_IN_A_SECTION} more")
    return "\n".join(lines)
