"""Where an update stands, and what is left for the person to do. The app never replaces itself."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kanban_desktop import __version__
from kanban_desktop.model.message import Message
from kanban_desktop.settings import user_folders
from kanban_desktop.updates import feed, fetching, installation
from kanban_desktop.updates.feed import Release
from kanban_desktop.updates.fetching import Package
from kanban_desktop.updates.installation import Installation, InstallMethod

_BY_HAND = {
    InstallMethod.WINDOWS: Message("Quit Kanban Desktop, then run the installer."),
    InstallMethod.MACOS: Message(
        "Quit Kanban Desktop, open the disk image, and drag the app to Applications."
    ),
    InstallMethod.PORTABLE: Message("Quit Kanban Desktop, and unpack the archive in place of its folder."),
    InstallMethod.COPY: Message("To upgrade, replace this copy of the source with a newer one."),
}


class UpdateState(StrEnum):
    NO_FEED = "no_feed"
    CURRENT = "current"
    AVAILABLE = "available"
    DOWNLOADED = "downloaded"


class Update(NamedTuple):
    installed: Installation
    # None if the build names no feed.
    release: Release | None = None
    file: Path | None = None

    @property
    def state(self) -> UpdateState:
        if not self.release:
            return UpdateState.NO_FEED
        if not self.release.is_newer_than(__version__):
            return UpdateState.CURRENT
        return UpdateState.DOWNLOADED if self.file else UpdateState.AVAILABLE

    @property
    def to_download(self) -> Package | None:
        return self.release.package if self.release and self.state is UpdateState.AVAILABLE else None

    @property
    def commands(self) -> list[str]:
        return [] if self.state is UpdateState.CURRENT else self.installed.commands(self.file)

    @property
    def news(self) -> str:
        if not self.release:
            return Message(
                "This is version {version}. Its build names no release feed, so nothing was checked.",
                version=__version__,
            )
        if self.state is UpdateState.CURRENT:
            return Message("Version {version} is the latest.", version=__version__)
        if self.file:
            return Message(
                "Version {version} is downloaded, and its SHA-256 matches the release feed.",
                version=self.release.version,
            )
        return Message(
            "Version {version} is available. You have {installed}.",
            version=self.release.version,
            installed=__version__,
        )

    @property
    def advice(self) -> str:
        if self.state is UpdateState.CURRENT or self.to_download:
            return ""
        if self.commands:
            return Message("To upgrade, quit Kanban Desktop and run this in a terminal:")
        if self.file or not self.installed.kind:
            return _BY_HAND[self.installed.way]
        if self.release:
            return Message("It has no package for this kind of system.")
        return Message("Look for a newer version where you got this one.")


def check() -> Update:
    installed, address = installation.find(), feed.address()
    return Update(installed, feed.read(address, installed.kind) if address else None)


def download(update: Update, progress: Callable[[int], object] = lambda _bytes: None) -> Update:
    if not (package := update.to_download):
        return update
    folder = user_folders.data_folder() / "updates"
    return update._replace(file=fetching.download(package, folder, feed=feed.address(), progress=progress))
