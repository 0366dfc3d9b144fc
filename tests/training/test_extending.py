"""Users' networks, losses, observations and learners, and varied options."""

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api import specs
from stormagents.api.export import export
from stormenv.io import InputError
from tiny_runs import LEAGUE, TINY, resumes_exactly, rollouts_of, trainer

pytestmark = pytest.mark.slow

GAME = stormenv.load("royale", **TINY["rules"])
STEADY = LEAGUE | {"ppo": TINY["ppo"], "shaping": 1, "max_cycles": 6}
OWN = TINY | {"policy": {"kind": "training.hooks:Decayed", "settings": {"decay": 1}}}
NOISY = {key: LEAGUE[key] for key in LEAGUE.keys() - {"ppo", "critic", "offers_from", "shaping", "luck_weight"}}
NOISY |= {"algorithm": "training.hooks:Noisy"}
VARIED = STEADY | {"vary": {"max_hp": [3, 4, "5"], "trade_offers": [0, 1]}, "show_variant": True}
TD = {"algorithm": "td", "game": "chasers", "rules": {"preset": "mini"}, "td": {"n_envs": 32, "n_steps": 8}}
TD |= {"td": TD["td"] | {"learning_rate": 1e-3, "td_lambda": 0.8}, "checkpoint_every": 512, "evaluation": {"games": 2}}


def test_a_subclass_of_ppo_replaces_the_advantages_alone():
    def share_of_offers(algorithm):
        run = trainer(f"algorithm={algorithm}", "ppo.learning_rate=0.02", "rules.max_hp=60", "ppo.n_steps=16")
        rollout = [rollouts_of(run)[0] for _ in range(6)][-1]
        return rollout.leaves_offer.mean()

    assert share_of_offers("training.hooks:Reticent") < 0.1 < 0.3 < share_of_offers("stormagents:PPO")


def test_a_subclass_of_ppo_replaces_the_loss_alone_resumes_exactly_and_needs_no_trust(tmp_path):
    run = resumes_exactly(TINY | {"algorithm": "training.hooks:Reinforce"}, tmp_path)
    assert "train/weighted" in run.curves() and "train/clip_fraction" not in run.curves()
    assert stormagents.load(run, GAME).about()["successors"]


def test_a_subclass_of_blocks_trains_and_plays_with_one_more_layer(tmp_path):
    run = resumes_exactly(TINY | {"policy": TINY["policy"] | {"kind": "training.hooks:Normalised"}}, tmp_path)
    agent, state = stormagents.load(run, GAME, trust=True), stormenv.Batch(GAME, 1).state(0)
    before, norm = agent.probabilities(state), agent.network.trunk[-1]
    assert (norm.weight != 1).any()
    norm.bias += 1
    assert not np.array_equal(agent.probabilities(state), before)


def test_a_networks_own_loss_is_learnt_from_and_logged():
    def size_after_training(decay):
        run = trainer(f"policy.settings.decay={decay}", config=OWN)
        assert (run.advance()["train/decay"] > 0) == (decay > 0)
        return run.learner.network.layers[1].weight.norm()

    assert size_after_training(1) < 0.95 * size_after_training(0)


def test_a_network_with_settings_and_dropout_resumes_exactly(tmp_path):
    run = resumes_exactly(OWN, tmp_path)
    assert stormagents.load(run, GAME, trust=True).network.decay == 1
    with pytest.raises(InputError, match="policy cannot change"):
        stormagents.resume(run, settings=["policy.settings.fault=nan"])


def test_an_observation_function_is_stored_by_name_and_needs_trust(tmp_path):
    run = resumes_exactly(STEADY | {"observation": "training.hooks:hit_points", "players": None}, tmp_path)
    with pytest.raises(InputError, match=r"would import and run training\.hooks:hit_points"):
        stormagents.load(run, GAME)
    agent = stormagents.load(run, specs.game_of(run), trust=True)
    assert agent.observer(stormenv.Batch(GAME, 2).states, np.arange(2)).tolist() == [[1, 1, 1]] * 2
    with pytest.raises(InputError, match=r"do not fit training\.hooks:hit_points"):
        stormagents.load(run, stormenv.load("royale", num_players=4), trust=True)
    with pytest.raises(InputError, match="use --onnx"):
        export(str(run), GAME, None, tmp_path / "agent.zip", trust=True)


def test_a_users_learner_resumes_exactly_and_its_checkpoint_needs_no_trust(tmp_path):
    run = resumes_exactly(NOISY | {"reward": "place"}, tmp_path)
    assert {"train/loss", "league/past_beats_learner", "rollout/mean_reward"} <= run.curves().keys()
    assert stormagents.load(run, GAME).about()["step"] >= 512


