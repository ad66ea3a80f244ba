"""A chain with a branch in it, killed in its night, in its second round, and while it lands."""

import json

from kanban_desktop.model import stacks
from kanban_desktop.model.vocabulary import ProofKind
from kanban_desktop.ops import cards, delivery, queries
from kanban_desktop.store import leases
from tests.crash import soundness
from tests.crash.loops import kanban
from tests.crash.machine import OwnWork, lines_of, machine, opened, set_up_for_the_loop, survivors
from tests.crash.victim import Victim
from tests.helpers import git

NEEDS = {"first": [], "left": ["first"], "right": ["first"], "last": ["left", "right"]}
_STEPS, _KILLS_A_PHASE = 300, 7


def _add_chain(board, agent_folder):
    ids = {}
    for title, needs in NEEDS.items():
        fields = {"description": "Do it.", "checks": ["One"], "assignee": "ai", "column": "ready"}
        card_id = board.call(cards.add, title, blocked_by=[ids[one] for one in needs], **fields).card.id
        board.call(delivery.waive, card_id, behaviour_stays=True)
        (agent_folder / f"{card_id}.json").write_text(json.dumps({"takes_s": 0.03}))
        ids[title] = card_id
    return list(ids.values())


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
        own = OwnWork(project)
        with opened(project) as board:
            ids = _add_chain(board, agent_folder)

        def see_through(phase, *words, most_kills):
            goal = min(kills, tally.kills + most_kills)
            while True:
                fuse = _STEPS if tally.kills < goal else None
                victim = Victim(kanban(project, *words), root / "chain.log", random.random(), fuse)
                if not (kill := victim.wait()):
                    assert victim.code == 0, victim.said
                    return
                stages = {lease.stage for lease in leases.read_all(board.folder).values()}
                tally.add(kill, [f"{phase}: {stage}" for stage in stages or ["between stages"]])
                with soundness.checked(project, random):
                    own.check()

        share = min(_KILLS_A_PHASE, max(1, kills // 3))
        see_through("night", "loop", "run", most_kills=share)
        _check_in_review(project, ids)
        with opened(project) as board:
            board.call(cards.send_back, ids[:1], "Once more.")
        see_through("second round", "loop", "run", most_kills=share)
        _check_in_review(project, ids)
        see_through("landing", "task", "accept", ids[-1], "--chain", most_kills=share)
        _check_landed(project, ids)
        own.check()
