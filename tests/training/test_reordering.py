"""A checkpoint plays under options that only reorder its features or actions."""

import numpy as np
import pytest

import stormagents
import stormenv
from driving import slow
from stormagents.api.export import export
from stormenv.io import InputError
from tiny_runs import TINY, rollouts_of, trainer

pytestmark = pytest.mark.filterwarnings("ignore:.*other options")

MINI = stormenv.load("chasers", preset="mini")
DECK = MINI.options_dict()["deck"]
SHUFFLED = stormenv.load("chasers", preset="mini", deck=DECK[::-1])
CONFIG = TINY | {"game": "chasers", "rules": {"preset": "mini"}}


def twins(game, other, moves):
    states = [each.new_state() for each in (game, other)]
    for state in states:
        for move in moves:
            state.apply(move)
    return states


def by_name(agent, state):
    return dict(zip(state.game.action_names, agent.probabilities(state).tolist(), strict=True))


@pytest.mark.parametrize("spec", ["ppo-v0", slow("expert-v0"), slow("trained")])
def test_a_deck_in_another_order_changes_no_opinion(spec, tmp_path):
    spec = stormagents.train(CONFIG, tmp_path / "run", quiet=True) if spec == "trained" else spec
    moves = ["pass", "pass", "card:hail", "card:time_check", "track", "roll:1", "card:debris"]
    own, other = twins(MINI, SHUFFLED, moves)
    assert not np.array_equal(own.observation(1), other.observation(1))
    usual, reordered = stormagents.load(spec, MINI), stormagents.load(spec, SHUFFLED)
    assert by_name(reordered, other) == pytest.approx(by_name(usual, own)) == by_name(usual, other)
    values = [
        each.values(stormenv.StateArray(state.game, [state])) for each, state in ((usual, own), (reordered, other))
    ]
    assert values[1] == pytest.approx(values[0])


def test_actions_in_another_order_keep_their_probabilities():
    game = stormenv.load("riders")
    other = stormenv.load("riders", mounts=dict(reversed(game.options_dict()["mounts"].items())))
    assert other.action_names != game.action_names
    for moves in (["first:0"], ["first:0", "steed:drake", "upgrade:spurs"]):
        ours, theirs = (by_name(stormagents.load("ppo-v0", each.game), each) for each in twins(game, other, moves))
        assert theirs == pytest.approx(ours, abs=1e-6)


def test_another_card_is_still_refused():
    with pytest.raises(InputError, match="no bundled agent ppo-v0 for chasers-v0 with these options"):
        stormagents.load(
            "ppo-v0", stormenv.load("chasers", preset="mini", deck=[DECK[0] | {"name": "dusk"}, *DECK[1:]])
        )


def test_the_bare_weights_are_not_used_in_another_order(tmp_path):
    with pytest.raises(InputError, match="another order"):
        export("ppo-v0", SHUFFLED, None, tmp_path / "agent.zip")
    with pytest.raises(InputError, match="another order"):
        policy = stormagents.load("ppo-v0", MINI).metadata.architecture.model_dump()
        trainer(config=CONFIG | {"rules": SHUFFLED.options_dict(), "init_from": "ppo-v0", "policy": policy})


def test_a_run_may_vary_the_order_and_its_network_is_not_shown_which_it_has():
    run = trainer("ppo.n_steps=1", config=CONFIG | {"vary": {"deck": [DECK, DECK[::-1]]}})
    first, second = (rollout.decisions["observations"] for rollout in rollouts_of(run))
    assert first.shape[1:] == MINI.encoding.shape and np.array_equal(first, second)
