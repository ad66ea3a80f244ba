"""A parent and its chain: killed in its split, its night, its second round and its landing."""

import json

from kanban_desktop.model import stacks
from kanban_desktop.model.status_line import needs_you
from kanban_desktop.model.vocabulary import ProofKind
from kanban_desktop.ops import cards, delivery, queries
from kanban_desktop.store import leases
from kanban_desktop.store.folder import BoardFolder
from tests.crash import soundness
from tests.crash.loops import kanban
from tests.crash.machine import OwnWork, lines_of, machine, opened, set_up_for_the_loop, survivors
from tests.crash.victim import Victim
from tests.helpers import add_for_ai, git

# By number, the parts that each part waits for.
NEEDS = {"first": [], "left": [1], "right": [1], "last": [2, 3]}
_STEPS, _SPLIT_STEPS, _KILLS_A_PHASE = 300, 70, 7


def _add_parent(project, agent_folder):
    parts = [
        {"title": title, "description": "Do it.", "acceptance_criteria": ["One"], "depends_on": needs}
        for title, needs in NEEDS.items()
    ]
    with opened(project) as board:
        parent = add_for_ai(board, "The feature", "ready")
    (agent_folder / f"{parent}.json").write_text(json.dumps({"report": {"cards": parts}}))
    return parent


def _children(project, parent):
    with opened(project) as board:
        found = {one.title: one.id for one in board.call(queries.show, parent).children}
    assert not found or found.keys() == NEEDS.keys(), f"half a split: {found}"
    return [found[title] for title in NEEDS if found]


def _check_in_review(project, ids):
    with opened(project) as board:
        snapshot = board.snapshot()
        for card in map(snapshot.card, ids):
            shown = board.call(queries.show, card.id).card
            assert stacks.has_work_in_review(snapshot, card) and card.proof, f"not in review:\n{shown}"
            assert not (why := stacks.why_outdated(snapshot, card)), why
            assert card.proof_kind is ProofKind.PASSED, f"not proven:\n{shown}"
            # What the card says lies under it must be there.
            for other in stacks.below(snapshot, card):
                held, own = (git(project, "show", f"{one.commit}:{other.id}.txt") for one in (card, other))
                assert held == own, f"{card.title} has old work of {other.title}"
    assert not soundness.landings(project), "a card has landed unreviewed"


def _check_landed(project, ids):
    soundness.check_at_rest(project)
    assert not (left := survivors(project.with_name("agent"))), f"agents are left: {left}"
    commits = git(project, "rev-list", "--reverse", "--grep=^Card: ", "main").split()
    landed = [git(project, "show", "--format=", "--name-only", commit).split() for commit in commits]
    assert landed == [[f"{card_id}.txt"] for card_id in ids], f"not one commit each, in order: {landed}"
    for card_id, pid in lines_of(project.with_name("agent") / "work"):
        assert str(pid) in git(project, "show", f"main:{card_id}.txt").split(), f"work on {card_id} is lost"


def one_board(root, random, tally, kills):
    with machine(root) as project:
        agent_folder = set_up_for_the_loop(project, {}, stack=True, parallel=2)
        own, parent = OwnWork(project), _add_parent(project, agent_folder)
        share = min(_KILLS_A_PHASE, max(1, kills // 4))

        def see_through(phase, *words, steps=_STEPS, is_done=lambda: False):
            goal = min(kills, tally.kills + share)
            while not is_done():
                fuse = steps if tally.kills < goal else None
                victim = Victim(kanban(project, *words), root / "chain.log", random.random(), fuse)
                if not (kill := victim.wait()):
                    assert victim.code == 0, victim.said
                    return
                stages = {lease.stage for lease in leases.read_all(BoardFolder.at(project)).values()}
                tally.add(kill, [f"{phase}: {stage}" for stage in stages or ["between stages"]])
                with soundness.checked(project, random):
                    own.check()

        words = ("task", "split", parent, "--add")
        see_through("split", *words, steps=_SPLIT_STEPS, is_done=lambda: _children(project, parent))
        with opened(project) as board:
            for card_id in (ids := _children(project, parent)):
                board.call(delivery.waive, card_id, behaviour_stays=True)
                (agent_folder / f"{card_id}.json").write_text(json.dumps({"takes_s": 0.03}))
        see_through("night", "loop", "run")
        _check_in_review(project, ids)
        with opened(project) as board:
            board.call(cards.send_back, ids[:1], "Once more.")
        see_through("second round", "loop", "run")
        _check_in_review(project, ids)
        see_through("landing", "task", "accept", ids[-1], "--chain")
        _check_landed(project, ids)
        with opened(project) as board:
            assert [card.id for card, _ in needs_you(board.snapshot())] == [parent]
        own.check()
