"""What every sandbox shows of the system, and what none shows of the person."""

import os
from collections.abc import Iterator
from pathlib import Path

from kanban_desktop.process.bubblewrap import ORDINARY_ID, Mount, MountKind, is_root
from kanban_desktop.sandbox.places import Places
from kanban_desktop.settings import user_folders

# Not the whole of /, since projects are also kept in /srv, /mnt, /data and the like.
SYSTEM = tuple(
    map(
        Path,
        (
            *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"),
            *("/nix", "/gnu", "/snap", "/run/current-system", "/home/linuxbrew/.linuxbrew"),
            *("/var/cache/fontconfig", "/var/lib/ca-certificates", "/var/lib/dpkg", "/var/lib/sss/mc"),
            # Often a link into /run.
            "/etc/resolv.conf",
        ),
    )
)
# They stay hidden inside a folder that is shown, such as a home folder that is the project.
_KEYS = (
    *("$HOME/.ssh", "$HOME/.gnupg", "$HOME/.aws", "$HOME/.azure", "$HOME/.kube", "$HOME/.docker"),
    *("$HOME/.netrc", "$HOME/.git-credentials", "$HOME/.pgpass", "$HOME/.pypirc", "$HOME/.password-store"),
    *(
        "$HOME/.pki",
        "$HOME/.mozilla",
        "$HOME/.vault-token",
        "$XDG_DATA_HOME/keyrings",
        "$XDG_DATA_HOME/kwalletd",
    ),
    *(
        f"$XDG_CONFIG_HOME/{name}"
        for name in ("gh", "gcloud", "git/credentials", "google-chrome", "chromium")
    ),
    *("$CARGO_HOME/credentials", "$CARGO_HOME/credentials.toml"),
    # These are root's.
    *("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"),
)
# Where the app puts what it hands to a sandbox.
RUN_FOLDER = Path("/run/kanban")


def keys(places: Places) -> list[Path]:
    return places.all(_KEYS)


def app_folders() -> list[Path]:
    """With the person's settings and approvals, and every project's worktrees."""
    return [user_folders.config_folder().absolute(), user_folders.data_folder().absolute()]


def mounts(places: Places, scratch: Path) -> Iterator[Mount]:
    yield from (Mount(MountKind.READ, folder) for folder in SYSTEM)
    if places.home != Path("/"):
        yield Mount(MountKind.HIDDEN, places.home)
    # With these there, a tool's error names its own folder in them.
    yield from (
        Mount(MountKind.HIDDEN, folder) for folder in places.all(("$XDG_CONFIG_HOME", "$XDG_DATA_HOME"))
    )
    yield from (Mount(MountKind.TEMPORARY, Path(folder)) for folder in ("/tmp", "/var/tmp"))
    if is_root():
        # Programs look their user up, and Java takes its home folder from there.
        entry = f"sandbox:x:{ORDINARY_ID}:{ORDINARY_ID}::{places.home}:/bin/sh\n"
        (scratch / "passwd").write_bytes(os.fsencode(entry) + Path("/etc/passwd").read_bytes())
        yield Mount(MountKind.READ, Path("/etc/passwd"), scratch / "passwd")
