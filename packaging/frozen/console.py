"""The frozen `kanban`."""

import sys

import environment

from kanban_desktop.bundled import AS_PYTHON


def _as_python(arguments: list[str]) -> None:
    import runpy

    sys.dont_write_bytecode = True
    match arguments:
        case ["-m", module, *_]:
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv = arguments
            runpy.run_path(script, run_name="__main__")
        case _:
            sys.exit(f"kanban: {AS_PYTHON} takes a script, or -m and a module.")


environment.restore()
if sys.argv[1:2] == [AS_PYTHON]:
    _as_python(sys.argv[2:])
else:
    from kanban_desktop.cli.main import main

    sys.exit(main())
