"""After any sequence of operations, the journal, the files, the index and the live snapshot agree."""

import itertools
from contextlib import closing, suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kanban_desktop.model import criteria
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.events import Actor
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.reducer import replay
from kanban_desktop.ops import (
    agent_context,
    cards,
    claims,
    columns,
    dependencies,
    loop_stages,
    lost_claims,
    notes,
    plans,
    queries,
    sessions,
    transitions,
    undo,
)
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.declarations import Change
from kanban_desktop.ops.history import doctor, journal_export, rebuilding, snapshots
from kanban_desktop.store import card_file, journal
from kanban_desktop.store.folder import BoardFolder
from tests.board.test_card_files import TEXT
from tests.doubles import mwnn
from tests.helpers import file_of, read, wait_for


def attempt(board, card, text, number):
    agent = board.acting_as(Actor("agent", "Codex", "s-1"))
    agent.call(loop_stages.claim, card.id, card.revision, loop_stages.StageStart("definition", "a.log"))
    endings = [
        (loop_stages.defined, "Text", ["a", "b"], True, number % 2 == 0),
        (loop_stages.triaged, "ai", text),
        (loop_stages.implemented, text, ["a"]),
        (loop_stages.blocked, ["Why?", "How?"], [], Handoff("So far")),
        (loop_stages.verified, "fail", text),
        (loop_stages.gave_up, "definition", "failed", text, "It failed", Handoff("So far")),
    ]
    operation, *arguments = endings[number % len(endings)]
    agent.call(operation, card.id, *arguments)


def tick(board, card, text, number):
    if not (items := criteria.listed(read(board, card.id).criteria)):
        return None
    first = items[0]
    return board.call(
        cards.change_criterion, card.id, 1, first.text, not first.done, text if number % 2 else None
    )
    return None


def edit_outside(board, card, text, number):
    path = file_of(board, card.id)
    mwnn.save(path)
    path.write_bytes(
        path.read_bytes().replace(b"## Description\n", b"## Description\nTyped\n", 1) + b"More\n"
    )
    return board.call(notes.note, card.id, "Seen")


def column(board, number):
    found = board.snapshot().columns.all
    return found[number % len(found)].id


def other(board, number):
    found = list(board.snapshot())
    return found[number % len(found)].id


def agent_of(board, number):
    return board.acting_as(Actor("agent", "Pi", f"s-pi{number % 2}"))


def later(board):
    twin = board.acting_as(board.actor)
    twin.clock = lambda: board.clock() + 3_600_000
    return twin


def held(action):
    def claim_first(board, card, text, number):
        agent_of(board, number).call(claims.claim, card.id, force=True)
        return action(agent_of(board, number), card, text, number)

    return claim_first


