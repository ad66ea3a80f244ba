"""On Linux: which libraries are the system's, and which Debian package has each."""

import sys
import sysconfig
from pathlib import Path

from product import run


def is_from_the_system(source: str) -> bool:
    is_pythons = any(Path(source).is_relative_to(one) for one in {sys.prefix, sys.base_prefix} - {"/usr"})
    return sys.platform == "linux" and not is_pythons and not source.startswith("/usr/lib/python")


def packages_of(libraries: set[str]) -> list[str]:
    patterns = [f"*/{sysconfig.get_config_var('MULTIARCH')}/{name}" for name in libraries]
    owners = run("dpkg-query", "--search", *patterns, capture=True) if patterns else ""
    return sorted({line.partition(":")[0] for line in owners.splitlines()})
