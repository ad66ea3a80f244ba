"""Adds a folder to the user's PATH on Windows, or removes it: `user_path.py add|remove FOLDER`.

NSIS cuts a string at 1,024 characters, and so would destroy a long PATH.
"""

import ntpath
import sys


def _plain(folder: str) -> str:
    return ntpath.normcase(ntpath.normpath(folder.strip('"')))


def changed(path: str, folder: str, *, wanted: bool) -> str:
    entries = path.split(";") if path else []
    others = [entry for entry in entries if _plain(entry) != _plain(folder)]
    if not wanted:
        return ";".join(others)
    return path if others != entries else ";".join([*entries, folder])


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    verb, folder = sys.argv[1:]
    with winreg.CreateKeyEx(winreg.HKEY_CURRENT_USER, "Environment", access=winreg.KEY_ALL_ACCESS) as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, changed(path, folder, wanted=verb == "add"))
