"""Tells a card that git has put back from one that a person has edited.

During a run, each write leaves a copy of the card in `local/written/`, and of its journal beside that.
Journals only grow and `updatedAt` only rises, so a card that is behind its copy in either was put back.
"""

import json
import os
import re
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model.card import is_id, new_id
from kanban_desktop.model.errors import PutBackError, UnreadableError, UnreadableJournalError
from kanban_desktop.model.events import Event
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.reverted_cards import RevertCause, RevertedCard, RevertedCards
from kanban_desktop.store import disk, git_queries, journal, leases, scan
from kanban_desktop.store.folder import BoardFolder

_UPDATED_AT = r"(?m)^updatedAt: (\d{1,18})\s*$"
_CONFLICT = r"(?ms)^<{7} .*^>{7} "
_REBASING = ("rebase-merge", "rebase-apply", "MERGE_AUTOSTASH")
_BRANCHES_SEARCHED, _EVENTS_SOUGHT = 50, 50
# Git's answers count for this long, unless the card's files change.
_FRESH_S = 0.5
# JSON may spell one byte of a card with six.
_MAX_COPY_BYTES = 7 * disk.MAX_FILE_BYTES
# A journal that has this much of its copy's end in the same place has only grown, since ids are random.
_SAME_END_BYTES = 4096
_NEAR_THE_END_BYTES = 64 * 1024


class GuardedRun(NamedTuple):
    id: str = ""
    # 0 once it has ended.
    pid: int = 0
    git_folder: str = ""
    is_tracked: bool = False

    def has(self, *names: str) -> bool:
        return any(os.path.exists(os.path.join(self.git_folder, name)) for name in names)


class CardCopy(NamedTuple):
    run: str
    file: str
    text: str
    last_event: str


class _Verdict(NamedTuple):
    stamps: tuple[str, ...]
    until: float
    file: str
    run: str
    cause: RevertCause | None


def _updated_at(text: str) -> int:
    return int(found[1]) if (found := re.search(_UPDATED_AT, text)) else 0


def _text_of(path: Path) -> str:
    if not path.is_file() or path.is_symlink():
        return ""
    return disk.read_beginning(path).decode("utf-8", "replace")


def _follow(original: Path, copy: Path) -> str:
    """Make the copy of a journal equal to it, by adding what is new if that will do. Gives the last id."""
    start = max(0, disk.size_of(copy) - _SAME_END_BYTES)
    end, content = journal.content_of(copy, start), journal.content_of(original, start)
    if end and content.startswith(end) and len(content) > len(end):
        with held_files.patiently(lambda: copy.open("ab"), copy) as file:
            file.write(content[len(end) :])
    else:
        content = journal.content_of(original)
        held_files.remove(staged := copy.with_name(".tmp"), missing_ok=True)
        staged.write_bytes(content)
        held_files.replace(staged, copy)
    last = journal.values_in(content.rstrip().rpartition(b"\n")[2])
    return str(last.get("id", "")) if isinstance(last, dict) else ""


