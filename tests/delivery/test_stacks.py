"""Chains of cards that are worked overnight, each on its prerequisites' work."""

import pytest

from kanban_desktop.delivery import review
from kanban_desktop.model import stacks
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.vocabulary import CardState, ProofKind
from kanban_desktop.ops import cards, holds, queries
from tests.helpers import a_test, add_for_ai, commit_all, configure, git, kanban, read

pytestmark = pytest.mark.long

# Each card adds a module that needs those of its prerequisites, and a test of it.
AGENT = f"""
    needs = {{'A': [], 'B': ['A'], 'C': ['A'], 'D': ['B', 'C']}}[title]
    own = 10 if 'Make it ten' in prompt else 1
    imports = ''.join(f'import part_{{one}}\\n' for one in needs)
    size = ' + '.join([str(own), *(f'part_{{one}}.SIZE' for one in needs)])
    write(f'part_{{title}}.py', f'{{imports}}SIZE = {{size}}\\n')
    write(f'test_{{title}}.py', {a_test("price.SIZE > 0")!r}.replace('price', f'part_{{title}}'))
"""


class Chain:
    def __init__(self, project, board):
        self.project, self.board, self.ids = project, board, {}

    def add(self, **needs):
        for title, before in needs.items():
            waits = [self.ids[one] for one in before]
            self.ids[title] = add_for_ai(self.board, title, "ready", waived=False, blocked_by=waits)

    def run(self, *flags):
        done = kanban(self.project, "loop", "run", "--skip-rehearsal", *flags, check=False)
        # For the report of a test that fails.
        print(done.stdout, done.stderr)

    def do(self, group, command, title, *more, check=True):
        return kanban(self.project, group, command, self.ids[title], *more, check=check)

    def status(self, title):
        snapshot = self.board.snapshot()
        return status_line_of(snapshot, snapshot.card(self.ids[title]))

    def proven(self):
        return [title for title in self.ids if self.status(title).text.startswith("✓")]

    def shown_paths(self, title):
        found = review.look(self.board, self.board.call(queries.show, self.ids[title]))
        return [one.path for one in found.changes]

    def landed(self):
        """The title of each commit since the first, with its files."""
        commits = git(self.project, "rev-list", "--reverse", "--grep=^Card: ", "main").split()
        shown = (git(self.project, "show", "--format=%s", "--name-only", one).split() for one in commits)
        return [(title, files) for title, *files in shown]


def own_files(title):
    return [f"part_{title}.py", f"test_{title}.py"]


@pytest.fixture
def chain(shop, agent, board):
    configure("loop.stack", True)
    configure("loop.held_lines_minutes", 0)
    configure("loop.fix_attempts", 0)
    agent.does(AGENT + "    report()")
    return Chain(shop, board)


def test_a_chain_with_a_branch_is_worked_sent_back_and_landed_whole(chain):
    chain.add(A="", B="A", C="A", D="BC")
    chain.run("--parallel", "2")
    assert chain.proven() == list("ABCD")
    assert [chain.shown_paths(title) for title in "ABCD"] == list(map(own_files, "ABCD"))

    chain.board.call(cards.send_back, [chain.ids["A"]], "Make it ten")
    assert chain.status("D").state is CardState.WAITING
    (chain.project / "notes.txt").write_text("The base has moved.\n")
    git(chain.project, "commit", "-m", "Ours", "notes.txt")
    chain.run("--card", chain.ids["A"])
    assert chain.proven() == list("ABCD")
    assert [chain.shown_paths(title) for title in "ABCD"] == list(map(own_files, "ABCD"))
    assert (review_folder(chain, "D") / "part_A.py").read_text() == "SIZE = 10\n"

    refused = chain.do("task", "accept", "D", check=False)
    assert "--chain" in refused.stderr
    assert not chain.landed()
    chain.do("task", "accept", "D", "--chain")
    assert chain.landed() == [(title, own_files(title)) for title in "ABCD"]
    assert not git(chain.project, "for-each-ref", "refs/kanban/stack")


