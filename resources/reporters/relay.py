"""Stands before `go` and `cargo`: `relay.py PROGRAM ARGUMENTS...`. It runs on the app's own Python.

For `test` it asks for the program's machine-readable output, records that for the app, and shows what the
program would have shown. Anything else is passed on untouched.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

DRAIN_S = 3
SCRATCH = Path(__file__).parent
REQUEST = json.loads((SCRATCH / "request.json").read_text(encoding="ascii"))


def clean_environment():
    variables = dict(os.environ)
    for name, added in REQUEST["added"].items():
        if added in variables.get(name, ""):
            separator = " " if name == "NODE_OPTIONS" else os.pathsep
            rest = variables.pop(name).replace(added + separator, "").replace(separator + added, "")
            if rest != added:
                variables[name] = rest
    return variables


def ask(*words):
    return subprocess.run(
        words, env=clean_environment(), stdin=subprocess.DEVNULL, capture_output=True
    ).stdout


def as_object(line):
    try:
        found = json.loads(line) if line.startswith("{") else None
    except ValueError:
        return {}
    return found or {}


class Go:
    def __init__(self, program, arguments):
        self.program, self.arguments = program, arguments
        self.folder, self.held = [], defaultdict(list)
        # -C comes before all other flags, on either side of the subcommand.
        for index in (0, 1):
            word = "".join(arguments[index : index + 1])
            if word == "-C" or word.startswith("-C="):
                end = index + (2 if word == "-C" else 1)
                self.folder, self.arguments = arguments[index:end], arguments[:index] + arguments[end:]
                break
        given = [*os.environ.get("GOFLAGS", "").split(), *self.arguments]
        self.flags = {
            word.lstrip("-").removeprefix("test.").partition("=")[0]
            for word in given
            if word.startswith("-") and not word.endswith("=false")
        }

    def runs_tests(self):
        return self.arguments[:1] == ["test"] and not self.flags & {"c", "n", "list", "h", "help", "fuzz"}

    def words(self):
        added = ["-json", "-failfast=false"] if "failfast" in self.flags else ["-json"]
        # A later step may hold the coverage profile to a threshold.
        if REQUEST["go"] is not None and not self.flags & {"run", "coverprofile"}:
            added.append(f"-run=^({'|'.join(REQUEST['go'])})$")
        rest = [word for word in self.arguments[1:] if not re.fullmatch(r"--?failfast(=true)?", word)]
        return [self.program, "test", *self.folder, *added, *rest]

    def shown(self, line):
        event = as_object(line)
        if "Action" not in event:
            return line
        package, test, output = event.get("Package"), event.get("Test", ""), event.get("Output", "")
        if "json" in self.flags:
            return line
        if not package or self.flags & {"v", "bench"}:
            return output
        # Without -v, Go shows the output of what failed.
        key = package, test.partition("/")[0]
        if output and not output.startswith("=== ") and not output.lstrip().startswith("--- PASS"):
            self.held[key].append(output)
        if event["Action"] not in ("pass", "fail", "skip") or "/" in test:
            return ""
        if test:
            lines = self.held.pop(key, [])
            return "".join(lines) if event["Action"] == "fail" else ""
        keys = sorted((one for one in self.held if one[0] == package), key=lambda one: not one[1])
        lines = [text for one in keys for text in self.held.pop(one)]
        return "".join(lines if event["Action"] == "fail" else lines[-1:])

    def closing(self):
        """Go names a package by its import path, and the app needs its folder."""
        listed = ask(self.program, "list", *self.folder, "-m", "-f", "{{.Path}}\t{{.Dir}}")
        modules = dict(line.split("\t", 1) for line in os.fsdecode(listed).splitlines() if "\t" in line)
        moved = "".join(self.folder[-1:]).removeprefix("-C=")
        return {"modules": modules, "cwd": os.path.abspath(moved)}


class Cargo:
    # Options before which a word is their value.
    WITH_VALUE = frozenset((
        *("-p", "--package", "--exclude", "-F", "--features", "-j", "--jobs", "--profile", "--target"),
        *("--target-dir", "--manifest-path", "--color", "--config", "-Z", "-C", "--message-format"),
        *("--test", "--bin", "--example", "--bench", "--test-threads", "--skip", "--format"),
    ))  # fmt: skip
    TARGETS = frozenset((
        *("--lib", "--bin", "--bins", "--test", "--tests", "--example", "--examples", "--bench", "--benches"),
        *("--all-targets", "--doc"),
    ))  # fmt: skip

    def __init__(self, program, arguments):
        self.program = program
        end = arguments.index("--") if "--" in arguments else len(arguments)
        # Quiet, it prints a dot for each test.
        self.own = [word for word in arguments[:end] if word not in ("-q", "--quiet")]
        self.of_tests = [word for word in arguments[end + 1 :] if word not in ("-q", "--quiet")]
        self.of_tests = [re.sub(r"^(--format=)?terse$", r"\1pretty", word) for word in self.of_tests]
        self.flags = {word.partition("=")[0] for word in self.own if word.startswith("-")}

    def operands(self, words):
        pairs = zip(["", *words], words, strict=False)
        return [word for before, word in pairs if word[:1] not in "-+" and before not in self.WITH_VALUE]

    def runs_tests(self):
        is_test = self.operands(self.own)[:1] in (["test"], ["t"])
        return is_test and not {*self.flags, *self.of_tests} & {"--no-run", "--list", "-h", "--help"}

    def metadata(self):
        toolchain = [word for word in self.own[:1] if word.startswith("+")]
        given = " ".join(self.own)
        if "--manifest-path" in given or "-C" in self.flags:
            return {}
        return as_object(
            ask(self.program, *toolchain, "metadata", "--no-deps", "--format-version=1").decode()
        )

    def narrowing(self):
        """Cargo's options, and filters for the test programs."""
        wanted = REQUEST["cargo"]
        has_filter = (
            len(self.operands(self.own)) > 1 or self.operands(self.of_tests) or "--exact" in self.of_tests
        )
        if wanted is None or not (metadata := self.metadata()):
            return [], []
        packages = metadata["packages"]
        manifests = [Path(package["manifest_path"]).read_bytes() for package in packages]
        # A test program with a main of its own may refuse a filter.
        takes_filters = not has_filter and not any(
            re.search(rb"harness\s*=\s*false", one) for one in manifests
        )
        filters = wanted["filters"] if takes_filters else []
        takes_all = len(packages) == 1 or (
            self.flags & {"--workspace", "--all"} and "--exclude" not in self.flags
        )
        if not takes_all or self.flags & self.TARGETS:
            return [], filters
        options = {
            os.path.realpath(target["src_path"]): f"--test={target['name']}"
            for package in packages
            for target in package["targets"]
            if target["kind"] == ["test"] and target.get("test") and not target.get("required-features")
        }
        if all(file in options for file in wanted["files"]):
            return sorted({options[file] for file in wanted["files"]}), filters
        return [], filters

    def words(self):
        options, filters = self.narrowing()
        if "--no-fail-fast" not in self.flags:
            options.append("--no-fail-fast")
        if "--message-format" not in self.flags:
            options.append("--message-format=json")
        of_tests = [*self.of_tests, *filters]
        return [self.program, *self.own, *options, *(["--", *of_tests] if of_tests else [])]

    def shown(self, line):
        event = as_object(line)
        if "--message-format" in self.flags or not event.get("reason", "").startswith(
            ("compiler-", "build-")
        ):
            return line
        return (event.get("message") or {}).get("rendered") or ""

    def closing(self):
        return {}