def test_each_combination_gets_its_share_of_the_games_and_the_network_is_shown_it():
    run = trainer("ppo.n_envs=24", "ppo.n_steps=1", "opponents={self: 1}", "shaping=0", config=VARIED)
    rollouts = rollouts_of(run)
    options = [seating.batch.game.options for seating in run.learner.games.seatings for _ in seating.rows]
    assert len({(each.num_players, each.max_hp, each.trade_offers) for each in options}) == 12 == len(options) / 2
    shown = [row for rollout in rollouts for row in rollout.decisions["observations"][:, -2:].tolist()]
    assert shown == [[(each.max_hp - 3) / 2, each.trade_offers] for each in options]


@pytest.mark.filterwarnings("error:.*other options")
def test_a_varied_run_resumes_and_is_evaluated_at_its_rules(tmp_path):
    run = resumes_exactly(VARIED | {"vary": {"max_hp": [3, 4, 5]}, "shaping": 0}, tmp_path)
    assert specs.game_of(run).has_rules_of(GAME)
    assert stormagents.load(run, stormenv.load("royale", num_players=2, max_hp=5)).about()["vary"] == {
        "max_hp": [3, 4, 5]
    }
    with pytest.warns(UserWarning, match=r"max_hp 7 \(was 4\)"):
        agent = stormagents.load(run, unseen := stormenv.load("royale", num_players=3, max_hp=7))
    assert agent.observer(stormenv.Batch(unseen, 1).states, np.array([0]))[0, -1] == 2
    with pytest.raises(InputError, match="vary cannot change"):
        stormagents.resume(run, settings=["vary.trade_offers=[0, 1]"])


def test_td_is_shown_the_options_too(tmp_path):
    run = resumes_exactly(TD | {"vary": {"bonus": [1, 5, 9]}, "show_variant": True}, tmp_path)
    game = specs.game_of(run)
    assert stormagents.load(run, game).features(stormenv.Batch(game, 1).states)[0][0, 0, -2] == 0.5


@pytest.mark.parametrize(
    ("config", "setting", "told"),
    [
        (OWN, "policy.settings.fault=nan", "Decayed.extra_losses gave nan for `odd`"),
        (OWN, "policy.settings.fault=wide", r"Decayed.extra_losses gave shape \(\d+,\) for `odd`"),
        (OWN, "policy.settings.fault=taken", "Decayed.extra_losses gave `entropy`, a name that PPO uses"),
        (OWN, "policy.settings.fault=dense", r"Decayed.forward gave shapes \(3, "),
        (OWN, "policy.settings.decai=1", "no setting 'decai'; did you mean 'decay'"),
        (OWN, "policy.kind=mlp", "policy.settings: these are for a network of your own"),
        (TINY, "algorithm=training.hooks:EverySeat", r"EverySeat.advantages gave shape \(8, 32, 3\)"),
        (TINY, "observation=training.hooks:flat", r"observation function training.hooks:flat gave shape \(3,\)"),
        (TINY, "observation=training.hooks:unsteady", r"hooks:unsteady gave shape \(32, 32\)"),
        (TD, "observation=training.hooks:hit_points", "td does not read this"),
        (NOISY, "outcome=nan", "Noisy.advance: the curve odd must be one finite number"),
        (NOISY, "outcome=bare", r"Noisy.advance must give \(steps"),
        (NOISY, "luck_weight=1", "a key of `algorithm: ppo`"),
        (NOISY, "policy.memory=8", "does not train a policy with memory"),
        (NOISY, "algorithm=training.hooks:Counter", "is no stormagents.Learner"),
        (NOISY, "algorithm=training.hooks:Unfinished", "lacks advance, agent"),
        (TINY, "vary={max_hpp: [3, 4]}", "vary.max_hpp: .*did you mean 'max_hp'"),
        (TINY, "vary={max_hp: [3, -4]}", "vary.max_hp: must be from"),
        (TINY, "vary={num_players: [3, 4]}", "with `players`"),
        (TD, "vary={preset: [mini, standard]}", "vary.preset: 'standard' would change nothing"),
        (TD, "vary.deck=[[{name: a, copies: 1, proximity: [1, 4]}]]", "vary.deck: it cannot vary"),
    ],
)
def test_a_fault_is_told_by_name(config, setting, told):
    with pytest.raises((InputError, FloatingPointError), match=told):
        trainer(setting, config=config).advance()
