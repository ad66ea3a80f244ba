"""The values that share one equality, hash and repr act as plain dataclasses do."""

from dataclasses import asdict, replace
from pathlib import Path

from kanban_desktop.model.card import Card
from kanban_desktop.model.lease import AgentLease, CheckLease, Lease
from kanban_desktop.model.vocabulary import StopKind
from kanban_desktop.model.work_state import Stop
from kanban_desktop.store.folder import BoardFolder


def test_cards_differ_by_an_inherited_field_or_by_their_own():
    card = Card("card-1", "Title")
    assert card == Card("card-1", "Title")
    assert card != replace(card, priority=0)
    assert card != replace(card, activity="Note")
    assert len({card, Card("card-1", "Title"), replace(card, title="Other")}) == 2


def test_kinds_of_lease_differ_even_with_the_same_values():
    check = CheckLease("card-1", "s1", "The app", "col-verify", 0, 1)
    assert check != Lease(**asdict(check))
    assert AgentLease(**asdict(check)) != AgentLease(**asdict(check), asks="rm")


def test_a_field_that_is_not_compared_counts_for_neither_equality_nor_hash():
    assert {BoardFolder(Path("shop"))} == {BoardFolder(Path("shop"), opened_from=Path("other"))}


def test_the_repr_names_each_field():
    assert repr(Stop(StopKind.FAILED, "No")) == "Stop(kind=<StopKind.FAILED: 'failed'>, text='No')"
