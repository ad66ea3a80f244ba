"""Small projects, run by the real test runners under a watch."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from kanban_desktop.proof import runner_watch
from kanban_desktop.proof.results import RunnerReport, Selection
from kanban_desktop.workspace.check_profile import CheckCommand

TOOLS = Path(__file__).parents[2] / ".tools"
NODE_MODULES = TOOLS / "node" / "node_modules"
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS / "bin"), os.environ["PATH"]])


def needs(*programs):
    missing = [
        one for one in programs if not shutil.which(one, path=f"{PATH}{os.pathsep}{NODE_MODULES}/.bin")
    ]
    return pytest.mark.skipif(bool(missing), reason=f"scripts/install-test-tools brings {', '.join(missing)}")


@dataclass
class Watched:
    code: int
    output: str
    report: RunnerReport | None

    @property
    def outcomes(self):
        return {result.id: result.outcome for result in self.report.results}

    def __getitem__(self, test_id):
        return {result.id: result for result in self.report.results}[test_id]

    def only(self, *test_ids):
        return Selection(tests=tuple(self[one] for one in test_ids))


def files(*names):
    return Selection(files=frozenset(names))


class Project:
    def __init__(self, folder, texts):
        self.folder = folder / "my café"
        self.write(texts)

    def write(self, texts):
        for name, text in texts.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(dedent(text), encoding="utf-8")

    def with_node_modules(self):
        (self.folder / "node_modules").symlink_to(NODE_MODULES)
        return self

    def run(self, line, only=None, *, junit="", cwd="", **variables):
        command = CheckCommand.typed("tests", line).model_copy(update={"junit": junit, "cwd": cwd})
        unwanted = ("PYTEST_", "PYTHONPATH", "NODE_OPTIONS")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
        # The app's own pytest plugins would load Qt.
        ours = {"PATH": PATH, "CI": "true", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "NO_COLOR": "1"}
        scratch = Path(tempfile.mkdtemp(prefix="the app's scratch é ", dir=self.folder.parent))
        watch = runner_watch.watch(command, self.folder, inherited | ours | variables, scratch, only)
        process = subprocess.run(
            watch.words,
            cwd=self.folder / cwd,
            env=watch.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        for text in process.stdout.splitlines():
            watch.feed(text)
        print(process.stdout)
        return Watched(process.returncode, process.stdout, watch.report())
