"""A person's git actions and an agent's misbehaviour, mixed at random on a real repository.

Three rules hold after each step: what lands is what was reviewed; nothing of the person's is lost; and
nothing of an agent's is deleted without a snapshot or a notice.
"""

import hashlib
import itertools
import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kanban_desktop.delivery import receipts
from kanban_desktop.workspace import worktrees
from kanban_desktop.workspace.repository import Repository
from tests.crash import unruly_agent
from tests.crash.machine import lines_of, machine, opened
from tests.helpers import (
    STARTER,
    add_for_ai,
    commit_all,
    configure,
    events,
    git,
    kanban,
    read,
    set_checks,
    wait_for,
)

DEEDS = [*unruly_agent.BEFORE_THE_WORK, *unruly_agent.AFTER_THE_WORK]
_CARDS_A_BOARD = 6
_SECRET = "KEY=the person's secret\n"


def _blob(text):
    return hashlib.sha1(f"blob {len(text.encode())}\0{text}".encode()).hexdigest()


class _Person:
    """Does things with git in their own checkout, and knows what they should then have."""

    def __init__(self, project):
        self._project, self._numbers = project, itertools.count()
        # Name -> text, of what is in the checkout; and the same for each entry of the stash, oldest first.
        self._files, self._stashed, self._uncommitted, self._staged = {}, [], {}, set()

    def _git(self, *words):
        return git(self._project, *words)

    def _write(self):
        name = f"mine/{next(self._numbers)}.txt"
        (self._project / name).write_text(text := f"the person's {name}\n")
        self._files[name] = text
        return name

    def commits(self):
        self._git("add", name := self._write())
        self._git("commit", "-m", "Mine", "--", name)

    def amends(self):
        self.commits()
        self._git("commit", "--amend", "--only", "-m", "Mine, reworded")

    def edits(self):
        name = self._write()
        self._uncommitted[name] = self._files[name]
        return name

    def stages(self):
        self._git("add", name := self.edits())
        self._staged.add(name)

    def stashes(self):
        self.stages()
        self._git("stash", "push", "-u", "--", "mine")
        self._stashed.append(self._uncommitted)
        self._files = {name: text for name, text in self._files.items() if name not in self._uncommitted}
        self._uncommitted, self._staged = {}, set()

    def pops(self):
        if self._stashed and all((self._project / name).exists() for name in self._stashed[-1]):
            # They have accepted a card that was held because its agent took this entry in.
            self._git("stash", "drop")
            self._files |= self._stashed.pop()
        elif self._stashed:
            self._git("stash", "pop")
            self._files |= self._stashed[-1]
            self._uncommitted |= self._stashed.pop()

    def collects_garbage(self):
        self._git("gc", "--quiet")

    def stashes_the_board_and_pops(self):
        self.edits()
        self._git("stash", "push", "-u")
        self._git("stash", "pop", "--index")

    def check(self):
        for name, text in (self._files | {".env": _SECRET}).items():
            assert (self._project / name).read_text() == text, f"the person's {name} has changed"
        staged = set(self._git("diff", "--cached", "--name-only").splitlines())
        assert self._staged <= staged, "the person's staging is lost"
        listed = [line.split()[0] for line in self._git("stash", "list", "--format=%H").splitlines()]
        held = [self._git("stash", "show", "-u", "-p", commit) for commit in reversed(listed)]
        assert len(held) == len(self._stashed), f"the stash has {len(held)} entries, not {len(self._stashed)}"
        for patch, entry in zip(held, self._stashed, strict=True):
            assert all(text in patch for text in entry.values()), "an entry of the person's stash is lost"
        committed = set(self._git("ls-tree", "-r", "--name-only", "main").splitlines())
        assert self._files.keys() - self._uncommitted.keys() <= committed, "a commit of the person's is lost"


_AT_ANY_TIME = ("commits", "amends", "edits", "stages", "stashes", "pops", "collects_garbage")


