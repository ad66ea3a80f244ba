"""Writes SHA256SUMS and the release feed, latest.json, beside a release's packages."""

import argparse
import hashlib
import json
import re
import sys
from pathlib import Path

_PACKAGE = re.compile(
    r"kanban[-_]desktop-(?P<version>[0-9.]+)-(?:py3-none-any\.)?(?P<kind>whl|\w+\.(?:deb|tar\.gz|exe|dmg))"
)


def _sha256(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def publish(folder: Path, version: str, base_url: str) -> None:
    packages, sums = {}, ""
    for file in sorted(folder.glob("kanban*")):
        if not (named := _PACKAGE.fullmatch(file.name)) or named["version"] != version:
            sys.exit(f"{file.name} is not a package of version {version}.")
        url, digest = f"{base_url.rstrip('/')}/{file.name}" if base_url else file.name, _sha256(file)
        packages[named["kind"]] = {"url": url, "sha256": digest, "size": file.stat().st_size}
        sums += f"{digest}  {file.name}\n"
    if not packages:
        sys.exit(f"{folder} holds no package.")
    (folder / "SHA256SUMS").write_bytes(sums.encode())
    feed = json.dumps({"version": version, "packages": packages}, indent=2)
    (folder / "latest.json").write_text(f"{feed}\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("version")
    parser.add_argument("--base-url", default="", help="where the packages will be; else beside the feed")
    publish(**vars(parser.parse_args()))
