"""The tools around a runner."""

import os

from kanban_journal import Request


def lift_coverage_threshold(results):
    """A part of the tests cannot be held to the coverage of all."""
    if Request.is_narrowed:
        results.should_fail_under = lambda *_arguments, **_options: False


def reach_into_environments(_tool):
    """tox and nox choose the variables of the commands that they start."""
    import subprocess

    start, ours = subprocess.Popen.__init__, Request.added["PYTHONPATH"]

    def start_watched(self, *arguments, **options):
        variables = options.get("env")
        if variables is not None and ours in os.environ.get("PYTHONPATH", ""):
            theirs = [one for one in variables.get("PYTHONPATH", "").split(os.pathsep) if one and one != ours]
            options["env"] = {**variables, "PYTHONPATH": os.pathsep.join([ours, *theirs])}
        start(self, *arguments, **options)

    subprocess.Popen.__init__ = start_watched
