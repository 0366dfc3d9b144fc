import copy
import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stormenv
from driving import ANYTHING, SHORT_GAMES, every_game
from helpers import offered
from stormenv.conformance import playout
from stormenv.games.royale.options import LOOT_DECK, STORM_DECK
from stormenv.io import InputError

quick = settings(max_examples=20, derandomize=True, database=None, deadline=None)


def edges(low, high):
    return st.sampled_from([low, high]) | st.integers(low, high)


OPTIONS = {
    "royale": {
        "num_players": edges(2, 7),
        "max_hp": edges(3, 99),
        "max_walls": edges(0, 32),
        "trade_offers": edges(0, 9),
        "trade_size": edges(1, 32),
        "max_turns": edges(1, 10_000),
        "storm_cost": edges(0, 15),
        "location_costs": st.lists(edges(0, 15), min_size=16, max_size=16),
        "loot_deck": st.dictionaries(st.sampled_from(list(LOOT_DECK)), edges(0, 8)),
        "storm_deck": st.dictionaries(st.sampled_from(list(STORM_DECK)), edges(0, 8)),
    },
    "chasers": {
        "num_players": edges(1, 4),
        "start_proximity": edges(1, 4),
        "time_checks_to_end": edges(1, 9),
        "knockouts_to_die": edges(1, 9),
        "bonus": edges(0, 99),
    },
    "riders": {"num_players": edges(2, 4), "max_rounds": edges(1, 1000)},
}


@every_game
@quick
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_any_options_round_trip_and_give_positions_that_do(name, data, seed):
    game = stormenv.load(name, **data.draw(st.fixed_dictionaries(OPTIONS[name])))
    again = stormenv.load(game.id, **json.loads(json.dumps(game.options_dict())))
    assert again.has_rules_of(game)
    for state in itertools.islice(playout(game, seed), 0, 400, 23):
        assert again.from_dict(json.loads(json.dumps(state.to_dict()))) == state
        for encoding in game.encoding_names:
            view = state.observation(seed % game.num_players, encoding)
            assert view.dtype == np.float32 and 0 <= view.min() <= view.max() <= 1


@every_game
@settings(quick, max_examples=100)
@given(data=st.data(), value=ANYTHING)
def test_any_value_of_an_option_loads_or_is_a_value_error_that_names_an_option(name, data, value):
    keys = list(stormenv.load(name).options_dict())
    try:
        game = stormenv.load(name, **{data.draw(st.sampled_from(keys)): value})
    except InputError as error:
        assert any(key in str(error) for key in keys)
    else:
        assert game.new_state().to_move != stormenv.TERMINAL


@every_game
def test_copies_and_pickles_of_a_state_are_equal_and_apart(name):
    *_, state = itertools.islice(playout(stormenv.load(name), 0), 20)
    for twin in (state.clone(), copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        assert twin == state
        twin.apply((twin.legal_actions() or twin.chance_outcomes()[0])[0])
        assert twin != state


@every_game
def test_a_move_that_the_node_does_not_offer_changes_nothing(name):
    states = list(playout(stormenv.load(name, **SHORT_GAMES[name]), 0))
    for state in (states[0], next(state for state in states if state.to_move >= 0), states[-1]):
        before = bytes(state)
        absent = [name for name in state.move_names if name not in offered(state)][-1]
        for move in (
            -1,
            state.move_names.index(absent),
            absent,
            len(state.move_names),
            2**64,
            0.0,
            True,
            None,
            "dance",
            [0],
        ):
            with pytest.raises(stormenv.IllegalAction):
                state.apply(move)
        assert bytes(state) == before


@every_game
def test_a_dict_of_another_game_or_format_or_with_a_field_missing_is_refused(name):
    game = stormenv.load(name)
    good = game.new_state().to_dict()
    changes = [{"format": 2}, {"game": "other-v0"}, {"num_players": 9}, {"to_move": 8}, {"extra": 1}]
    for data in [
        None,
        [],
        *(good | change for change in changes),
        *({k: good[k] for k in good if k != key} for key in good),
    ]:
        with pytest.raises(InputError, match=f"not a state of {name}-v0"):
            game.from_dict(data)


def test_an_unknown_game_or_encoding_is_given_the_nearest_name():
    with pytest.raises(ValueError, match="did you mean 'royale'"):
        stormenv.load("royal")
    with pytest.raises(ValueError, match="did you mean 'grid'"):
        stormenv.load("royale", observation="grd")
