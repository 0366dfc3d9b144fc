"""The config key `trades`, and the teachers of `ppo-v2`."""

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api.teachers import Mover, Trader
from stormagents.training.run_folder import RunFolder
from tiny_runs import TINY, resumes_exactly, trainer

ESTATES = TINY | {"rules": {"num_players": 3, "max_hp": 60}, "trades": {"judge": f"{__name__}:Surveyor", "weight": 2}}
"""Nobody is eliminated within these tests, which would change estates too."""


class Surveyor(stormagents.Agent):
    """Values a seat by the number of its locations."""

    def __init__(self, game, seed):
        pass

    def act(self, state):
        return state.legal_actions()[0]

    def values(self, states):
        return (states["owner"][:, :, None] == np.arange(states.game.num_players)).sum(axis=1)


@pytest.mark.parametrize("luck_weight", [1, 0.5])
def test_each_step_of_a_trade_is_credited_with_its_gain_and_nothing_before_the_dice_is(luck_weight):
    run = trainer("ppo.n_steps=128", f"luck_weight={luck_weight}", config=ESTATES)
    run.learner.rollouts.collect()
    decisions, game = run.learner.rollouts.decisions, run.setup.game
    credits, seen = decisions.credits(), decisions.observations[: decisions.count].numpy()
    names = np.array([*game.action_names, "afterstate"])[decisions.actions[: decisions.count]]

    def locations(side):
        return seen[:, [game.encoding.layout.names.index(f"{side}:{space}") for space in range(1, 32, 2)]].sum(axis=1)

    answerers_gain = 2 * (locations("given") - locations("asked"))
    following, noted = decisions.following[: decisions.count], decisions.gains[: decisions.count]
    has_afterstate = (following >= 0) & (names[following.clip(0)] == "afterstate")
    gains = np.where(names == "afterstate", 0, noted + has_afterstate * noted[following.clip(0)])
    accepted, paid = names == "accept", (names == "send") & (gains != 0)
    assert np.array_equal(gains[accepted], answerers_gain[accepted]) and gains[accepted].any()
    assert np.array_equal(gains[paid], -answerers_gain[paid]) and paid.any()
    assert {name.split(":")[0] for name in names[gains != 0]} == {"accept", "send", "ask", "give", "offer"}
    for start in range(decisions.count):
        due, entry = 0, start
        while entry >= 0 and decisions.draws[entry] == decisions.draws[start]:
            due, entry = due + noted[entry], following[entry]
        assert credits[start] == due
    assert credits[np.char.startswith(names, "offer:")].any() and not credits[np.char.startswith(names, "drop:")].any()


def test_it_teaches_a_policy_to_gain_by_trading():
    def mean_credit(weight):
        config = ESTATES | {"opponents": {"random": 1}}
        run = trainer(f"trades.weight={weight}", "ppo.n_steps=32", "ppo.learning_rate=0.02", config=config)
        for _ in range(10):
            run.advance()
        run.learner.rollouts.collect()
        return run.learner.rollouts.decisions.credits().mean() / weight

    assert mean_credit(5) > mean_credit(1e-6) + 0.1


def test_a_judged_run_stores_its_judges_version_and_resumes_exactly(tmp_path):
    run = resumes_exactly(TINY | {"rules": {}, "trades": {"weight": 30}}, tmp_path)
    assert RunFolder(run).read_config()["trades"]["judge"] == "expert-v0"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"trades": {"judge": "greedy", "weight": 1}}, "trades.judge.*must have values"),
        ({"game": "chasers", "rules": {"preset": "mini"}, "trades": {"weight": 1}}, "chasers-v0 has no trades"),
    ],
)
def test_it_needs_trades_and_a_judge_with_values(keys, message):
    with pytest.raises(ValueError, match=message):
        trainer(config=TINY | keys)


@pytest.mark.parametrize("spoil", [lambda values: values * np.nan, lambda values: values[:, 0]], ids=["nan", "shape"])
def test_a_judge_with_bad_values_is_named(monkeypatch, spoil):
    run, sound = trainer("ppo.n_steps=128", config=ESTATES), Surveyor.values
    monkeypatch.setattr(Surveyor, "values", lambda self, states: spoil(sound(self, states)))
    with pytest.raises(ValueError, match=r"trades\.judge must give a finite value for each position and seat"):
        run.advance()


def test_one_teacher_allows_every_trade_and_the_other_only_the_experts():
    game = stormenv.load("royale")
    batch, expert = stormenv.Batch(game, 200, seed=0), stormagents.load("expert-v0", game)
    for _ in range(60):
        batch.step(stormagents.load("heuristic", game).act_batch(batch, np.arange(200)))
    states, mover = batch.states, Mover(game)
    moves, trades, experts = (each.distributions(states) > 0 for each in (mover, Trader(game), expert))
    assert np.array_equal(moves & mover.trades, states.masks() & mover.trades)
    assert np.array_equal(trades & mover.trades, experts & mover.trades) and (trades & mover.trades).any()
    no_trade = ~(states.masks() & mover.trades).any(axis=1)
    assert np.array_equal(moves[no_trade], trades[no_trade]) and set(moves[no_trade].sum(axis=1)) == {1}
