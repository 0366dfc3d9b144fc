"""Offers and their answers."""

import pytest

from helpers import offered, play
from royale.positions import choices, estate, hand, hp, position, rolled

ASSETS = {"owns": {0: [1, 3], 1: [17, 31]}, "holds": {0: ["scope"], 1: ["bush"]}}
SWAP = ("offer:+1", "give:1", "ask:17", "send")


def bargaining(**options):
    return rolled(2, "wall", [14, 14], **ASSETS, **options)


def test_an_offer_needs_an_asset_on_each_side():
    assert choices(rolled(1, "wall", [2] * 4, owns={0: [1], 1: [3]}, holds={3: ["bush"]}), "offer") == ["+1", "+3"]
    assert choices(rolled(1, "wall", [2, 2], owns={1: [3]}), "offer") == []


def test_there_is_no_trading_with_a_player_who_is_out():
    state = rolled(1, "boogie", [2] * 3, hp=[9, 1, 9], owns={0: [1], 2: [3]}, holds={1: ["scope"]})
    assert choices(play(state, "boogie"), "offer") == ["+2"]


def test_an_offer_first_gives_then_asks_and_then_can_be_sent():
    state = play(bargaining(), "offer:+1")
    asks = {"ask:17", "ask:31", "ask:bush"}
    assert set(offered(state)) == {"give:1", "give:3", "give:scope"}
    assert set(offered(play(state, "give:1"))) == {"give:3", "give:scope", *asks}
    assert set(offered(play(state, "ask:17"))) == {"ask:31", "ask:bush", "send"}
    assert state.to_move == 0
    assert (offered(play(state, "send")), state.to_move) == (["accept", "reject"], 1)


@pytest.mark.parametrize(("trade_size", "most"), [(1, 1), (2, 2), (32, 3)])
def test_each_side_of_an_offer_holds_at_most_trade_size_assets(trade_size, most):
    state = play(bargaining(trade_size=trade_size), "offer:+1")
    for side in ("give", "ask"):
        for _ in range(most):
            play(state, f"{side}:{choices(state, side)[0]}")
        assert choices(state, side) == []
    assert offered(state) == ["send"]


def test_accepting_exchanges_the_assets_and_no_hp():
    state = play(bargaining(), "offer:+1", "give:3", "give:scope", "ask:bush", "ask:31", "send", "accept")
    assert (estate(state, 0), hand(state, 0)) == ([1, 31], ["bush"])
    assert (estate(state, 1), hand(state, 1), hp(state)) == ([3, 17], ["scope"], [10, 10])


def test_rejecting_exchanges_nothing():
    state = play(bargaining(), *SWAP, "reject")
    assert (estate(state, 0), estate(state, 1)) == ([1, 3], [17, 31])


@pytest.mark.parametrize("answer", ["accept", "reject"])
def test_the_turn_goes_on_where_it_was(answer):
    assert set(offered(play(bargaining(), *SWAP, answer))) == {"move", "wall:14"}
    assert set(offered(play(bargaining(), "move", *SWAP, answer))) == {"end", "wall:14", "wall:15", "wall:16"}


def test_each_copy_of_a_card_is_an_asset_and_one_name_may_stand_on_both_sides():
    state = rolled(1, "wall", [2, 20], holds={0: ["scope"] * 2, 1: ["scope"]}, trade_size=3)
    play(state, "offer:+1", "give:scope", "give:scope")
    assert offered(state) == ["ask:scope"]
    assert offered(play(state, "ask:scope")) == ["send"]
    assert (hand(play(state, "send", "accept"), 0), hand(state, 1)) == (["scope"], ["scope", "scope"])


@pytest.mark.parametrize("trade_offers", [0, 1, 9])
def test_a_turn_has_trade_offers_offers_whatever_the_answers(trade_offers):
    state = bargaining(trade_offers=trade_offers)
    for _ in range(trade_offers):
        play(state, *SWAP, "reject")
    assert choices(state, "offer") == []
    assert choices(play(state, "move"), "offer") == []


def test_each_turn_has_offers_of_its_own():
    state = play(bargaining(), *SWAP, "reject", "move", "end", "roll:1", "face:wall")
    assert choices(state, "offer") == ["+1"]


def test_an_offer_from_jail_returns_to_the_choice_and_counts_towards_the_turns_limit():
    state = play(position([8, 20], jailed=[0], **ASSETS), *SWAP, "accept")
    assert offered(state) == ["jail:pay", "jail:roll"]
    assert choices(play(state, "jail:pay", "roll:1", "face:wall"), "offer") == []


def test_a_prisoner_can_be_made_an_offer():
    assert choices(rolled(1, "wall", [2, 8], jailed=[1], **ASSETS), "offer") == ["+1"]


def test_what_a_trade_brings_counts_at_once():
    state = rolled(1, "crosshairs", [16, 20], owns={0: [1], 1: [17]}, holds={1: ["epic_weapon"]})
    play(state, "offer:+1", "give:1", "ask:17", "ask:epic_weapon", "send", "accept", "move", "shoot:+1")
    assert hp(state) == [10, 7]