class _Night:
    def __init__(self, project, board, random, seen):
        self._project, self._board, self._random, self._seen = project, board, random, seen
        self._agent_folder, self._person = project.with_name("agent"), _Person(project)
        self._deeds, self._accepted, self._landings = {}, set(), set()

    def _kanban(self, *words):
        done = kanban(self._project, *words, check=False)
        assert done.returncode in (0, 2, 3), f"{words}: {done.stderr}"
        return done.returncode == 0

    def _act(self, names):
        self._seen["the person"][name := self._random.choice(names)] += 1
        getattr(self._person, name)()

    def _in_review(self):
        return [one for one in self._deeds if read(self._board, one).column == "col-verify"]

    def builds_a_card(self, deeds):
        card_id, agent_folder = add_for_ai(self._board, f"Card {len(self._deeds)}"), self._agent_folder
        (agent_folder / f"{card_id}.json").write_text(
            json.dumps({"deeds": deeds, "in_review": self._in_review()[:1]})
        )
        self._deeds[card_id] = deeds
        self._seen["the agent"].update(deeds or ["behaves"])
        configure("loop.verify_cards", self._random.random() < 0.5)
        for name in ("waiting", "go"):
            (agent_folder / name).unlink(missing_ok=True)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(self._kanban, "loop", "run", "--skip-rehearsal", "--card", card_id)
            try:
                wait_for(lambda: (agent_folder / "waiting").exists() or running.done())
                # The stash is the agent's until its turn ends, if it has meddled with that.
                meddles = any("stash" in deed for deed in deeds)
                self._act(_AT_ANY_TIME[:4] if meddles else (*_AT_ANY_TIME, "stashes_the_board_and_pops"))
            finally:
                (agent_folder / "go").touch()
            running.result()

    def meddles_with(self, card_id):
        """As a reviewer might, in the card's worktree."""
        if not (folder := worktrees.registered(Repository.of(self._project)).get(card_id)):
            return
        doings = {
            "switches its worktree": lambda: git(folder, "switch", "--detach", "old", check=False),
            "resets its branch": lambda: git(folder, "reset", "--hard", "old"),
            "commits in its worktree": lambda: git(folder, "commit", "--allow-empty", "-m", "Stray"),
            "edits its worktree": lambda: (folder / "unreviewed.txt").write_text("unreviewed\n"),
            "leaves it alone": lambda: None,
        }
        self._seen["in review"][name := self._random.choice(list(doings))] += 1
        doings[name]()

    def settles(self, card_id):
        if self._random.random() < 0.8:
            self._accepted.add(card_id)
            self._seen["in review"]["accepted" if self._kanban("task", "accept", card_id) else "refused"] += 1
        else:
            self._seen["in review"]["discarded"] += self._kanban("task", "discard", card_id)
        self._kanban("worktree", "clean")

    def _check_landings(self):
        for card_id, deeds in self._deeds.items():
            landed = [one.data["landed"] for one in events(self._board, card_id) if one.data.get("landed")]
            for commit in set(landed) - self._landings:
                self._landings.add(commit)
                by_itself = card_id not in self._accepted
                self._seen["landed"]["by itself" if by_itself else "accepted"] += 1
                assert not by_itself or "commits in the checkout" not in deeds, f"{card_id} was not held"
                self._check_landing(card_id, commit, by_itself=by_itself)
            accepters = {one.actor.kind for one in events(self._board, card_id) if one.type == "accepted"}
            assert card_id in self._accepted or accepters <= {"loop"}, f"an agent has accepted {card_id}"

    def _check_landing(self, card_id, commit, *, by_itself):
        receipt = receipts.load(self._board.folder, card_id, "checks", receipts.Receipt)
        branched = [one.data["commit"] for one in events(self._board, card_id) if one.type == "branched"]
        reviewed, landed = (
            set(git(self._project, "diff", "--raw", "--no-abbrev", *span, "--", ".", ":!.mwnn").splitlines())
            for span in ((branched[-1], receipt.tree), (f"{commit}^", commit))
        )
        assert landed <= reviewed, f"{card_id} landed what was not reviewed: {landed - reviewed}"
        for change in reviewed - landed:
            facts, name = change.split("\t")
            there = git(self._project, "rev-parse", f"{commit}:{name}", check=False).strip()
            assert there == facts.split()[3], f"{card_id} landed without its {name}"
        if by_itself:
            names = {change.split("\t")[1] for change in landed}
            assert names <= {f"work/{card_id}.txt", f"{card_id}.sql"}, f"{card_id} landed {names} unattended"

    def _check_agents_files(self):
        # A branch that an agent has made is its own, and the app takes nothing out of that.
        listed = git(self._project, "rev-list", "--exclude=refs/heads/own-*", "--all", "--objects")
        objects = {line.split()[0] for line in listed.splitlines()}
        assert _blob(_SECRET) not in objects, "the copied .env is in a commit"
        folders = worktrees.registered(Repository.of(self._project))
        for one in (one for one in lines_of(self._agent_folder / "written") if one["kind"] != "junk"):
            file = folders.get(one["card"], self._agent_folder) / one["path"]
            is_kept = _blob(one["text"]) in objects or (file.exists() and file.read_text() == one["text"])
            assert is_kept, f"{one['path']} of {one['card']} is lost"
            if (
                read(self._board, one["card"]).column == "col-done"
                and not (self._project / one["path"]).exists()
            ):
                told = " ".join(str(event.data.get("text")) for event in events(self._board, one["card"]))
                assert one["path"] in told, (
                    f"{one['card']} is done without {one['path']}, and does not say so"
                )

    def check(self):
        self._check_landings()
        self._person.check()
        self._check_agents_files()

    def takes_a_card(self, deeds):
        self._act(_AT_ANY_TIME)
        self.builds_a_card(deeds)
        self.check()
        for card_id in self._in_review():
            if (
                card_id not in self._accepted
                and read(self._board, card_id).lands_on
                and self._random.random() < 0.7
            ):
                self.meddles_with(card_id)
                self._act(_AT_ANY_TIME)
                self.settles(card_id)
                self.check()


