"""Gives the process the user's environment back, so that everything it starts inherits that.

It is imported before PyInstaller's own hooks, which overwrite variables and keep no copy.
"""

import os
import sys


def _without_the_bootloaders() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("_PYI_")}
    if sys.platform == "linux":
        # The loader has read it already, so our own libraries are still found.
        variables.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in variables:
            variables["LD_LIBRARY_PATH"] = variables.pop("LD_LIBRARY_PATH_ORIG")
    return variables


_USERS = _without_the_bootloaders()


def restore() -> None:
    for name in os.environ.keys() - _USERS.keys():
        del os.environ[name]
    os.environ.update(_USERS)
    if sys.platform == "win32":
        import ctypes

        # Children inherit the bootloader's DLL directory, but not one that is added like this.
        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
