"""A repository that counts as large, so that each worktree takes over the files of one that is done with."""

from unittest.mock import patch

from kanban_desktop.model.vocabulary import ProofKind
from kanban_desktop.workspace import spare_files
from tests.crash import soundness
from tests.crash.killer import Killer, kanban
from tests.crash.machine import OwnWork, instruct, lines_of, machine, opened, set_up_for_the_loop
from tests.helpers import UNIT_TESTS, a_test, add_for_ai, git, read

_PARTS = {f"part_{number}/notes.txt": f"{number}\n" for number in range(30)}
_ARE_WHOLE = "all(open(f'part_{number}/notes.txt').read() == f'{number}\\n' for number in range(30))"
_LEAVES_LITTER = "not open('part_2/checked.log', 'w').close()"
_BASE = {
    **_PARTS,
    ".gitignore": ".env\n__pycache__/\n*.log\n",
    "price.py": "PRICE = 1\n",
    "test_price.py": a_test(f"price.PRICE == 1 and {_ARE_WHOLE} and {_LEAVES_LITTER}"),
}
# By an index of its own, since the worktree's is part of what was taken over. Then it leaves litter.
_PROBE = """
export GIT_INDEX_FILE="$0/probe.$$"
git read-tree HEAD || exit
found=$(git status --porcelain -uall --ignored -- . ":!price.py" ":!test_$1.py" ":!*/$1.pyc") || exit
mkdir -p part_1/__pycache__ && touch "part_1/__pycache__/$1.pyc"
test -z "$found" || { echo "$found" >>"$0/found"; exit 1; }
"""
_CARDS, _LOOP_STEPS = 4, 600
_GIT_STEPS = {"reset": 12}


def _check_the_end(project, ids, code):
    with opened(project) as board:
        for card in (read(board, card_id) for card_id in ids):
            assert card.column == "col-done", f"{card.id} needs a person:\n{card}"
            assert card.proof_kind is ProofKind.PASSED, card.proof
    assert soundness.landings(project) == dict.fromkeys(ids, 1)
    assert git(project, "show", "main:price.py") == code, "an experiment has reached the base branch"
    changed = git(project, "log", "--min-parents=1", "--format=", "--name-only", "main").split()
    assert set(changed) == {"price.py", *(f"test_times_{number + 2}.py" for number in range(len(ids)))}
    assert list(project.parent.glob("home/data/worktrees/*/.spares/spare-*")), "no files were kept"


def one_board(root, random, tally, kills):
    with machine(root) as project, patch.object(spare_files, "LEAST_FILES", len(_PARTS)):
        agent_folder = set_up_for_the_loop(project, _BASE, UNIT_TESTS, verify_cards=True, fix_attempts=0)
        own, ids, code = OwnWork(project), [], _BASE["price.py"]
        killer = Killer(project, random, tally, kills, phases=_CARDS, always=own.check)
        for factor in range(2, 2 + _CARDS):
            name = f"times_{factor}"
            code += f"\n\ndef {name}(number):\n    return number * {factor}\n"
            with opened(project) as board:
                ids.append(add_for_ai(board, name, waived=False, checks=["It works"]))
            files = {"price.py": code, f"test_{name}.py": a_test(f"price.{name}(5) == {5 * factor}")}
            probe = ["sh", "-c", _PROBE, str(agent_folder), name]
            instruct(project, ids[-1], files=files, signs=False, probe=probe)
            phase = "a later card" if len(ids) > 1 else "the first card"
            killer.see_through(phase, kanban(project, "loop", "run"), _LOOP_STEPS, git_steps=_GIT_STEPS)
            assert not lines_of(agent_folder / "failed probes"), f"{name} was not given its commit's files"
            _check_the_end(project, ids, code)
        own.check_nothing_else_is_left()
        soundness.check_at_rest(project)
