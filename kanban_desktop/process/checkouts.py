"""Finding the top of a git checkout without starting git, which is slow."""

from pathlib import Path


def is_top(folder: Path) -> bool:
    """As for git, an empty `.git` folder does not count. A sandbox can leave one above the project."""
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()


def top_of(here: Path) -> Path | None:
    return next(filter(is_top, (here, *here.parents)), None)