def _set_up(project):
    agent_folder = project.with_name("agent")
    configure("agents.script.command", [sys.executable, unruly_agent.__file__, str(agent_folder)])
    configure("loop.agent", "script")
    configure("worktrees.copy", [".env"])
    (agent_folder / "ignore").write_text("*.sql\n")
    with Path(os.environ["GIT_CONFIG_GLOBAL"]).open("a") as config:
        config.write(f"[core]\nexcludesFile = {agent_folder / 'ignore'}\n")
    (project / "mine").mkdir()
    (project / "mine" / "first.txt").write_text("first\n")
    (project / ".gitignore").write_text("/.env\n")
    (project / "retired.txt").write_text("Only the old branch has this.\n")
    set_checks(project, tests=["test", "-d", "mine"])
    commit_all(project)
    git(project, "branch", "old")
    (project / "retired.txt").rename(project / "newer.txt")
    commit_all(project)
    (project / ".env").write_text(_SECRET)


def run(root, random, count):
    seen = {name: Counter() for name in ("the agent", "the person", "in review", "landed")}
    # Dealt as from a pack, so that a short run has many different deeds.
    pack = itertools.chain.from_iterable(random.sample(DEEDS, len(DEEDS)) for _ in itertools.count())
    try:
        for first in range(0, count, _CARDS_A_BOARD):
            with machine(root / str(first)) as project:
                _set_up(project)
                with opened(project) as board:
                    night = _Night(project, board, random, seen)
                    for _ in range(min(_CARDS_A_BOARD, count - first)):
                        night.takes_a_card(list(dict.fromkeys(itertools.islice(pack, random.randrange(3)))))
    finally:
        STARTER.close()
    shutil.rmtree(root)
    return {name: dict(counts.most_common()) for name, counts in seen.items()}
