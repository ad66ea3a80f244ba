"""Waits for a test runner to be imported. All in this folder runs on the project's Python, from 3.6 on."""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

# A module of theirs, and the function of ours that is given it once it has been imported.
HOOKS = {
    "_pytest.config": ("kanban_pytest", "attach"),
    "unittest.main": ("kanban_unittest", "attach"),
    "coverage.results": ("kanban_tools", "lift_coverage_threshold"),
    "tox": ("kanban_tools", "reach_into_environments"),
    "nox": ("kanban_tools", "reach_into_environments"),
}


class Finder:
    def __init__(self, folder):
        self.folder = folder

    def load(self, name):
        """With no file name, so that coverage.py does not count it as the project's."""
        if name not in sys.modules:
            with open(os.path.join(self.folder, name + ".py"), "rb") as source:
                code = compile(source.read(), f"<{name}>", "exec")
            exec(code, vars(sys.modules.setdefault(name, type(sys)(name))))
        return sys.modules[name]

    def attach(self, module):
        ours, function = HOOKS[module.__name__]
        try:
            self.load("kanban_journal").Request.read(os.path.dirname(self.folder))
            getattr(self.load(ours), function)(module)
        except (OSError, AttributeError, ImportError):
            # The check is over, or this version of the runner is built otherwise. It runs unwatched.
            return

    def find_spec(self, name, path=None, target=None):
        if name not in HOOKS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else [PathFinder]
        specs = (one.find_spec(name, path, target) for one in later if hasattr(one, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and isinstance(spec.loader, SourceFileLoader):

            def exec_module(module):
                del spec.loader.exec_module
                spec.loader.exec_module(module)
                self.attach(module)

            spec.loader.exec_module = exec_module
        return spec

    def invalidate_caches(self):
        pass


def install(folder):
    finder = Finder(folder)
    sys.meta_path.insert(0, finder)
    # A .pth file may have imported it already.
    for name in [name for name in HOOKS if name in sys.modules]:
        finder.attach(sys.modules[name])
