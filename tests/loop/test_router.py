"""The rules of fallback, the orchestrator, resolution and escalation."""

import pytest

from kanban_desktop.loop import routing_policy
from kanban_desktop.loop.routing_policy import RoutingMemory, RoutingPolicy
from kanban_desktop.model.agent_names import BUILT_IN
from kanban_desktop.model.card import Card
from kanban_desktop.model.usage import Usage, binding
from kanban_desktop.model.vocabulary import Cause
from kanban_desktop.settings import model_resolution
from kanban_desktop.settings.files import Settings

NOW, HOUR = 1_800_000_000_000, 3_600_000
CARD = Card("a", "A")
CAUSES = (
    "allowance",
    "rate_limit",
    "sign_in",
    "network",
    "model",
    "blocked",
    "no_evidence",
    "cancelled",
    "error",
)


def settings(user=None, board=None):
    return Settings(
        *({tuple(key.split(".")): value for key, value in (one or {}).items()} for one in (user, board))
    )


def policy(choice="orchestrator", missing=(), **loop):
    return RoutingPolicy(
        choice,
        frozenset(BUILT_IN) - set(missing),
        settings({f"loop.{key}": value for key, value in loop.items()}),
    )


def draining(rules, usage=None, now=NOW):
    """The agents that a run uses when each in turn reports its allowance spent."""
    usage, order = usage or {}, []
    memory = routing_policy.with_usage(RoutingMemory(), usage, now)
    while agent := routing_policy.pick(rules, memory, usage, now).agent:
        order.append(agent)
        memory = routing_policy.with_spent(rules, memory, agent, None, usage.get(agent), now)
    return order


def test_fallback_is_off_by_default_and_a_spent_cli_then_ends_the_run():
    assert routing_policy.follows(policy("codex"), Cause.ALLOWANCE, "") == "end"


@pytest.mark.parametrize(
    "rules", [policy("codex", fallback=["copilot"]), policy()], ids=["fallback", "orchestrator"]
)
def test_only_a_spent_allowance_switches(rules):
    assert [cause for cause in CAUSES if routing_policy.follows(rules, cause, "big") == "switch"] == [
        "allowance"
    ]


def test_each_cli_is_tried_once_and_duplicates_and_missing_ones_are_passed_over():
    rules = policy(
        "codex", ["cursor"], fallback=["codex", "cursor", "claude-code", "nobody", "claude-code", "copilot"]
    )
    assert draining(rules) == ["codex", "claude-code", "copilot"]


def test_fallback_does_not_return_to_a_spent_cli_even_after_its_reset():
    rules = policy("codex", fallback=["copilot"])
    memory = routing_policy.with_spent(rules, RoutingMemory(), "codex", NOW + HOUR, Usage(0, NOW + HOUR), NOW)
    assert routing_policy.pick(rules, memory, {}, NOW + 2 * HOUR).agent == "copilot"


def test_with_none_left_the_soonest_reset_is_named_and_a_wait_brings_that_cli_back():
    rules, memory = policy("codex", fallback=["copilot"]), RoutingMemory()
    for agent, reset in (("codex", NOW + 3 * HOUR), ("copilot", NOW + HOUR)):
        memory = routing_policy.with_spent(rules, memory, agent, reset, None, NOW)
    picked = routing_policy.pick(rules, memory, {}, NOW)
    assert (picked.agent, picked.resets_at) == ("", NOW + HOUR)
    assert routing_policy.pick(rules, memory.after_wait(NOW + HOUR), {}, NOW + HOUR).agent == "copilot"


def test_a_reset_that_is_overdue_is_not_tried_again_at_once():
    memory = routing_policy.with_spent(policy("codex"), RoutingMemory(), "codex", NOW - 5, None, NOW)
    assert memory.out["codex"].resets_at > NOW


def test_soonest_reset_then_unknown_then_most_remaining():
    usage = {"copilot": Usage(99), "codex": Usage(90, NOW + 5 * HOUR), "claude-code": Usage(5, NOW + HOUR)}
    assert draining(policy(), usage) == ["claude-code", "codex", "cursor", "copilot"]


def test_equal_resets_and_missing_resets_go_by_what_remains():
    usage = {
        "copilot": Usage(10, NOW + HOUR),
        "codex": Usage(20, NOW + HOUR),
        "claude-code": Usage(1),
        "cursor": Usage(2),
    }
    assert draining(policy(), usage) == ["codex", "copilot", "cursor", "claude-code"]


def test_unknown_clis_are_drained_in_the_built_in_order_with_no_figure_invented():
    assert draining(policy()) == ["copilot", "codex", "claude-code", "cursor"]
    picked = routing_policy.pick(policy(), RoutingMemory(), {}, NOW)
    assert "unknown" in picked.why
    assert "%" not in "".join(picked.ranking)


def test_a_spent_cli_returns_at_its_reset_only_if_its_usage_can_be_read():
    rules = policy(missing=["copilot", "cursor"])
    memory = routing_policy.with_spent(rules, RoutingMemory(), "codex", NOW + HOUR, None, NOW)
    memory = routing_policy.with_spent(rules, memory, "claude-code", None, Usage(3, NOW + HOUR), NOW)
    assert routing_policy.pick(rules, memory, {}, NOW + HOUR - 1).agent == ""
    assert routing_policy.to_probe(rules, memory, NOW + HOUR) == ["claude-code"]


def test_a_cli_at_zero_is_out_until_its_reset_or_for_the_run():
    usage = {"copilot": Usage(0), "codex": Usage(0, NOW + HOUR)}
    assert draining(policy(), usage) == ["claude-code", "cursor"]
    memory = routing_policy.with_usage(RoutingMemory(), usage, NOW)
    assert routing_policy.to_probe(policy(), memory, NOW + HOUR) == ["codex", "claude-code", "cursor"]


