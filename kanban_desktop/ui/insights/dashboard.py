"""The figures, each in a panel that says in words what its chart shows."""

from datetime import date
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from kanban_desktop.insights.figures import FEWEST_CARDS, FEWEST_DAYS, FEWEST_DAYS_TO_FORECAST, TRIALS
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ui import theme
from kanban_desktop.ui.insights.charts import Chart
from kanban_desktop.ui.parts.controls import Elided, frame, label, refill, row
from kanban_desktop.ui.parts.panel import Panel
from kanban_desktop.ui.parts.table import Table
from kanban_desktop.ui.parts.times import day_of

Json = dict[str, Any]
_TITLES = {
    "flow": "Cumulative flow",
    "forecast": "Forecast",
    "cycle_time": "Cycle time",
    "throughput": "Throughput",
    "ageing": "Ageing work in progress",
    "waiting": "Waiting for a person",
}
_INKS = {"backlog": "faint", "ready": "muted", "in-progress": "accent", "verify": "amber", "done": "green"}
_WAITS = {"question": "For an answer", "review": "For a review", "failure": "After a failure"}
_SCORES = (
    "Agent",
    "Model",
    "Dispatches",
    "Passed at first try",
    "Sent back",
    "Median implementation",
    "Time",
)
_OLDEST_SHOWN = 8


def _score(one: Json) -> list[str]:
    tries, built = one["first_tries"], one["implementations"]
    # A share of two or three tries would claim more than they show.
    share = f"{one['first_try_rate']:.0%} · " if tries >= FEWEST_CARDS else ""
    return [
        one["agent"],
        one["model"] or "Its default",
        f"{one['dispatches']:,}",
        share + f"{one['first_try_passed']:,} of {tries:,}" if tries else "No checks ran",
        f"{one['rework']:,} of {built:,}" if built else "–",
        f"{in_words(one['median_implementation_ms'])} (n = {built:,})" if built else "–",
        in_words(one["total_ms"]),
    ]


