"""One turn of a real driver, against a process that prints what a CLI once did."""

import asyncio
import sys
from typing import NamedTuple

from kanban_desktop.agents.claude import Claude
from kanban_desktop.agents.copilot import Copilot
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.events import TurnEnded
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.session import AgentSession, LaunchSpec
from kanban_desktop.agents.transcript import Transcript, read_tail
from kanban_desktop.sandbox.confinement import SandboxSpec
from kanban_desktop.settings.files import Settings
from tests.helpers import ROOT

CAPTURES = ROOT / "tests" / "data" / "transcripts"
DRIVERS = {"claude": Claude(), "copilot": Copilot()}
_REPLAY = """
import pathlib, sys, time
case = pathlib.Path(sys.argv[1])
for suffix, stream in ((".stdout", sys.stdout), (".stderr", sys.stderr)):
    if case.with_suffix(suffix).exists():
        stream.buffer.write(case.with_suffix(suffix).read_bytes()); stream.flush()
code = case.read_text().strip()
time.sleep(300) if code == "hang" else sys.exit(int(code) % 256)
"""


class Played(NamedTuple):
    ended: TurnEnded
    events: list
    lines: list


def turn_of(agent, folder, **request):
    async def take():
        request_ = AgentRequest(**{"access": Access.EDIT, "folder": folder} | request)
        session = AgentSession(agent, request_, Transcript(folder / "log", folder), asyncio.Event())
        return [
            event
            async for event in session.turn(
                "Go.", LaunchSpec(folder, "s-test", {}, Settings(), SandboxSpec(None, folder))
            )
        ]

    *events, ended = asyncio.run(take())
    return Played(ended, events, [tuple(line) for line in read_tail(folder / "log").lines])


def replayed(case, folder, driver=None):
    """`case` is the capture's .exit file."""
    driver = driver or DRIVERS[case.parent.name]
    return turn_of(Agent(driver, (sys.executable, "-c", _REPLAY, str(case))), folder)


def played(driver, lines, folder):
    (folder / "case.stdout").write_text("\n".join(lines) + "\n")
    (folder / "case.exit").write_text("0")
    return replayed(folder / "case.exit", folder, driver)