class RevertGuard:
    def __init__(self, folder: BoardFolder) -> None:
        self._folder, self._copies = folder, folder.local / "written"
        self._journals = folder.local / "written-journals"
        self._run_file = folder.local / "written.json"
        self._verdicts: dict[str, _Verdict] = {}
        self._looking = threading.Lock()

    def _run(self) -> GuardedRun:
        try:
            run = GuardedRun(**json.loads(disk.read_text(self._run_file)))
            if run.pid in (0, os.getpid()):
                return run
            import psutil

            return run if psutil.pid_exists(run.pid) else run._replace(pid=0)
        except (FileNotFoundError, UnreadableError, ValueError, TypeError):
            return GuardedRun()

    def copy_of(self, card_id: str) -> CardCopy | None:
        with suppress(ValueError, TypeError, OSError, UnreadableError):
            copy = CardCopy(**json.loads(disk.read_text(self._copies / card_id, _MAX_COPY_BYTES)))
            # A clone can bring files in `local/` too.
            if is_id(card_id) and scan.is_card_file(copy.file) and not set(copy.file) & set("/\\"):
                return copy
        return None

    def lost_events(self, card_id: str) -> list[Event]:
        present = {event.id for event in journal.events_or_none(self._folder.journal(card_id))}
        return [
            event for event in journal.events_or_none(self._journal_copy(card_id)) if event.id not in present
        ]

    def _journal_copy(self, card_id: str) -> Path:
        return self._journals / f"{card_id}.jsonl"

    def forget(self, card_id: str) -> None:
        for path in (self._copies / card_id, self._journal_copy(card_id)):
            with suppress(OSError):
                held_files.remove(path)

    def _save_copy(self, run: GuardedRun, card_id: str, file: str) -> None:
        """Not synced to the disk: without its copy, a card is only unguarded."""
        with suppress(OSError, UnreadableJournalError):
            if not (text := _text_of(self._folder.cards / file)):
                self.forget(card_id)
                return
            self._copies.mkdir(exist_ok=True)
            self._journals.mkdir(exist_ok=True)
            last_event = _follow(self._folder.journal(card_id), self._journal_copy(card_id))
            held_files.remove(staged := self._copies / ".tmp", missing_ok=True)
            staged.write_text(
                json.dumps(CardCopy(run.id, file, text, last_event)._asdict()), encoding="ascii"
            )
            held_files.replace(staged, self._copies / card_id)

    def begin(self, git_folder: Path, files: Iterable[tuple[str, str]], *, is_tracked: bool) -> None:
        """With the board's lock held. `files` has the id and file of each card with uncommitted changes."""
        away = self.look().cards
        for card_id in set(scan.names_in(self._copies)) - away.keys():
            self.forget(card_id)
        run = GuardedRun(new_id("run"), os.getpid(), str(git_folder), is_tracked)
        disk.replace_text(self._run_file, json.dumps(run._asdict()))
        for card_id, file in files:
            if card_id not in away:
                self._save_copy(run, card_id, file)

    def end(self) -> None:
        disk.replace_text(self._run_file, json.dumps(self._run()._replace(pid=0)._asdict()))

    def before_write(self, cards: Collection[str], *, by_person: bool) -> RevertedCards:
        """A write would make `git stash pop` fail. Only a person may choose that, and only after the run."""
        away = self.look(cards)
        for card_id in cards:
            is_refused = away.cards[card_id].is_in_run if card_id in away.cards else False
            if (why := away.for_card(card_id)) and (is_refused or not by_person):
                raise PutBackError(why, reason="put_back")
        return away

    def after_write(self, files: Iterable[tuple[str, str]], away: RevertedCards) -> None:
        run = self._run()
        for card_id, file in files if run.id else ():
            if run.pid or (card_id not in away.cards and (self._copies / card_id).exists()):
                self._save_copy(run, card_id, file)
            else:
                # If it was put back, the person goes on with it as it is.
                self.forget(card_id)

    def _holder(self, card_id: str, copy: CardCopy, *, by_event: bool) -> RevertCause:
        """Where git has the state that the copy has."""
        folder = self._folder
        # Any of the lost events, since one that was written while git made a stash is not in it.
        lost = [one.id for one in self.lost_events(card_id)[-_EVENTS_SOUGHT:]] or [copy.last_event]
        patterns = lost if by_event else [f"updatedAt: {_updated_at(copy.text)}"]
        sought = [word for pattern in patterns for word in ("-e", pattern)]
        path = f"journal/{card_id}.jsonl" if by_event else f"cards/{copy.file}"
        listed = git_queries.ask(
            folder, "for-each-ref", "--sort=-committerdate", "--format=%(refname)", "refs/heads"
        )
        branches = [ref for ref in listed.split() if not ref.startswith("refs/heads/kanban/")]
        # A stash's untracked files are in its third parent.
        stashes = git_queries.ask(folder, "stash", "list", "--format=%H %P").splitlines()
        stashed = [commit for line in stashes for commit in (line.split()[0], *line.split()[3:])]
        for cause, commits in (
            (RevertCause.SWITCHED, branches[:_BRANCHES_SEARCHED]),
            (RevertCause.STASHED, stashed),
        ):
            if commits and git_queries.ask(folder, "grep", "-l", "-F", *sought, *commits, "--", path):
                return cause
        return RevertCause.DISCARDED

    def _is_behind(self, card_id: str, copy: CardCopy) -> bool:
        text = _text_of(self._folder.cards / copy.file)
        return not text or _updated_at(text) < _updated_at(copy.text) or self._lacks_event(card_id, copy)

    def _lacks_event(self, card_id: str, copy: CardCopy) -> bool:
        path, sought = self._folder.journal(card_id), copy.last_event.encode("utf-8", "replace")
        try:
            # Nearly always it is the last.
            starts = max(0, disk.size_of(path) - _NEAR_THE_END_BYTES), 0
            return not any(sought in journal.content_of(path, start) for start in starts)
        except UnreadableJournalError:
            # Then the card shows as broken, which says more.
            return False

    def _cause(self, run: GuardedRun, card_id: str, copy: CardCopy) -> RevertCause | None:
        """For a card that is behind its copy. None if a person did that."""
        folder, path = self._folder, f"cards/{copy.file}"
        if run.has("index.lock", *_REBASING):
            return RevertCause.BUSY
        if self._lacks_event(card_id, copy):
            return self._holder(card_id, copy, by_event=True)
        # Git leaves an untracked journal alone. If git changed the card, it calls the card's file clean.
        if git_queries.ask(folder, "status", "--porcelain", "--ignored", "--", path):
            return None
        cause = self._holder(card_id, copy, by_event=False)
        return None if cause == RevertCause.DISCARDED and not (folder.cards / copy.file).exists() else cause

    def _stamps(self, card_id: str, file: str) -> tuple[str, ...]:
        paths = (
            f"{self._copies}{os.sep}{card_id}",
            self._folder.card_path(file),
            self._folder.journal_path(card_id),
        )
        return tuple(map(disk.stamp_of, paths))

    def _verdict(self, run: GuardedRun, card_id: str) -> _Verdict | None:
        known = self._verdicts.get(card_id)
        if known and monotonic() < known.until and known.stamps == self._stamps(card_id, known.file):
            return known
        if not (copy := self.copy_of(card_id)):
            return None
        stamps, cause, until = self._stamps(card_id, copy.file), None, float("inf")
        if re.search(_CONFLICT, _text_of(self._folder.cards / copy.file)):
            cause = RevertCause.CONFLICTED
        elif self._is_behind(card_id, copy):
            cause = self._cause(run, card_id, copy)
            if stamps != self._stamps(card_id, copy.file):
                # The files changed while git was asked, so its answer is about something else.
                cause = RevertCause.BUSY
            until = monotonic() + _FRESH_S if cause else until
        self._verdicts[card_id] = _Verdict(stamps, until, copy.file, copy.run, cause)
        return self._verdicts[card_id]

    def look(self, cards: Iterable[str] | None = None) -> RevertedCards:
        """At these cards, or at all. Between runs, a checkout or a reset is what the person wants."""
        if not (run := self._run()).id:
            return RevertedCards()
        found = {}
        with self._looking:
            for card_id in scan.names_in(self._copies) if cards is None else cards:
                try:
                    verdict = self._verdict(run, card_id)
                except OSError:
                    continue
                if not verdict or not verdict.cause:
                    continue
                is_in_run, lease = bool(run.pid) and verdict.run == run.id, leases.read(self._folder, card_id)
                if verdict.cause == RevertCause.CONFLICTED and not (
                    is_in_run and lease and not isinstance(lease, Claim)
                ):
                    continue
                if (
                    is_in_run
                    or verdict.cause == RevertCause.STASHED
                    or (lease and not isinstance(lease, Claim))
                ):
                    found[card_id] = RevertedCard(verdict.file, verdict.cause, is_in_run)
        return RevertedCards(found, bool(run.pid) and run.is_tracked and run.has(*_REBASING))
