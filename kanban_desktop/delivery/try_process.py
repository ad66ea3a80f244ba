"""Try it: the project's run command in a card's worktree, from its start until nothing of it is left."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic

from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.delivery import project_commands, running_marks, worktree_admin
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.delivery.try_litter import TryLitter
from kanban_desktop.model import sandboxing
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable
from kanban_desktop.ops.board import Board
from kanban_desktop.process import served_address, start
from kanban_desktop.process.process_tree import ProcessTree
from kanban_desktop.projects.run_proposal import PORT
from kanban_desktop.sandbox import refusals
from kanban_desktop.workspace import approvals
from kanban_desktop.workspace.check_profile import CheckCommand

_TICK_S, _TICK_WHEN_SERVING_S = 0.2, 1.0
# A program that serves no address has started by then.
_LONGEST_START_S = 15.0
_LINES_KEPT = 100
_MOST_LOGGED_CHARACTERS = 50_000_000


def _approved_command(context: JobContext) -> CheckCommand:
    if not (command := approvals.run_of(context.settings)):
        raise BoardError(Message("The project has no run command. Set `worktrees.run`."))
    if not approvals.allows_run(context.folder, context.settings):
        raise BoardError(Message("You have not approved the run command: {command}", command=command.text))
    return command


def _with_port(command: CheckCommand, port: int) -> CheckCommand:
    # The app opens the browser, and Python would hold its output back from a pipe.
    variables = {"PORT": PORT, "BROWSER": "none", "PYTHONUNBUFFERED": "1", **command.env}
    return command.model_copy(
        update={
            "args": [word.replace(PORT, str(port)) for word in command.args],
            "env": {name: value.replace(PORT, str(port)) for name, value in variables.items()},
        }
    )


class TryProcess:
    """`run` blocks, and calls `on_started` and `on_address` on its thread."""

    def __init__(
        self, context: JobContext, on_started: Callable[[], object], on_address: Callable[[str], object]
    ) -> None:
        self._context, self._on_started, self._on_address = context, on_started, on_address
        self._port = served_address.free_port()
        self._finder = served_address.AddressFinder(self._port)
        self._tail = deque[str](maxlen=_LINES_KEPT)
        self._logged_characters = 0

    def run(self, board: Board, card: Summary) -> int | None:
        """The exit code, or None if it was stopped. Raises StoppedError if that came before its start."""
        context, command = self._context, _approved_command(self._context)
        folder = worktree_admin.repair(board, card.id, context).folder
        branch = CardWorkspace(board.folder, card).branch
        assert branch, "a card without a branch has no worktree to repair"
        litter = TryLitter(branch, context)
        try:
            with (
                running_marks.marked(context.folder, "try", card.id, context.session),
                self._started(command, folder) as started,
            ):
                return self._watch(*started, folder, litter)
        finally:
            litter.settle()

    @contextmanager
    def _started(self, command: CheckCommand, folder: Path) -> Iterator[tuple[start.Running, ProcessTree]]:
        context = self._context
        spec, command = context.sandbox_spec(folder), _with_port(command, self._port)
        with project_commands.placed(command, spec, context, in_ci=False) as placement:
            context.check_stop()
            context.write(OutputKind.RUN, command.model_copy(update={"env": {}}).text)
            words, sandbox = placement.command.words, placement.confinement.sandbox
            try:
                launch = start.prepare(words, folder, environment=placement.variables, sandbox=sandbox)
                process = start.begin(launch, holds_input=True)
            except (OSError, ValueError) as error:
                raise BoardError(Message("It could not be started: {error}.", error=error)) from error
            tree = ProcessTree(project_commands.marks(context.folder, context.session), process.pid)
            arguments = (process.stdout, self._tail, self._log)
            pump = threading.Thread(
                target=project_commands.pump, args=arguments, name="try-output", daemon=True
            )
            pump.start()
            try:
                self._on_started()
                yield process, tree
            finally:
                has_failed = bool(process.poll())
                tree.end()
                process.wait()
                if process.stdin:
                    process.stdin.close()
                pump.join(2)
            output = printable("\n".join(self._tail.copy()))
            if has_failed and (refused := refusals.found_in(output, placement.confinement)):
                context.error(sandboxing.account_of(refused))

    def _log(self, texts: list[str]) -> None:
        for text in texts:
            if "://" in text:
                self._finder.read(printable(text))
        if self._logged_characters < _MOST_LOGGED_CHARACTERS:
            self._logged_characters += sum(map(len, texts))
            self._context.transcript.write(OutputLine(OutputKind.OUTPUT, text) for text in texts)
            if self._logged_characters >= _MOST_LOGGED_CHARACTERS:
                with suppress(BoardError):
                    self._context.note(Message("The log is full. The program goes on."))

    def _address(self, tree: ProcessTree) -> str:
        listening = tree.listening()
        # A container's port is held by its daemon, which is no part of the tree.
        if not listening and served_address.is_answering(self._port):
            listening = {self._port: "127.0.0.1"}
        return self._finder.choose(listening, monotonic())

    def _watch(
        self, process: start.Running, tree: ProcessTree, folder: Path, litter: TryLitter
    ) -> int | None:
        address, is_starting, start_ends = "", True, monotonic() + _LONGEST_START_S
        while True:
            is_stopped = self._context.stop.wait(_TICK_WHEN_SERVING_S if address else _TICK_S)
            if not folder.is_dir():
                return None
            tree.look()
            exit_code = process.poll()
            has_ended = is_stopped or exit_code is not None
            found = "" if address or has_ended else self._address(tree)
            # Git may stumble over a file that the program is just replacing, which must not end it.
            with suppress(BoardError):
                if is_starting and (found or has_ended or monotonic() > start_ends):
                    litter.claim_all_new()
                    is_starting = False
                litter.claim_written(tree.files_being_written())
            if has_ended:
                return exit_code
            if found:
                self._on_address(address := found)