def test_excluded_and_missing_clis_are_not_probed_and_the_ranking_says_why():
    rules = policy(missing=["cursor"], orchestrator_excludes=["copilot"])
    assert routing_policy.to_probe(rules, RoutingMemory(), NOW) == ["codex", "claude-code"]
    ranking = routing_policy.pick(rules, RoutingMemory(), {}, NOW).ranking
    assert {"copilot: passed over, left out in the settings", "cursor: passed over, not found"} < set(ranking)


def test_only_the_orchestrator_probes():
    assert routing_policy.to_probe(policy("codex", fallback=["copilot"]), RoutingMemory(), NOW) == []


def test_the_binding_window_is_the_one_with_least_left():
    assert binding([Usage(58, NOW + HOUR), Usage(20, NOW + 9 * HOUR)]) == Usage(20, NOW + 9 * HOUR)
    assert binding([Usage(0, NOW + HOUR), Usage(0, NOW + 9 * HOUR)]).resets_at == NOW + 9 * HOUR


def test_cursors_other_pool_counts_apart_once_it_has_a_model():
    rules = RoutingPolicy(
        "orchestrator",
        frozenset({"cursor", "cursor-other"}),
        settings({"agents.cursor-other.models": ["big"]}),
    )
    assert draining(rules) == ["cursor", "cursor-other"]
    auto = Card("a", "A", models=(("cursor", "auto"),))
    assert routing_policy.model_for(auto, "triage", "cursor-other", rules.settings).value == "big"


def test_model_and_level_resolve_separately_for_the_cli_that_was_chosen():
    given = settings(
        {
            "agents.codex.models": ["first", "second"],
            "agents.codex.thinking": ["low"],
            "stages.triage.codex.model": "mine",
        },
        {"stages.triage.codex.model": "ours", "stages.implementation.codex.thinking": "high"},
    )
    pinned = Card("a", "A", models=(("codex", "pinned"),))

    def resolved(card, stage, agent="codex"):
        return [
            model_resolution.resolve(axis, card, stage, agent, given)[:3]
            for axis in (model_resolution.MODEL, model_resolution.THINKING)
        ]

    assert resolved(pinned, "implementation") == [
        ("pinned", "card", ""),
        ("high", "stage_rule", "board"),
    ]
    assert resolved(CARD, "triage") == [
        ("ours", "stage_rule", "board"),
        ("low", "agent_default", "user"),
    ]
    assert resolved(CARD, "definition")[0][0] == "first"
    assert resolved(pinned, "triage", "copilot") == [("", "", "")] * 2


def test_a_bare_model_fills_each_cli_that_has_none_and_a_bare_level_is_ignored():
    card = Card("a", "A", models=(("", "bare"), ("codex", "own")), thinking=(("", "high"),))
    assert [
        routing_policy.model_for(card, "triage", cli, settings()).value for cli in ("codex", "cursor")
    ] == [
        "own",
        "bare",
    ]
    assert (
        model_resolution.resolve(model_resolution.THINKING, card, "triage", "codex", settings()).value == ""
    )


LADDERS = {
    "loop.escalate": True,
    "agents.codex.ladder": ["s", "m", "m", "l"],
    "agents.copilot.ladder": ["x", "y"],
}


def climbing(given, start, card=CARD, memory=None, agent="codex"):
    memory, rungs = memory or RoutingMemory(), [start]
    while rung := routing_policy.next_model(given, memory, card, "implementation", agent, rungs[-1]):
        memory = memory.with_tried(card.id, agent, rungs[-1])
        rungs.append(rung)
    return rungs[1:]


def test_escalation_is_off_by_default():
    assert climbing(settings({"agents.codex.ladder": ["s", "l"]}), "s") == []


def test_only_blocked_and_no_evidence_climb_and_only_while_there_is_a_rung():
    assert [
        cause for cause in CAUSES if routing_policy.follows(policy("codex"), cause, "l") == "escalate"
    ] == [
        "blocked",
        "no_evidence",
    ]
    assert routing_policy.follows(policy("codex"), "blocked", "") == ""


@pytest.mark.parametrize(
    ("start", "rungs"), [("s", ["m", "l"]), ("m", ["l"]), ("l", []), ("", ["s", "m", "l"])]
)
def test_a_card_walks_up_its_ladder_once(start, rungs):
    assert climbing(settings(LADDERS), start) == rungs


def test_a_model_is_tried_once_for_each_card_and_a_replacement_cli_starts_at_its_own_bottom():
    memory = RoutingMemory().with_tried("a", "codex", "m").with_tried("a", "codex", "x")
    assert climbing(settings(LADDERS), "s", memory=memory) == ["l"]
    assert climbing(settings(LADDERS), "s", Card("b", "B"), memory) == ["m", "l"]
    assert climbing(settings(LADDERS), "", memory=memory, agent="copilot") == ["x", "y"]


def test_a_cards_own_model_is_kept_unless_the_setting_says_otherwise():
    card = Card("a", "A", models=(("codex", "s"),))
    assert climbing(settings(LADDERS), "s", card) == []
    assert climbing(settings(LADDERS | {"loop.escalate_card_models": True}), "s", card) == ["m", "l"]


def test_an_escalation_stays_with_its_cli():
    assert (
        routing_policy.pick(
            policy(), RoutingMemory(), {"copilot": Usage(50, NOW + HOUR)}, NOW, stay="codex"
        ).agent
        == "codex"
    )