def review_folder(chain, title):
    return review.look(chain.board, chain.board.call(queries.show, chain.ids[title])).folder


def test_without_the_setting_a_dependant_waits(chain):
    configure("loop.stack", False)
    chain.add(A="", B="A")
    assert "1 card would wait" in kanban(chain.project, "loop", "run", "--dry-run", "--skip-rehearsal").stdout
    chain.run()
    assert chain.status("B").state is CardState.WAITING
    assert not read(chain.board, chain.ids["B"]).lands_on


def test_nothing_is_built_on_work_whose_check_failed(chain, agent):
    agent.does("write('price.py', 'PRICE = 0'); report()")
    chain.add(A="", B="A")
    chain.run()
    assert agent.stages == [("A", "implementation")]


def test_a_dependant_stays_proven_when_its_prerequisite_lands_as_it_was(chain):
    chain.add(A="", B="A")
    chain.run()
    chain.do("task", "accept", "A")
    assert chain.proven() == ["B"]
    assert chain.shown_paths("B") == own_files("B")
    chain.do("task", "accept", "B")
    assert chain.landed() == [(title, own_files(title)) for title in "AB"]


@pytest.mark.parametrize("ending", ["cancelled", "deleted", "no longer needed"])
def test_a_dropped_prerequisite_never_lands_with_its_dependant(chain, agent, ending):
    agent.does("write(f'{title}.txt', title); report()")
    chain.add(A="", B="A")
    chain.run()
    if ending == "cancelled":
        chain.do("task", "cancel", "A", "--reason", "Not wanted")
    elif ending == "deleted":
        chain.board.call(cards.delete, [chain.ids["A"]])
    else:
        chain.board.call(cards.edit, chain.ids["B"], blocked_by=[])
    assert chain.status("B").text == "Out of date"
    chain.do("task", "accept", "B")
    assert chain.landed() == [("B", ["B.txt"])]


def test_a_dependant_says_when_it_fails_without_discarded_work(chain):
    chain.add(A="", B="A")
    chain.run()
    chain.do("task", "discard", "A")
    assert "“A”, whose work was dropped" in chain.status("B").detail
    chain.do("task", "cancel", "A", "--reason", "Not wanted")
    chain.run()
    assert read(chain.board, chain.ids["B"]).proof_kind is ProofKind.FAILED
    assert chain.shown_paths("B") == own_files("B")


def test_a_conflict_with_changed_work_is_named_and_its_agent_resolves_it(chain, agent):
    agent.does("""
        text = {'A': 'ten' if 'Make it ten' in prompt else 'first'}
        text |= {'B': 'both' if 'Resolve' in prompt else 'second'}
        write('notes.txt' if title != 'C' else 'C.txt', text.get(title, 'third') + '\\n')
        report()
    """)
    chain.add(A="", B="A", C="B")
    chain.run()
    chain.board.call(cards.send_back, [chain.ids["A"]], "Make it ten")
    chain.run()
    assert "conflicts" in chain.status("B").detail
    assert "cannot build on “B”" in chain.status("C").detail
    chain.board.call(cards.send_back, [chain.ids["B"]], "Resolve it")
    chain.run()
    chain.do("task", "accept", "C", "--chain")
    assert chain.landed() == [("A", ["notes.txt"]), ("B", ["notes.txt"]), ("C", ["C.txt"])]
    assert (chain.project / "notes.txt").read_text() == "both\n"


def test_prerequisites_that_conflict_stop_their_dependant_with_the_cause(chain, agent):
    agent.does("write('notes.txt', title); report()")
    chain.add(A="", B="", C="AB")
    chain.run()
    assert chain.status("C").state is CardState.FAILED
    assert "cannot build on “B”" in chain.status("C").detail
    assert len(agent.launches) == 2


