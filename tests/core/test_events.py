"""What the rules report: it is the whole story, it is what the compiled rules do, and they pay nothing for it."""

import random
from collections import Counter

import numpy as np
import pytest

import stormenv
from driving import slow
from helpers import play
from stormenv import TERMINAL, kit
from stormenv.jit import uncompiled
from stormenv.jit.reporting import heard

TALLY = kit.record("reporting tally", total=np.int16)


@kit.kernel
def add(tally, amount):
    tally.total += amount
    kit.report(tally, "adds", when=amount > 0, amount=amount, total=tally.total)


@kit.kernel
def add_in_silence(tally, amount):
    tally.total += amount


@kit.kernel
def try_then_add(tally, amount):
    add(kit.local_copy(tally), 100)
    add(tally, 0)
    add(tally, amount + kit.local_ints(2)[0])


@kit.kernel
def report(tally):
    tally.total = 7


@kit.kernel
def call_a_namesake(tally):
    report(tally)


def test_compiled_code_has_no_trace_of_a_report():
    ours, silent = (uncompiled(each).__code__ for each in (add, add_in_silence))
    assert (ours.co_code, ours.co_names, ours.co_consts) == (silent.co_code, silent.co_names, silent.co_consts)


def test_only_what_happens_to_the_state_itself_is_heard():
    tally, reports = kit.new_record(TALLY), []
    heard(try_then_add, lambda *said: reports.append(said), tally, 3)
    assert reports == [("adds", {"amount": 3, "total": 3})] and tally.total == 3


def test_a_games_own_function_called_report_is_kept():
    call_a_namesake(tally := kit.new_record(TALLY))
    assert tally.total == 7


def random_game(game, seed):
    """Each move with the position before it, its events and the position after it."""
    state, rng = game.new_state(), random.Random(seed)
    while state.to_move != TERMINAL:
        outcomes = state.chance_outcomes()
        move = rng.choices(*zip(*outcomes, strict=True))[0] if outcomes else rng.choice(state.legal_actions())
        before, events = state.clone(), state.events(move)
        state.apply(move)
        assert all(event.text[0].isupper() and event.text.endswith(".") and "_" not in event.text for event in events)
        assert [event.kind for event in events].count("ending") == (state.to_move == TERMINAL)
        yield before, move, events, state


def chasers_adds_up(game, seed):
    score, knockouts = 0, Counter()
    for before, _, events, state in random_game(game, seed):
        score += sum(event.facts.get("points", 0) for event in events)
        knockouts.update(event.facts["seat"] for event in events if event.kind == "knockout")
        assert score == (state.returns()[0] if state.to_move == TERMINAL else state.record.points)
        assert knockouts == +Counter(dict(enumerate(state.record.knockouts)))
        if state.to_move >= 0 and state.to_move != before.record.actor and before.to_dict()["phase"] != "sheet_roll":
            assert events[-1].facts == {"seat": state.to_move}


def riders_adds_up(game, seed):
    wounds, mounts, coins = Counter(), Counter(), Counter()
    for before, _, events, state in random_game(game, seed):
        for kind, facts, _ in events:
            if "life" in facts:
                (wounds if "figure" in facts else mounts)[facts.get("figure", facts.get("seat"))] -= facts["life"]
            elif "coins" in facts:
                coins[facts["seat"]] += facts["coins"]
            elif kind == "removed":
                assert wounds.pop(facts["figure"]) == game.rules.life[facts["figure"]]
        for told, field in ((wounds, "wounds"), (mounts, "mount_wounds"), (coins, "coins")):
            assert told == Counter(dict(enumerate(state.record[field])))
        if state.record.turn != before.record.turn and before.to_dict()["phase"] != "first":
            assert events[-1].facts == {"seat": state.record.turn}


def royale_adds_up(game, seed):
    hp = [game.options.max_hp] * game.num_players
    for before, move, events, state in random_game(game, seed):
        for _, facts, text in events:
            if "hp" in facts:
                hp[facts["seat"]] += facts["hp"]
                assert ("is out" in text) == (hp[facts["seat"]] == 0)
        assert hp == state.to_dict()["hp"]
        if state.to_move != TERMINAL and state.record.turns != before.record.turns:
            assert ("turn", {"seat": state.record.turn}) in [event[:2] for event in events]
        if before.name_of(move, 0) == "loot:hidden":
            assert before.events(move, 0) == [event for event in events if "card" not in event.facts] != events


@pytest.mark.parametrize(
    ("adds_up", "name", "options", "games"),
    [
        (chasers_adds_up, "chasers", {"preset": "mini"}, 10),
        (riders_adds_up, "riders", {"num_players": 4, "max_rounds": 5}, 1),
        (royale_adds_up, "royale", {"max_hp": 6, "secret_loot": True, "loot_deck": {"clinger": 8, "bouncer": 8}}, 2),
        slow(royale_adds_up, "royale", {}, 5),
        slow(royale_adds_up, "royale", {"preset": "rulebook", "trade_offers": 1, "max_turns": 40}, 3),
        slow(chasers_adds_up, "chasers", {}, 40),
        slow(riders_adds_up, "riders", {"num_players": 4}, 5),
    ],
)
def test_the_changes_in_the_log_add_up_to_every_score_and_life(adds_up, name, options, games):
    for seed in range(games):
        adds_up(stormenv.load(name, **options), seed)


def test_the_bonus_for_outlasting_the_storm_is_explained():
    deck = [{"name": "clock", "copies": 2, "proximity": [1, 4], "time_check": True}]
    state = stormenv.load("chasers", preset="mini", deck=deck, time_checks_to_end=2).new_state()
    play(state, "data", "roll:1", "pass", "card:clock")
    told = [event.text for event in state.events("card:clock")]
    assert told[-1].endswith("has outlasted the storm, and earns a bonus of 5. Its score is 2 + 5 = 7.")


def test_a_tie_on_quests_is_explained_by_coins():
    *_, (_, _, events, _) = random_game(stormenv.load("riders", max_rounds=1), 0)
    assert "Players 0 and 1 tie with 0 quests each, so coins decide: player 0 has 0" in events[-1].text


def test_a_relic_is_followed_home():
    state = stormenv.load("riders", relics=["a2"]).new_state()
    play(state, "first:0", *["steed:drake", "upgrade:spurs", "rider:scout"] * 2, "activate:scout")
    assert state.events("step:s")[-1].text == "Player 0's scout takes a relic, to carry home."
    assert "home, which finishes a quest (1 done, 3 to win)." in play(state, "step:s").events("step:n")[-1].text
