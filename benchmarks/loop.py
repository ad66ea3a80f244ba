"""The loop in the window, with scripted agents."""

from collections.abc import Iterator
from statistics import median

from benchmarks.boards import scratch
from benchmarks.figures import Figure, probed, span, within

# The window keeps the end of each agent's output, and fills that within the first seconds.
_FLAT_MB = 10


def streaming() -> Iterator[Figure]:
    found = probed("streaming", scratch() / "streaming")
    rate, pause, grown = found["megabytes_a_second"], found["longest_pause"], found["grown_megabytes"]
    yield Figure(
        f"Four agents print {rate:.1f} MB a second: longest pause", span(pause), "50 ms", pause <= 0.05
    )
    yield Figure("Memory, from the 5th second to the 25th", f"{grown:+.1f} MB", "flat", grown < _FLAT_MB)


def dispatching() -> Iterator[Figure]:
    found = probed("dispatching", scratch() / "dispatching")
    yield within("From a definition's or triage's end to the next agent's start", found["dispatch"], 0.1)
    yield Figure(
        "From an implementation's, through an empty checks step and two moves", span(median(found["card"]))
    )
    yield within("Stop, until a cooperative agent is gone and the run has ended", found["stop"], 1)
