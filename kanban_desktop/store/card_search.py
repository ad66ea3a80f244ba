"""Searching the index. The first search for a file asks git about landings whose journals list no files."""

import json
import re
import zlib
from collections.abc import Collection, Sequence

from kanban_desktop.model import changed_files
from kanban_desktop.model.clock import HOUR_MS
from kanban_desktop.store import git_queries, scan
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.store import Store

_LAST_ASKED = "landings asked about"
_LOG = (
    # The oldest commit of a shallow clone would seem to have added every file.
    *("-c", "log.showRoot=false"),
    *("log", "--no-walk", "--ignore-missing", "--stdin", "--no-show-signature", "--format=%x00%x00%H"),
    *("--name-only", "--no-renames", "--no-relative", "-z"),
)


def _paths_by_commit(folder: BoardFolder, commits: Collection[str]) -> dict[str, list[str]]:
    """Without the commits that this clone lacks."""
    output = git_queries.ask(folder, *_LOG, stdin="".join(f"{one}\n" for one in commits)) if commits else ""
    parts = re.split(r"\0\0([0-9a-f]{40,64})\0\n?", output)
    return {
        commit: changed_files.for_journal(filter(None, names.split("\0")))["paths"]
        for commit, names in zip(parts[1::2], parts[2::2], strict=True)
        if names.strip("\0")
    }


def _unlisted_landings(store: Store, file: str) -> list[str]:
    # Imported here: every command loads this module, and few read a journal.
    from kanban_desktop.store import journal

    card, _ = store.index.stamped(file)
    if not card or card.broken:
        return []
    return changed_files.changed_in(journal.events_or_none(store.folder.journal(card.id))).unlisted


def _look_up_landings(store: Store, now: int) -> None:
    def request(files: Collection[str]) -> str:
        """A commit that git lacks is asked about again each hour, and not at each keystroke."""
        return f"{now // HOUR_MS} {zlib.crc32('/'.join(sorted(files)).encode())}"

    index = store.index
    files = index.search([changed_files.LACKS_FILES])
    if not files or index.fact(_LAST_ASKED) == request(files):
        return
    landings = {file: _unlisted_landings(store, file) for file in files}
    found = _paths_by_commit(store.folder, {commit for commits in landings.values() for commit in commits})
    for commit, paths in found.items():
        index.remember(commit, json.dumps(paths))
    scan.reread(store.folder, index, [file for file, commits in landings.items() if found.keys() & commits])
    index.remember(_LAST_ASKED, request(index.search([changed_files.LACKS_FILES])))


def files_with(store: Store, words: Sequence[str], now: int, *, again: bool = False) -> set[str]:
    """The card files that have all the words. `again` is as for `Index.search`."""
    if not store.is_served and any(map(changed_files.is_search_word, words)):
        _look_up_landings(store, now)
    for _ in scan.add_texts(store.folder, store.index):
        pass
    return store.index.search(words, again=again)
