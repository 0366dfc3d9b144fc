"""The `race` encoding, held against games that are played out by the rules."""

import numpy as np
import pytest

import stormenv
from helpers import play, value_features
from stormenv import StateArray

pytestmark = pytest.mark.slow

GAME = stormenv.load("royale", max_hp=99, storm_deck={}, trade_offers=0, max_turns=4 * 10)
DROPS = ("first:1", "drop:14", "drop:22", "drop:25", "drop:25")


def seen(*moves):
    return value_features(StateArray(GAME, [play(GAME.new_state(), *moves)]), "race")


@pytest.mark.parametrize("dice", [(), ("roll:3", "face:bandages")], ids=["before the dice", "after them"])
def test_it_foresees_what_players_claim_who_do_nothing_else(dice):
    batch, features = stormenv.Batch(GAME, 4000, seed=0, autoreset=False), seen(*DROPS, *dice)
    batch.deal(np.arange(4000), np.arange(4000), play(GAME.new_state(), *DROPS, *dice))
    plain = np.isin(GAME.action_names, ["move", "end", "claim", "jail:roll"])
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        batch.step((batch.masks[rows] * plain).argmax(axis=1), rows)
    owned = batch.states["owner"][:, :, None] == np.arange(4)
    others = [0, 2, 3] if dice else range(4)  # a move that is rolled comes on top of its player's ten
    rent = (owned * np.repeat([1, 2, 3, 4], 4)[:, None]).sum(axis=1).mean(axis=0)
    assert 4 * features["will_claim:10:rent"][0, others] == pytest.approx(rent[others], abs=0.2)
    assert 2 * features["will_claim:10:locations"][0, others] == pytest.approx(
        owned.sum(axis=1).mean(axis=0)[others], abs=0.08
    )


def test_a_rival_just_ahead_lowers_the_claims_to_come_and_value_cannot_tell():
    behind, ahead = (seen("first:0", "drop:12", f"drop:{space}") for space in (10, 14))
    assert ahead["will_claim:3:rent"][0, 0] < behind["will_claim:3:rent"][0, 0] - 0.05
    assert ahead["rival_at:2"][0, 0] == behind["rival_at:30"][0, 0] == ahead["space:12"][0, 0] == 1
    assert all(ahead[name][0, 0] == behind[name][0, 0] for name in ahead if name.startswith("road:"))
