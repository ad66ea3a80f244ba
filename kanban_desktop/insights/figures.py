"""The figures of Insights, as the JSON that the window draws and `kanban insights` prints. It is public."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from typing import Annotated, Any

from kanban_desktop.insights import board_history
from kanban_desktop.insights.board_history import BoardHistory
from kanban_desktop.insights.card_lifecycle import CardLifecycle, WaitKind, lifecycles_of
from kanban_desktop.model import spending
from kanban_desktop.model.clock import local
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.state_history import StepKind
from kanban_desktop.model.time_spent import TimeSpan
from kanban_desktop.model.vocabulary import AGENT_STAGES, ProofState, Stage
from kanban_desktop.ops.declarations import Help, Reading, reads

Json = dict[str, Any]
DAYS = 90
FEWEST_DAYS, FEWEST_CARDS, FEWEST_DAYS_TO_FORECAST = 3, 5, 7
TRIALS, _HORIZON_DAYS, _LONGEST_DAYS = 2000, 3650, 3650


def percentile(ordered: Sequence[int], share: int) -> int:
    """By nearest rank, so that it is always a value which occurred."""
    return ordered[math.ceil(share * len(ordered) / 100) - 1]


def start_of(day: date) -> int:
    return round(datetime.combine(day, time()).timestamp() * 1000)


class Period:
    """Whole local days up to today, from no earlier than the journal's beginning."""

    def __init__(self, history: BoardHistory, days: int) -> None:
        self.now, today = history.now, local(history.now).date()
        known = 0 if history.begins_at is None else (today - local(history.begins_at).date()).days + 1
        count = min(known, days or known, _LONGEST_DAYS)
        self.days = [today - timedelta(back) for back in reversed(range(count))]
        self._starts = list(map(start_of, self.days))
        self.start = self._starts[0] if count else history.now

    def day_of(self, moment: int) -> int:
        """-1 before the period."""
        return bisect_right(self._starts, moment) - 1


def _flow(history: BoardHistory, lifecycles: Iterable[CardLifecycle], period: Period) -> Json:
    if len(period.days) < FEWEST_DAYS:
        return {"enough": False, "days": [], "columns": []}
    changes = {column.id: [0] * len(period.days) for column in history.board.columns}
    for lifecycle in lifecycles:
        before = ""
        for at, column in lifecycle.places:
            day = max(period.day_of(at), 0)
            for where, step in ((before, -1), (column, 1)):
                if where:
                    changes[where][day] += step
            before = column
    columns = [
        {"id": column.id, "title": column.title, "counts": list(accumulate(changes[column.id]))}
        for column in history.board.columns
    ]
    return {"enough": True, "days": list(map(str, period.days)), "columns": columns}


def _cycle_time(lifecycles: Iterable[CardLifecycle], period: Period) -> Json:
    cards = sorted(
        (lifecycle.finished, lifecycle.finished - lifecycle.started, lifecycle.id, lifecycle.title)
        for lifecycle in lifecycles
        if lifecycle.finished
        and lifecycle.finished >= period.start
        and lifecycle.started
        and lifecycle.start_is_known
    )
    ordered, enough = sorted(ms for _, ms, _, _ in cards), len(cards) >= FEWEST_CARDS
    return {
        "enough": enough,
        "count": len(cards),
        **{f"p{share}_ms": percentile(ordered, share) if enough else None for share in (50, 85, 95)},
        "cards": [{"id": card, "title": title, "finished_at": at, "ms": ms} for at, ms, card, title in cards],
    }


def throughput(lifecycles: Iterable[CardLifecycle], period: Period) -> Json:
    counts = [0] * len(period.days)
    for lifecycle in lifecycles:
        if lifecycle.finished and (day := period.day_of(lifecycle.finished)) >= 0:
            counts[day] += 1
    enough = len(counts) >= FEWEST_DAYS and any(counts)
    return {"enough": enough, "total": sum(counts), "days": list(map(str, period.days)), "counts": counts}


def ageing(lifecycles: Iterable[CardLifecycle], now: int) -> list[Json]:
    started = sorted(
        (lifecycle.started or now, lifecycle.id, lifecycle)
        for lifecycle in lifecycles
        if lifecycle.is_in_progress
    )
    return [
        {
            "id": card,
            "title": lifecycle.title,
            "column": lifecycle.places[-1][1],
            "age_ms": now - at,
            "at_least": not lifecycle.start_is_known,
        }
        for at, card, lifecycle in started
    ]


