"""Listens to the result of unittest's text runner, on which Django's and others' are built."""

import os
import sys
import traceback

from kanban_journal import Journal, Request

_NO_TESTS = 5


def _file_of_module(name):
    """Also of one that could not be imported. `name` may go on to a class."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file:
        return os.path.abspath(file)
    for folder in sys.path:
        stem = os.path.abspath(os.path.join(folder, *name.split(".")))
        for file in (stem + ".py", os.path.join(stem, "__init__.py")):
            if os.path.isfile(file):
                return file
    return ""


def _stands_for_a_module(test):
    """The loader makes such a test for a module that fails or skips on import."""
    return type(test).__module__ == "unittest.loader"


def _describe(test):
    if _stands_for_a_module(test):
        file = _file_of_module(test._testMethodName)
        return {"file": file, "name": "" if file else test._testMethodName}
    if hasattr(test, "_dt_test"):
        file = test._dt_test.filename
        # The app puts a doctest into `__test__` where the code lacks its owner.
        return {"file": os.path.abspath(file) if file else "", "name": test.id().replace(".__test__.", ".")}
    module, name = type(test).__module__, test.id()
    if name.startswith(module + "."):
        name = name[len(module) + 1 :]
    return {"file": _file_of_module(module), "name": name}


def _tests_in(suite):
    if not hasattr(suite, "_tests"):
        return [suite] if hasattr(suite, "id") else []
    return [test for member in suite._tests for test in _tests_in(member)]


def _is_wanted(test):
    described = _describe(test)
    return not described["file"] or Request.wants(**described)


def _narrow(suite):
    suite._tests[:] = [one for one in suite._tests if not hasattr(one, "id") or _is_wanted(one)]
    for member in suite._tests:
        if hasattr(member, "_tests"):
            _narrow(member)


def _message(error):
    kind, value, trace = error
    summary = "".join(traceback.format_exception_only(kind, value))
    # Django's parallel runner passes on something that is only like a traceback.
    frames = traceback.extract_tb(trace) if hasattr(trace, "tb_frame") else []
    own = [one for one in frames if os.path.basename(os.path.dirname(one.filename)) != "unittest"]
    return summary + "\n" + "".join(traceback.format_list(own))


class Listener:
    def __init__(self, journal, suite):
        self.journal = journal
        # Described now, since tests may patch what describing needs.
        self.waiting = {}
        for test in _tests_in(suite):
            self.waiting[test.id()] = type(test), _describe(test)
        self.current, self.described, self.outcome, self.message = None, {}, "passed", ""

    def listen_to(self, result):
        for name in [name for name in vars(Listener) if name.startswith(("add", "start", "stop"))]:
            if hasattr(result, name):
                setattr(result, name, self._both(getattr(self, name), getattr(result, name)))
        return result

    @staticmethod
    def _both(ours, theirs):
        def call(*arguments, **options):
            ours(*arguments, **options)
            return theirs(*arguments, **options)

        return call

    def startTest(self, test):
        self.current, self.outcome, self.message = test, "passed", ""
        self.described = self._take(test)
        self.journal.write("begin", **self.described)

    def stopTest(self, test):
        if self.current is not None:
            is_load_error = self.outcome == "failed" and _stands_for_a_module(test)
            self._write(self.described, self.outcome, self.message, is_load_error)
        self.current = None

    def addError(self, test, err):
        self._note(test, "failed", _message(err))

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self._note(test, "failed", f"{subtest}\n{_message(err)}")

    def addSkip(self, test, reason):
        is_subtest = hasattr(test, "test_case")
        if not is_subtest:
            self._note(test, "skipped", str(reason))

    def addExpectedFailure(self, test, err):
        self._note(test, "skipped", "Expected to fail.")

    def addUnexpectedSuccess(self, test):
        self._note(test, "failed", "It passed, and is marked as expected to fail.")

    def _take(self, test):
        _, described = self.waiting.pop(test.id(), (None, None))
        return described or _describe(test)

    def _write(self, described, outcome, message, is_load_error=False):
        self.journal.write(
            "result", outcome=outcome, message=message, is_load_error=is_load_error, **described
        )

    def _note(self, test, outcome, message):
        if self.current is not None:
            if self.outcome != "failed":
                self.outcome, self.message = outcome, message
        elif hasattr(test, "_testMethodName"):
            # Python 3.12.1 does not start a test that it skips.
            self._write(self._take(test), outcome, message)
        else:
            self._note_fixture(test.id(), outcome, message)

    def _note_fixture(self, description, outcome, message):
        """Such as `setUpClass (module.Class)`. What befell it befalls the tests that now will not run."""
        fixture, _, owner = description.rstrip(")").partition(" (")
        kept_back = [
            key
            for key, (kind, _) in self.waiting.items()
            if fixture.startswith("setUp")
            and owner in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}")
        ]
        for key in kept_back:
            self._write(self.waiting.pop(key)[1], outcome, message)
        if not kept_back:
            self._write({"file": "", "name": description}, outcome, message)


def _watch_runner(runner_class):
    run = runner_class.run

    def run_watched(self, test):
        if Journal.is_open:
            return run(self, test)
        journal, make_result, is_complete = Journal(), self._makeResult, False
        journal.start("unittest")
        if Request.is_narrowed and hasattr(test, "_tests"):
            _narrow(test)
        listener = Listener(journal, test)
        self.failfast, self._makeResult = False, lambda: listener.listen_to(make_result())
        try:
            result = run(self, test)
            is_complete = not result.shouldStop
            return result
        finally:
            self._makeResult = make_result
            journal.close(is_complete)

    runner_class.run = run_watched


def _report_load_error(error):
    modules = [one.filename for one in traceback.extract_tb(error.__traceback__) if one.name == "<module>"]
    loader = os.path.dirname(sys.modules["unittest"].__file__)
    files = [one for one in [*modules, getattr(error, "filename", "")] if one and not one.startswith(loader)]
    journal = Journal()
    journal.start("unittest")
    file, message = os.path.abspath(files[0]) if files else "", _message(sys.exc_info())
    journal.write("result", file=file, outcome="failed", message=message, is_load_error=True)
    journal.close(is_complete=False)


def _watch_program(program_class):
    create_tests, run_tests = program_class.createTests, program_class.runTests

    def create_watched(self, *arguments, **options):
        try:
            create_tests(self, *arguments, **options)
        except Exception as error:
            # For a module that is named on the command line, the loader catches only ImportError.
            if not Journal.is_open:
                _report_load_error(error)
            raise

    def run_watched(self):
        try:
            run_tests(self)
        except SystemExit as ending:
            if Request.is_narrowed and ending.code == _NO_TESTS and not Journal.is_open:
                raise SystemExit(0) from None
            raise

    program_class.createTests, program_class.runTests = create_watched, run_watched


def attach(main):
    _watch_runner(main.runner.TextTestRunner)
    _watch_program(main.TestProgram)
