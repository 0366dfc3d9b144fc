"""Evaluation and training, with royale's options and with liar's dice."""

import numpy as np
import pytest
from scipy.stats import sem

import stormagents
import stormenv
from driving import EXAMPLES
from stormagents.baselines import Scripted
from stormagents.evaluation.aivat import luck_in
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.playing import play
from stormagents.evaluation.values import Correction
from stormenv.core import registry
from stormenv.io import InputError
from tiny_runs import LEAGUE, TINY, resumes_exactly, rollouts_of, trainer

registry.import_games([EXAMPLES / "liars_dice.py"])
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*other options than it learnt")]

BOTH = {"secret_loot": True, "act_before_dice": True, "max_hp": 6}


def win_rate(agent, game, opponent, games):
    return stormagents.evaluate(agent, game, [opponent], games, workers=1)["results"][0]["win_rate_ci95"]


@pytest.mark.parametrize("agent", ["greedy", "heuristic", "expert"])
def test_our_agents_play_both_options_well(agent):
    assert win_rate(agent, stormenv.load("royale", num_players=2, **BOTH), "random", 60)[0] > 0.5


@pytest.mark.parametrize("option", ["secret_loot", "act_before_dice"])
def test_a_bundled_network_that_does_not_fit_names_the_agents_that_do(option):
    with pytest.raises(InputError, match=r"no bundled agent ppo .* random, greedy, heuristic, mcts:1000, expert$"):
        stormagents.load("ppo", stormenv.load("royale", **{option: True}))


def test_information_set_search_beats_random_play_at_liars_dice():
    assert win_rate("mcts:200", "liars_dice", "random", 200)[0] > 0.6


class Peeker(stormagents.Agent):
    """It mostly challenges a bid that is false in the position that it is given."""

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def probabilities(self, state):
        chances, actions = np.zeros(state.game.num_actions), state.legal_actions()
        chances[actions] = 1
        if state.game.action_names[actions[-1]] == "liar":
            (after := state.clone()).apply("liar")
            chances[actions[-1]] = 100 if after.returns()[state.to_move] > 0 else 0.01
        return chances / chances.sum()

    def act(self, state):
        return self.rng.choice(state.game.num_actions, p=self.probabilities(state))


def test_luck_has_mean_zero_for_an_agent_whose_choice_depends_on_its_sample():
    games, game = 2000, stormenv.load("liars_dice")
    agents, seating = [stormagents.load(each, game) for each in ("random", Peeker())], np.tile([0, 1], (games, 1))
    played = play(game, [*map(Entrant.of, agents)], seating, np.arange(games), 0, "test")
    luck = luck_in(
        played, np.ones(games, np.int64), Correction("zero", [lambda states: np.zeros((len(states), 2))]), agents
    )
    assert abs(luck.mean()) < 3.5 * sem(luck) < 0.05


def test_a_run_with_both_options_resumes_exactly(tmp_path):
    unscheduled = {"ppo": TINY["ppo"], "shaping": 1}  # a schedule would stretch when the run is extended
    resumes_exactly(LEAGUE | unscheduled | {"rules": BOTH}, tmp_path)


def test_a_teacher_is_given_samples(monkeypatch):
    def distributions(agent, states):
        shown.extend(states)
        return teach(agent, states)

    rules = {"secret_loot": True, "num_players": 3, "loot_deck": {"med_kit": 8, "stink_bomb": 8, "chug_jug": 8}}
    run = trainer("imitation={weight: 1, teacher: greedy}", "ppo.n_steps=64", config=TINY | {"rules": rules})
    teach, shown = Scripted.distributions, []
    monkeypatch.setattr(Scripted, "distributions", distributions)
    (rollout,) = rollouts_of(run)
    is_real = [ours == real for ours, real in zip(shown, rollout.states, strict=True)]
    assert any(is_real) and not all(is_real)


def test_value_learning_runs_with_secrets(tmp_path):
    config = {"algorithm": "td", "game": "liars_dice", "total_steps": 512, "threads": 1, "td": {"n_envs": 32}}
    run = stormagents.train(config | {"evaluation": {"games": 4}}, tmp_path / "run", quiet=True)
    assert win_rate(run, "liars_dice", "random", 20)[1] > 0


@pytest.mark.parametrize("spec", ["expert", "heuristic"])
def test_an_agent_does_not_repeat_a_refused_offer(spec):
    game = stormenv.load("royale", num_players=2, preset="rulebook")
    batch, agent, offers = stormenv.Batch(game, 4, seed=3), stormagents.load(spec, game), []
    for _ in range(120):
        batch.step(agent.act_batch(batch, np.arange(4)))
        offers.append(batch.states["offers_made"].max())
    assert max(offers) == 1
