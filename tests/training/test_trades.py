"""The config key `trades`, and the teachers of `ppo-v2`."""

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api.teachers import Mover, Trader
from stormagents.training.run_folder import RunFolder
from tiny_runs import MODEL_FREE, TINY, resumes_exactly, rollouts_of, trainer

ESTATES = MODEL_FREE | {
    "rules": {"num_players": 3, "max_hp": 60},
    "trades": {"judge": f"{__name__}:Surveyor", "weight": 2},
}
"""Nobody is eliminated within these tests, which would change estates too."""


class Surveyor(stormagents.Agent):
    """Values a seat by the number of its locations."""

    def __init__(self, game, seed):
        pass

    def act(self, state):
        return state.legal_actions()[0]

    def values(self, states):
        return (states["owner"][:, :, None] == np.arange(states.game.num_players)).sum(axis=1)


def credits_of(run):
    """Play a round, and give it with what the judge adds to each move's advantage."""
    (rollout,) = rollouts_of(run)
    return rollout, run.learner.advantages(rollout) - stormagents.PPO.advantages(run.learner, rollout)


def test_each_step_of_a_trade_is_credited_with_its_gain_and_nothing_before_the_dice_is():
    run = trainer("ppo.n_steps=128", config=ESTATES)
    rollout, credits = credits_of(run)
    game, due = run.setup.game, np.zeros((32, 3))
    names = np.array(game.action_names)[rollout.actions]

    def locations(state, side):
        seen = state.observation(state.to_move)
        return seen[[game.encoding.layout.ids[f"{side}:{space}"] for space in range(1, 32, 2)]].sum()

    for step, row in reversed(list(np.ndindex(names.shape))):
        due[row] *= not rollout.throws_dice[step, row]
        if names[step, row] == "accept":
            state = rollout.states[32 * step + row]
            gain = 2 * (locations(state, "given") - locations(state, "asked"))
            due[row, state.to_move] += gain
            due[row, state.to_dict()["turn"]] -= gain
        assert credits[step, row] == pytest.approx(due[row, rollout.seats[step, row]])
    assert {name.split(":")[0] for name in names[abs(credits) > 1]} >= {"accept", "send", "ask", "give", "offer"}
    assert not credits[np.char.startswith(names, "drop:")].any()


@pytest.mark.slow
def test_it_teaches_a_policy_to_gain_by_trading():
    def mean_credit(weight):
        config = ESTATES | {"opponents": {"random": 1}}
        run = trainer(f"trades.weight={weight}", "ppo.n_steps=96", "ppo.learning_rate=0.02", config=config)
        rounds = [credits_of(run) for _ in range(6)]  # after these, the learner has little left to ask for
        return np.mean([credits[rollout.is_learner].mean() for rollout, credits in rounds[2:]]) / weight

    assert mean_credit(5) > mean_credit(1e-6) + 0.1


def test_a_judged_run_stores_its_judges_version_and_resumes_exactly(tmp_path):
    run = resumes_exactly(TINY | {"rules": {}, "trades": {"weight": 30}}, tmp_path)
    assert RunFolder(run).read_config()["trades"]["judge"] == "expert-v1"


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
    with pytest.raises(ValueError, match=r"Surveyor must give a finite value for each position and seat"):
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
