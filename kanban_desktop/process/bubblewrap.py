"""What a sandbox shows, and the options that tell bubblewrap so."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Self

PROGRAM = "bwrap"
# What root becomes. As user 0 without root's powers, tar and npm would fail at giving files away.
ORDINARY_ID = 1000
_MOST_LINKS = 40


def is_root() -> bool:
    return sys.platform != "win32" and os.getuid() == 0


class MountKind(Enum):
    READ = auto()
    WRITE = auto()
    # Empty and read-only.
    HIDDEN = auto()
    # Empty, writable, and gone with the sandbox.
    TEMPORARY = auto()


class Mount(NamedTuple):
    kind: MountKind
    path: Path
    # What is shown there, if not the path's own content.
    source: Path | None = None
    # Mounted even where the folder above shows it alike, so that it cannot be renamed.
    is_anchor: bool = False

    @property
    def shows_the_real_path(self) -> bool:
        return self.kind in (MountKind.READ, MountKind.WRITE) and not self.source


def _links_on_the_way(path: Path, depth: int = 0) -> Iterator[tuple[Path, str]]:
    """Each link that is followed to reach the path, with its target."""
    for step in reversed((path, *path.parents)):
        if depth < _MOST_LINKS and os.path.islink(step):
            link, target = real_path(step.parent) / step.name, os.readlink(step)
            yield link, target
            yield from _links_on_the_way(link.parent / target, depth + 1)


def real_path(path: Path | str) -> Path:
    """Unlike `resolve`, it does not raise on a circle of links."""
    return Path(os.path.realpath(path))


def _nearest(mounts: dict[Path, Mount], path: Path) -> Mount | None:
    return next((mounts[folder] for folder in (path, *path.parents) if folder in mounts), None)


@dataclass(frozen=True)
class Sandbox:
    """Nothing is in it but what a mount puts there."""

    # By real path, the outer ones first.
    mounts: dict[Path, Mount]
    links: dict[Path, str]
    has_network: bool

    @classmethod
    def of(cls, wanted: Iterable[Mount], *, has_network: bool) -> Self:
        """A deeper mount covers an outer one. Of two at one path, the later wins."""
        latest, links = dict[Path, Mount](), dict[Path, str]()
        for mount in wanted:
            if not mount.shows_the_real_path or os.path.exists(mount.path):
                links.update(_links_on_the_way(mount.path))
                path = real_path(mount.path)
                latest[path] = mount._replace(path=path)
        mounts: dict[Path, Mount] = {}
        for path, mount in sorted(latest.items()):
            outer = _nearest(mounts, path)
            if outer and outer.shows_the_real_path:
                is_redundant = mount.shows_the_real_path and mount.kind is outer.kind and not mount.is_anchor
                has_nowhere_to_go = outer.kind is MountKind.READ and not os.path.exists(path)
                if is_redundant or has_nowhere_to_go:
                    continue
            mounts[path] = mount
        # A folder that is shown brings its own links.
        empty = (MountKind.HIDDEN, MountKind.TEMPORARY)
        missing = (link for link in links if not (outer := _nearest(mounts, link)) or outer.kind in empty)
        return cls(mounts, {link: links[link] for link in missing}, has_network)

    def mount_of(self, path: Path) -> Mount | None:
        return _nearest(self.mounts, real_path(path))

    def shows(self, path: Path) -> bool:
        return bool((mount := self.mount_of(path)) and mount.shows_the_real_path)

    def _mount_options(self) -> Iterator[str | Path]:
        sealed = [Path("/")]
        for kind, path, source, _ in self.mounts.values():
            if kind in (MountKind.READ, MountKind.WRITE):
                yield from ("--ro-bind" if kind is MountKind.READ else "--bind", source or path, path)
            elif os.path.exists(path) and not os.path.isdir(path):
                yield from ("--ro-bind", os.devnull, path)
            else:
                yield from ("--tmpfs", path)
                if kind is MountKind.HIDDEN:
                    sealed.append(path)
        for link, target in self.links.items():
            yield from ("--symlink", target, link)
        yield from ("--dev", "/dev", "--proc", "/proc")
        # Last, since the mounts inside them need their folders made.
        for path in sealed:
            yield from ("--remount-ro", path)

    def options(self, cwd: Path) -> list[str]:
        """The sandbox dies with the thread that starts it, so that must be one which waits for it."""
        options = [
            "--die-with-parent",
            "--unshare-user",
            "--unshare-pid",
            "--unshare-ipc",
            "--cap-drop",
            "ALL",
        ]
        if not self.has_network:
            options.append("--unshare-net")
        if is_root():
            options += ["--uid", str(ORDINARY_ID), "--gid", str(ORDINARY_ID)]
        return [*options, *map(str, self._mount_options()), "--chdir", os.fspath(real_path(cwd))]