ACTIONS = {
    "add": lambda b, c, t, n: b.call(cards.add, f"T{t}", t, [t, "a"], column=column(b, n)),
    "edit": lambda b, c, t, n: b.call(cards.edit, c.id, t, t, [t], "human:" + t, n % 5, [t]),
    "depend": lambda b, c, t, n: b.call(cards.edit, c.id, blocked_by=[other(b, n)]),
    "move": lambda b, c, t, n: b.call(cards.move_many, [c.id], column(b, n), other(b, n)),
    "note": lambda b, c, t, n: b.call(notes.note, c.id, t + "x" * (20_000 if n % 2 else 1)),
    "answer": lambda b, c, t, n: b.call(notes.answer, c.id, t),
    "handoff": lambda b, c, t, n: b.call(notes.hand_off, c.id, t, t, [t]),
    "duplicate": lambda b, c, t, n: b.call(cards.duplicate, [c.id, other(b, n)]),
    "delete": lambda b, c, t, n: b.call(cards.delete, [c.id]),
    "add column": lambda b, c, t, n: b.call(columns.add, t),
    "delete column": lambda b, c, t, n: b.call(columns.delete, column(b, n), column(b, n + 1)),
    "tick": tick,
    "attempt": attempt,
    "outside": edit_outside,
    "claim": lambda b, c, t, n: agent_of(b, n).call(claims.claim, c.id, force=n % 3 == 0),
    "progress": held(
        lambda b, c, t, n: b.call(claims.progress, c.id, n if n % 2 else None, t, add_check=[t])
    ),
    "check": held(lambda b, c, t, n: b.call(claims.tick, c.id, ["1"])),
    "yield": held(lambda b, c, t, n: b.call(notes.hand_off, c.id, f"H{t}", t, [t])),
    "release": held(lambda b, c, t, n: b.call(transitions.release, c.id, t)),
    "review": held(lambda b, c, t, n: b.call(transitions.review, c.id, t)),
    "end": held(lambda b, c, t, n: b.call(sessions.end, t)),
    "lost": held(lambda b, c, t, n: later(b).call(lost_claims.sweep)),
    "block": lambda b, c, t, n: b.call(transitions.block_card, c.id, f"R{t}"),
    "unblock": lambda b, c, t, n: b.call(transitions.unblock, c.id),
    "done": lambda b, c, t, n: agent_of(b, n).call(transitions.done, c.id, t, force=True),
    "cancel": lambda b, c, t, n: b.call(transitions.cancel, c.id, f"R{t}"),
    "reopen": lambda b, c, t, n: b.call(transitions.reopen, c.id, f"R{t}"),
    "remove": lambda b, c, t, n: b.call(transitions.remove, c.id, force=n % 2 == 0),
    "restore": lambda b, c, t, n: [b.call(cards.restore, one.id) for one in b.call(queries.deleted)[:1]],
    "add dependency": lambda b, c, t, n: b.call(dependencies.add, c.id, other(b, n)),
    "remove dependency": lambda b, c, t, n: [b.call(dependencies.remove, c.id, one) for one in c.depends_on],
    "plan": lambda b, c, t, n: b.call(plans.save, "T", f"P{t}", c.id if n % 3 else None, n % 2 == 0),
    "attach": lambda b, c, t, n: b.call(plans.attach, f"PL-{c.id}-01", c.id),
    "context": lambda b, c, t, n: agent_of(b, n).call(agent_context.context),
    "resume": lambda b, c, t, n: agent_of(b, n).call(agent_context.resume, c.id),
    "send back": lambda b, c, t, n: b.call(cards.send_back, [c.id], t),
    "accept": lambda b, c, t, n: b.call(cards.accept, c.id),
    "dismiss": lambda b, c, t, n: b.call(cards.dismiss, c.id),
    "models": lambda b, c, t, n: b.call(cards.set_models, c.id, {"codex": f"m{n}"}, {}),
    "export": lambda b, c, t, n: b.call(journal_export.import_events, b.call(journal_export.export)["path"]),
    "compact": lambda b, c, t, n: b.call(snapshots.compact, 0),
    "doctor": lambda b, c, t, n: b.call(doctor.doctor, deep=True, fix=True),
}
STEPS = st.lists(
    st.tuples(st.sampled_from([*ACTIONS, *["undo", "add"] * 4]), TEXT, st.integers(0, 29)),
    min_size=15,
    max_size=40,
)
_numbers = itertools.count()


# Shrinking a failure would repeat real disk work for minutes.
@settings(max_examples=30, phases=[Phase.generate], report_multiple_bugs=False)
@given(STEPS)
@pytest.mark.long
def test_replaying_the_journal_gives_the_files(tmp_path, steps):
    folder = BoardFolder.at(tmp_path / str(next(_numbers)))
    folder.create()
    with closing(LocalBoard(folder.project, live=True)) as board, closing(LocalBoard(folder.project)) as cold:
        board.wait_until_loaded()
        changes = []
        for name, text, number in steps:
            if not board.snapshot().files:
                changes.append(board.call(cards.add, "Seed", checks=["a"]))
            with suppress(BoardError):
                if name == "undo":
                    change = board.call(undo.undo, undo.steps_of(changes[-1 - number % min(3, len(changes))]))
                else:
                    change = ACTIONS[name](
                        board, board.snapshot().card(other(board, number * 7)), text, number
                    )
                changes += [change] if isinstance(change, Change) else []

        for path in set(folder.journals.glob("card-*")):
            history, file = journal.read(path), file_of(board, path.stem)
            written = card_file.parse(file.read_bytes().decode(), file.name).card if file.exists() else None
            assert (replay(history.events), history.skipped) == (written, 0)
            assert all(describe_event(event, board.snapshot().columns).what for event in history.events)
        assert {path.stem for path in folder.cards.iterdir()} <= {
            path.stem for path in folder.journals.iterdir()
        }
        found = board.call(rebuilding.rebuild)
        assert (found["drift"], found["unknown_types"]) == ([], [])
        wait_for(lambda: board.snapshot() == cold.snapshot())
