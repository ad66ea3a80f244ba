"""Builds the wheel, with this release's values, from a copy of the source."""

import json
import os
import shutil
import sys

from product import BUILD, DIST, ROOT, run

_SOURCE = BUILD / "source"


def _add_values() -> None:
    resources = _SOURCE / "resources"
    if feed := os.environ.get("RELEASE_FEED"):
        if not feed.startswith("https://"):
            sys.exit("RELEASE_FEED must begin with https://.")
        (resources / "feed.txt").write_text(feed, encoding="utf-8")
    ids = {name: os.environ.get(f"POLAR_{name.upper()}") for name in ("organization_id", "benefit_id")}
    if any(ids.values()):
        if not all(ids.values()):
            sys.exit("Set both POLAR_ORGANIZATION_ID and POLAR_BENEFIT_ID, or neither.")
        server = {"url": url} if (url := os.environ.get("POLAR_URL")) else {}
        (resources / "release.json").write_text(json.dumps(ids | server), encoding="utf-8")


if __name__ == "__main__":
    shutil.rmtree(_SOURCE, ignore_errors=True)
    for name in ("kanban_desktop", "resources"):
        shutil.copytree(ROOT / name, _SOURCE / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, _SOURCE)
    _add_values()
    run(sys.executable, "-m", "uv", "build", "--quiet", "--wheel", "--out-dir", DIST, _SOURCE)