def test_a_chain_stops_at_the_card_that_does_not_land(chain):
    chain.add(A="", B="A")
    chain.run()
    (chain.project / "part_A.py").write_text("SIZE = 5\n")
    commit_all(chain.project)
    refused = chain.do("task", "accept", "B", "--chain", check=False)
    assert "whose work has not landed" in refused.stderr
    assert not chain.landed()


def test_the_verifier_lands_nothing_that_was_proven_on_dropped_work(chain, agent):
    configure("loop.verify_cards", True)
    agent.does(f"""
        if stage == 'verification':
            report(verdict='human' if title == 'A' else 'pass', reason='So it is.')
        else:
            write(f'part_{{title}}.py', 'SIZE = 1')
            write(f'test_{{title}}.py', {a_test("price.SIZE > 0")!r}.replace('price', f'part_{{title}}'))
            report()
    """)
    chain.add(A="", B="A")
    chain.run("--max-dispatches", "3")
    chain.do("task", "cancel", "A", "--reason", "Not wanted")
    chain.run()
    assert agent.stages[-1] == ("B", "verification")
    assert not chain.landed()
    assert chain.proven() == ["B"]
    assert not (review_folder(chain, "B") / "part_A.py").exists()


def test_a_card_that_would_get_no_worktree_waits(chain, agent):
    chain.add(A="")
    chain.run()
    configure("loop.isolation", "in-place")
    chain.add(B="A")
    chain.run()
    assert agent.stages == [("A", "implementation")]


def test_a_dependant_that_edits_reverted_work_lands_with_it_again(chain, agent):
    agent.does("write('notes.txt', title); report()")
    chain.add(A="", B="A")
    chain.run()
    chain.do("task", "accept", "A")
    chain.do("task", "revert", "A")
    shown = review.look(chain.board, chain.board.call(queries.show, chain.ids["B"]))
    assert not shown.conflicts_with_base
    chain.do("task", "accept", "B", "--chain")
    assert (chain.project / "notes.txt").read_text() == "B"


def test_a_reverted_card_stands_on_its_prerequisite_again(chain):
    chain.add(A="", B="A")
    chain.run()
    chain.do("task", "accept", "B", "--chain")
    chain.do("task", "revert", "B")
    assert chain.proven() == ["B"]
    chain.do("task", "revert", "A")
    chain.do("task", "cancel", "A", "--reason", "Not wanted")
    assert chain.status("B").text == "Out of date"


def test_a_card_that_was_checked_on_a_landing_is_not_green_after_its_revert(chain):
    chain.add(A="", B="A")
    chain.run()
    chain.do("task", "accept", "A")
    chain.do("checks", "run", "B")
    chain.do("task", "revert", "A")
    assert chain.proven() == ["A"]


def test_no_card_catches_up_in_a_held_column(chain):
    chain.add(A="", B="A")
    chain.run()
    chain.board.call(cards.edit, chain.ids["B"], blocked_by=[])
    chain.board.call(holds.hold_column, "verify")
    snapshot = chain.board.snapshot()
    assert not stacks.can_catch_up(snapshot, snapshot.card(chain.ids["B"]))


def test_a_card_that_waits_for_a_parent_builds_on_its_children(chain):
    parent = add_for_ai(chain.board, "Feature", "ready")
    chain.add(A="")
    chain.do("task", "edit", "A", "--parent", parent)
    chain.ids["B"] = add_for_ai(chain.board, "B", "ready", waived=False, blocked_by=[parent])
    chain.run()
    assert chain.proven() == ["A", "B"]
    assert chain.shown_paths("B") == own_files("B")
    chain.do("task", "accept", "A")
    assert "waits for “Feature”" in chain.do("task", "accept", "B", check=False).stderr
    kanban(chain.project, "task", "accept", parent)
    chain.do("task", "accept", "B")
    assert chain.landed() == [(title, own_files(title)) for title in "AB"]