class Dashboard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Json, Columns] | None = None
        self._legend, grid = row(spacing=4), QGridLayout()
        self.charts = {name: Chart(title) for name, title in _TITLES.items()}
        self.panels = {
            name: Panel(title, self.charts[name], *[frame(self._legend)] if name == "flow" else ())
            for name, title in _TITLES.items()
        }
        for place, panel in enumerate(self.panels.values()):
            grid.addWidget(panel, place // 2, place % 2)
            grid.setColumnStretch(place % 2, 1)
        self.scorecard = Table("Agent scorecard", _SCORES, names=2)
        self.panels["agents"] = Panel("Agent scorecard", self.scorecard)
        grid.addWidget(self.panels["agents"], 3, 0, 1, 2)
        grid.setRowStretch(4, 1)
        grid.setSpacing(12)
        grid.setContentsMargins(0, 0, 0, 0)
        self.setLayout(grid)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and (shown := getattr(self, "_shown", None)):
            self.show_figures(*shown)

    def _say(self, name: str, words: str, *, drawn: object) -> Chart | None:
        self.panels[name].summary.setText(words)
        self.charts[name].setAccessibleDescription(words)
        self.charts[name].setVisible(bool(drawn))
        return self.charts[name] if drawn else None

    def _flow(self, flow: Json, columns: Columns) -> None:
        few = f"Too little history. This needs {FEWEST_DAYS} days."
        words = "The cards in each column at the end of each day." if flow["enough"] else few
        inks = [_INKS.get(columns.showing(one["id"]).acts_as, "accent_hover") for one in flow["columns"]]
        keys: list[QWidget] = []
        for one, ink in zip(flow["columns"], inks, strict=True):
            (dot := label("●")).setStyleSheet(f"color: {theme.color(ink).name()}")
            keys += [dot, Elided(shortened(one["title"], 16), "small")]
        refill(self._legend, keys)
        if chart := self._say("flow", words, drawn=flow["enough"]):
            chart.flow(flow, inks)

    def _forecast(self, forecast: Json) -> None:
        days = FEWEST_DAYS_TO_FORECAST
        words = f"Too little history. This needs {days} whole days, and {FEWEST_CARDS} finished cards."
        if not forecast["open"]:
            words = "No card is open."
        elif forecast["enough"] and not forecast["p85"]:
            words = "At this pace, the open cards may take more than ten years."
        elif forecast["enough"]:
            likely, safe = (day_of(date.fromisoformat(forecast[key])) for key in ("p50", "p85"))
            words = (
                f"{counted(forecast['open'], 'open card')}: 50% by {likely}, 85% by {safe}, if none is added."
            )
            words += " " + f"From {TRIALS:,} trials on the last {forecast['sample_days']:,} days."
        if chart := self._say("forecast", words, drawn=forecast["p85"]):
            chart.forecast(forecast)

    def _cycle_time(self, cycle: Json) -> None:
        words = f"Too little history. This needs {FEWEST_CARDS} cards that were started and finished."
        if cycle["enough"]:
            half, most, nearly_all = (in_words(cycle[f"p{share}_ms"]) for share in (50, 85, 95))
            words = f"Of {cycle['count']:,} cards, 50% took up to {half}, 85% {most} and 95% {nearly_all}."
        if chart := self._say("cycle_time", words, drawn=cycle["enough"]):
            chart.cycle_time(cycle)

    def _throughput(self, finished: Json) -> None:
        few = f"Too little history. This needs {FEWEST_DAYS} days, and a finished card."
        if chart := self._say("throughput", few, drawn=finished["enough"]):
            bar = "Each bar is a day." if chart.throughput(finished) == 1 else "Each bar is a week."
            total = f"{counted(finished['total'], 'card')} finished in {len(finished['days']):,} days."
            self._say("throughput", f"{total} {bar}", drawn=True)

    def _ageing(self, cards: list[Json], usual: int | None, columns: Columns) -> None:
        def bar(one: Json) -> tuple[str, int, str, str]:
            age, column = in_words(one["age_ms"]), columns.showing(one["column"]).title
            since = (
                f"In {column}. Started at least {age} ago."
                if one["at_least"]
                else f"In {column}. Started {age} ago."
            )
            ink = "amber" if usual and one["age_ms"] > usual else "accent"
            return one["title"], one["age_ms"], ink, f"{shortened(one['title'], 80)}\n{since}"

        words = (
            f"{counted(len(cards), 'card')} in progress, the oldest first."
            if cards
            else "No card is in progress."
        )
        if usual and (late := sum(one["age_ms"] > usual for one in cards)):
            words += " " + f"Older than 85% of finished cards became: {late:,}."
        if chart := self._say("ageing", words, drawn=cards):
            chart.bars(list(map(bar, cards[:_OLDEST_SHOWN])), (usual, "85%") if usual else None)

    def _waiting(self, waits: list[Json]) -> None:
        def bar(one: Json) -> tuple[str, int, str, str]:
            total, median = in_words(one["total_ms"]), in_words(one["median_ms"])
            meaning = f"{total} in all, over {counted(one['count'], 'wait')}. The median was {median}."
            return _WAITS[one["kind"]], one["total_ms"], "amber", meaning

        bars = [bar(one) for one in waits if one["count"]]
        total = in_words(sum(one["total_ms"] for one in waits))
        words = f"Cards waited {total} in all." if bars else "No card has waited for a person."
        if chart := self._say("waiting", words, drawn=bars):
            chart.bars(bars)

    def show_figures(self, figures: Json, columns: Columns) -> None:
        self._shown = figures, columns
        self._flow(figures["flow"], columns)
        self._forecast(figures["forecast"])
        self._cycle_time(figures["cycle_time"])
        self._throughput(figures["throughput"])
        self._ageing(figures["ageing"], figures["cycle_time"]["p85_ms"], columns)
        self._waiting(figures["waiting"])
        self.scorecard.show_rows(list(map(_score, figures["agents"])))
        about = "A first try passes if the app's own checks prove a card's first implementation."
        self.panels["agents"].summary.setText(
            about if figures["agents"] else "The loop has not run an agent yet."
        )
