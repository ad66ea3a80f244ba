"""What the app asks of a run, and the file in which the run answers."""

import os
from contextlib import suppress
from json import dumps, load

# By name, since tests replace these in their modules.
from os import getpid, write
from os.path import normcase, realpath
from time import time


class Request:
    folder = None
    added = None
    is_narrowed = False

    @classmethod
    def read(cls, folder):
        if cls.folder:
            return
        with open(os.path.join(folder, "request.json"), encoding="ascii") as file:
            request = load(file)
        only = request["only"] or {"files": [], "tests": {}}
        cls.folder, cls.added, cls.is_narrowed = folder, request["added"], bool(request["only"])
        cls._files = set(map(normcase, only["files"]))
        cls._tests = {normcase(file): set(names) for file, names in only["tests"].items()}

    @classmethod
    def wants_file(cls, file):
        file = normcase(realpath(file))
        return file in cls._files or file in cls._tests

    @classmethod
    def wants(cls, file, name):
        file = normcase(realpath(file))
        return file in cls._files or name in cls._tests.get(file, ())


def _clean_environment():
    for name, added in Request.added.items():
        value = os.environ.get(name, "")
        if added not in value:
            continue
        separator = " " if name == "NODE_OPTIONS" else os.pathsep
        rest = value.replace(added + separator, "").replace(separator + added, "").replace(added, "")
        if rest:
            os.environ[name] = rest
        else:
            del os.environ[name]


class Journal:
    # While a runner is at work, any other in this process was started by a test.
    is_open = False

    def __init__(self):
        Journal.is_open = True
        _clean_environment()
        self._pid, self._file = getpid(), None

    def start(self, runner):
        """Nothing is written before this, so that `pytest --version` is no run."""
        name = os.path.join(Request.folder, "runs", f"{time():020.6f}-{self._pid}.jsonl")
        with suppress(OSError):
            self._file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.write("start", runner=runner)

    def write(self, event, **values):
        # A test's forked child may run on into the runner's code.
        if self._file is not None and getpid() == self._pid:
            with suppress(OSError):
                write(self._file, dumps({"event": event, **values}).encode() + b"\n")

    def close(self, is_complete):
        self.write("end", is_complete=bool(is_complete))
        if self._file is not None:
            with suppress(OSError):
                os.close(self._file)
        self._file, Journal.is_open = None, False
