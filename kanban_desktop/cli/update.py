"""`kanban update`."""

from argparse import Namespace

from kanban_desktop import __version__
from kanban_desktop.cli import output
from kanban_desktop.updates import update


def run(options: Namespace) -> None:
    found = update.check()
    if found.to_download and not options.check:
        if not options.json:
            output.warn(f"Downloading {found.to_download.name}, {found.to_download.size / 1e6:.0f} MB.")
        found = update.download(found)
    values = {
        "state": found.state,
        "version": __version__,
        "latest": found.release.version if found.release else None,
        "installed_by": found.installed.way,
        "file": str(found.file) if found.file else None,
        "commands": found.commands,
    }
    advice = "`kanban update` downloads it." if found.to_download else found.advice
    steps = found.commands or filter(None, [found.file])
    lines = [found.news, advice, *(f"  {step}" for step in steps)]
    output.emit(options, values, "\n".join(filter(None, lines)))