def _waiting(lifecycles: Iterable[CardLifecycle], period: Period) -> list[Json]:
    lengths = defaultdict(list)
    for kind, start, end in (wait for lifecycle in lifecycles for wait in lifecycle.waits):
        if end > (start := max(start, period.start)):
            lengths[kind].append(end - start)
    return [
        {
            "kind": kind,
            "count": len(found),
            "total_ms": sum(found),
            "median_ms": percentile(found, 50) if found else None,
        }
        for kind, found in ((kind, sorted(lengths[kind])) for kind in WaitKind)
    ]


def _days_needed(daily: Sequence[int], cards: int) -> list[int]:
    """For each trial, in order. Seeded, so that the same history gives the same dates."""
    import numpy

    draw, done, needed = numpy.random.default_rng(0), numpy.zeros(TRIALS, int), numpy.ones(TRIALS, int)
    for _ in range(_HORIZON_DAYS):
        done += draw.choice(daily, TRIALS)
        if not (unfinished := done < cards).any():
            break
        needed += unfinished
    return sorted(needed.tolist())


def _forecast(daily: Sequence[int], cards: int, today: date) -> Json:
    """`daily` leaves out today, which is not over."""
    enough = len(daily) >= FEWEST_DAYS_TO_FORECAST and sum(daily) >= FEWEST_CARDS
    needed = _days_needed(daily, cards) if enough and cards else []

    def day(share: int) -> str | None:
        days = percentile(needed, share) if needed else math.inf
        return str(today + timedelta(days)) if days <= _HORIZON_DAYS else None

    chances = {days: 100 * place / TRIALS for place, days in enumerate(needed, 1) if days <= _HORIZON_DAYS}
    return {
        "enough": enough,
        "open": cards,
        "sample_days": len(daily),
        "p50": day(50),
        "p85": day(85),
        "chances": [
            {"day": str(today + timedelta(days)), "percent": share} for days, share in chances.items()
        ],
    }


def _scorecard(history: BoardHistory, period: Period) -> list[Json]:
    groups = defaultdict(list)
    for span in (TimeSpan(*values) for card in history.trails for values in card.stints):
        if span.kind in AGENT_STAGES and span.start >= period.start:
            groups[span.who, span.model].append(span)

    def row(agent: str, model: str, spans: list[TimeSpan]) -> Json:
        tries = [span.first_try for span in spans if span.first_try]
        built = sorted(span.end - span.start for span in spans if span.kind == Stage.IMPLEMENTATION)
        return {
            "agent": agent,
            "model": model or None,
            "dispatches": sum(span.dispatches for span in spans),
            "implementations": len(built),
            "first_tries": len(tries),
            "first_try_passed": tries.count(ProofState.PASSED),
            "first_try_unproven": tries.count(ProofState.UNPROVEN),
            "first_try_rate": tries.count(ProofState.PASSED) / len(tries) if tries else None,
            "rework": sum(span.rework for span in spans),
            "median_implementation_ms": percentile(built, 50) if built else None,
            "total_ms": sum(span.end - span.start for span in spans),
            **spending.total(span.spent for span in spans)._asdict(),
        }

    return sorted(
        (row(*key, spans) for key, spans in sorted(groups.items())), key=lambda score: -score["dispatches"]
    )


def figures_of(history: BoardHistory, days: int = DAYS) -> Json:
    lifecycles, period = lifecycles_of(history), Period(history, days)
    finished = throughput(lifecycles, period)
    return {
        "generated_at": history.now,
        "from": period.start,
        "days": len(period.days),
        "cards": len(history.trails),
        "cards_from_before": sum(card.steps[0][1] == StepKind.SEEN for card in history.trails),
        "flow": _flow(history, lifecycles, period),
        "cycle_time": _cycle_time(lifecycles, period),
        "throughput": finished,
        "ageing": ageing(lifecycles, history.now),
        "waiting": _waiting(lifecycles, period),
        "forecast": _forecast(
            finished["counts"][:-1],
            sum(lifecycle.is_open for lifecycle in lifecycles),
            local(history.now).date(),
        ),
        "agents": _scorecard(history, period),
    }


@reads("insights.get", "insights")
def insights(
    reading: Reading,
    days: Annotated[
        int, Help(f"how many days to look back; {DAYS} by default, 0 for all", ("--days",))
    ] = DAYS,
) -> Json:
    """Show how work flows, when the open cards may be done, and how each agent fares."""
    if days < 0:
        raise UsageError("--days takes a number from 0.")
    return figures_of(board_history.read.function(reading), days)