def copy(output, runner, journal):
    for raw in output:
        line = raw.decode(errors="surrogateescape")
        journal.write(json.dumps({"event": "line", "text": line.rstrip("\r\n")}) + "\n")
        shown = runner.shown(line).encode(errors="surrogateescape")
        # Go's own remarks must not get into JSON that a later step reads.
        stream = sys.stderr if isinstance(runner, Go) and not line.startswith("{") else sys.stdout
        with suppress(OSError):
            stream.buffer.write(shown)
            stream.buffer.flush()


def relay(runner, name):
    file = SCRATCH / "runs" / f"{time.time():020.6f}-{os.getpid()}.jsonl"
    variables = clean_environment()
    if name == "cargo":
        variables["CARGO_TERM_QUIET"] = "false"
    with file.open("w", encoding="ascii", buffering=1) as journal:
        print(json.dumps({"event": "start", "runner": name, "cwd": os.getcwd()}), file=journal)
        # Cargo names a test program on one stream and its tests on the other, so their order must hold.
        process = subprocess.Popen(
            runner.words(), env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, close_fds=False
        )
        copying = threading.Thread(target=copy, args=(process.stdout, runner, journal), daemon=True)
        copying.start()
        code = process.wait()
        # A server that a test left running holds the pipe open.
        copying.join(DRAIN_S)
        print(json.dumps({"event": "end", "code": code, **runner.closing()}), file=journal)
    return code if code >= 0 else 128 - code


def main():
    program, *arguments = sys.argv[1:]
    name = Path(program).stem.lower()
    runner = {"go": Go, "cargo": Cargo}[name](program, arguments)
    if runner.runs_tests():
        return relay(runner, name)
    if os.name != "posix":
        return subprocess.call([program, *arguments])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execvp(program, [program, *arguments])


# At once, since the thread that copies may still be waiting.
os._exit(main())
