"""A pytest plugin that is registered from outside, so that no option or setting of the project is touched."""

import os
import traceback

from kanban_journal import Journal, Request

_ALL_RAN, _NO_TESTS = (0, 1, 5), 5


def _message(report):
    if hasattr(report, "wasxfail"):
        return f"Expected to fail. {report.wasxfail}"
    if isinstance(report.longrepr, (tuple, list)):
        return str(report.longrepr[-1])
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    return f"{crash}\n\n{report.longreprtext}"


def _is_left_out(path):
    path = str(path)
    is_of_a_package = os.path.basename(path) == "__init__.py"
    return os.path.isfile(path) and not is_of_a_package and not Request.wants_file(path)


def _name(node_id):
    """The app puts a doctest into `__test__` where the code lacks its owner."""
    return node_id.partition("::")[2].replace(".__test__.", ".")


def _file_of(node):
    return str(getattr(node, "path", None) or node.fspath)


class Plugin:
    def __init__(self):
        self.journal = Journal()
        self.root, self.is_grouped = "", False
        self.files, self.running, self.finished = {}, {}, 0
        self.is_complete = False

    def describe(self, node_id):
        path, name = node_id.partition("::")[0], _name(node_id)
        # With --dist loadgroup, xdist adds a test's group to its id.
        if self.is_grouped and name.rfind("@") > name.rfind("]"):
            name = name.rpartition("@")[0]
        file = self.files.get(node_id) or os.path.normpath(os.path.join(self.root, path))
        return {"file": file, "name": name, "family": name.partition("[")[0]}

    def adjust(self, config):
        option = config.option
        if option.maxfail and hasattr(option, "numprocesses") and hasattr(config, "invocation_params"):
            # xdist's workers parse these again.
            given = list(config.invocation_params.args)
            given.insert(given.index("--") if "--" in given else len(given), "--maxfail=0")
            object.__setattr__(config.invocation_params, "args", tuple(given))
        option.maxfail, option.continue_on_collection_errors = 0, True
        if Request.is_narrowed and hasattr(option, "numprocesses"):
            # xdist's workers collect for themselves, and do not have this plugin.
            option.numprocesses, option.dist, option.distload, option.tx = 0, "no", False, []

    def pytest_sessionstart(self, session):
        config = session.config
        if not config.option.collectonly:
            self.journal.start("pytest")
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.is_grouped = getattr(config.option, "dist", "") == "loadgroup"
        coverage = config.pluginmanager.get_plugin("_cov")
        if Request.is_narrowed and coverage:
            coverage.options.cov_fail_under = 0

    def pytest_collectstart(self, collector):
        self.files[collector.nodeid] = _file_of(collector)

    def pytest_collectreport(self, report):
        if report.passed:
            return
        described = self.describe(report.nodeid)
        if report.failed and os.path.isfile(os.path.join(described["file"], "conftest.py")):
            described["file"] = os.path.join(described["file"], "conftest.py")
        self.journal.write(
            "result",
            outcome=report.outcome,
            message=_message(report),
            is_load_error=report.failed,
            **described,
        )

    def pytest_collection_modifyitems(self, config, items):
        self.files.update((item.nodeid, _file_of(item)) for item in items)
        if Request.is_narrowed:
            kept, dropped = [], []
            for item in items:
                is_wanted = Request.wants(_file_of(item), _name(item.nodeid))
                (kept if is_wanted else dropped).append(item)
            config.hook.pytest_deselected(items=dropped)
            items[:] = kept

    def pytest_runtest_logstart(self, nodeid):
        self.journal.write("begin", **self.describe(nodeid))

    def pytest_runtest_logreport(self, report):
        outcome, message = self.running.get(report.nodeid, ("passed", ""))
        is_subtest = hasattr(report, "context")
        if report.outcome == "rerun":
            outcome, message = "passed", ""
        elif outcome != "failed" and report.failed:
            outcome, message = "failed", _message(report)
        elif outcome != "failed" and not is_subtest and (report.skipped or hasattr(report, "wasxfail")):
            outcome, message = "skipped", _message(report)
        self.running[report.nodeid] = outcome, message
        # xdist reports a crashed worker in a phase of its own.
        if report.when not in ("setup", "call"):
            del self.running[report.nodeid]
            self.finished += 1
            self.journal.write("result", outcome=outcome, message=message, **self.describe(report.nodeid))

    def pytest_sessionfinish(self, session, exitstatus):
        self.is_complete = exitstatus in _ALL_RAN and self.finished >= session.testscollected
        if Request.is_narrowed and exitstatus == _NO_TESTS:
            session.exitstatus = 0

    def pytest_unconfigure(self):
        self.journal.close(self.is_complete)

    def could_not_start(self, error):
        """A conftest.py that cannot be imported, or a plugin."""
        if isinstance(error, Exception) and hasattr(error, "path"):
            self.journal.start("pytest")
            cause = error.__cause__ or error.__context__ or error
            message = "".join(traceback.format_exception_only(type(cause), cause))
            file = str(error.path or "")
            self.journal.write("result", file=file, outcome="failed", message=message, is_load_error=True)
        self.journal.close(is_complete=False)


class Narrowing:
    def pytest_ignore_collect(self, collection_path):
        return _is_left_out(collection_path) or None


class NarrowingBeforePytest7:
    def pytest_ignore_collect(self, path):
        return _is_left_out(path) or None


def attach(module):
    get_config, prepare = module.get_config, module._prepareconfig
    starting = []

    def get_watched_config(*arguments, **options):
        config = get_config(*arguments, **options)
        if starting:
            import _pytest

            config.pluginmanager.register(starting.pop(), "kanban-report")
            if Request.is_narrowed:
                is_old = not hasattr(_pytest, "version_tuple")
                config.pluginmanager.register(
                    NarrowingBeforePytest7() if is_old else Narrowing(), "kanban-only"
                )
        return config

    def prepare_watched(*arguments, **options):
        if Journal.is_open:
            return prepare(*arguments, **options)
        plugin = Plugin()
        starting.append(plugin)
        try:
            config = prepare(*arguments, **options)
        except BaseException as error:
            plugin.could_not_start(error)
            raise
        plugin.adjust(config)
        return config

    module.get_config, module._prepareconfig = get_watched_config, prepare_watched
