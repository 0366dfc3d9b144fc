"""Policies that see where each legal action leads."""

import pickle
from collections import Counter

import numpy as np
import pytest

import stormagents
import stormenv
from driving import EXAMPLES
from stormagents.api.exploit import exploit
from stormagents.api.export import export
from stormagents.nets.successors import ACCEPTED, PRIOR, REGRET, UNIT
from stormagents.search.successors import NO_PARTNER, Shows, afterstates, masks_without_offers, successors_of
from stormagents.training.run_folder import RunFolder
from stormenv import CHANCE, StateArray
from stormenv.core.planning import planning_of
from stormenv.core.state_array import over
from stormenv.io import InputError
from td.test_planner import decisions
from tiny_runs import LEAGUE, MODEL_FREE, TINY, opinionated, progress, rollouts_of, trainer, weights

GAME = stormenv.load("royale", **TINY["rules"])
SUCCESSORS = LEAGUE | {"shaping": 0, "ppo": TINY["ppo"]}


def positions(game, count=12):
    return StateArray.concatenate([decisions(game, count, moves) for moves in (2, 9, 31)])


def is_in_offer(state):
    return state.to_dict().get("partner") is not None


def outcomes(start, weights=(1.0,)):
    """What these positions lead to through forced moves and unvalued dice, with its probabilities."""
    game, ends, front = start.game, Counter(), dict(zip(map(bytes, start), weights, strict=True))
    while front:
        states, probabilities, front = from_bytes(game, front).after(), list(front.values()), Counter()
        for row, probability in enumerate(probabilities):
            if states.to_move[row] != CHANCE or planning_of(game.definition).is_valued(states.records[row], game.rules):
                ends[bytes(states[row])] += probability
                continue
            children = states[[row]].children()
            for child, chance in zip(children.states, children.chances, strict=True):
                front[bytes(child)] += probability * chance
    return ends


def from_bytes(game, records):
    return over(game, np.frombuffer(bytearray().join(records), game.definition.state.dtype))


@pytest.mark.parametrize(
    ("name", "has_dice"), [("royale", False), ("chasers", True), pytest.param("riders", True, marks=pytest.mark.slow)]
)
def test_an_actions_successors_are_its_children_through_the_dice(name, has_dice):
    pool = rollouts_of(opinionated(f"game={name}", "rules={}", "ppo.n_steps=32", "ppo.n_envs=8"))[0].states
    rows, actions = pool.masks().nonzero()
    found = successors_of(pool, rows, actions)[1]
    with_dice = np.unique(rows[found.choices[found.probabilities < 1]])  # in riders they are rare
    with_dice = with_dice[np.bincount(rows[found.choices])[with_dice].argsort()]
    states = StateArray.concatenate([positions(pool.game, 4), pool[with_dice[:1]]])
    children = states.children()
    reached, found = successors_of(states, children.parents, children.moves)
    counts = []
    for choice, child in enumerate(children.states):
        assert is_in_offer(child) == (found.partners[choice] != NO_PARTNER)
        if not is_in_offer(child):
            listed = Counter()
            for row in np.flatnonzero((found.choices == choice) & (found.shows == Shows.RESULT)):
                listed[bytes(reached[row])] += found.probabilities[row]
            if name == "riders":  # a long throw passes MOST_OUTCOMES, and its last dice are left unrolled
                listed = outcomes(from_bytes(states.game, listed), listed.values())
            assert listed == pytest.approx(outcomes(children.states[[choice]]))
            counts.append(len(listed))
    assert (max(counts) > 1) == has_dice


def test_an_open_offer_is_shown_as_accepted_and_as_rejected():
    states = decisions(stormenv.load("royale"), 100, 31)
    rows, actions = states.masks().nonzero()
    reached, found = successors_of(states, rows, actions)
    sending = np.flatnonzero(actions == states.game.actions.ids["send"])
    assert len(sending) > 5 and not any(map(is_in_offer, reached))
    for choice in sending:
        for answer, shown in [
            ("accept", (found.choices == choice) & (found.shows == Shows.ACCEPTED)),
            ("reject", (rows[found.choices] == rows[choice]) & (found.shows == Shows.REJECTED)),
        ]:
            state = states[rows[choice]]
            state.apply("send")
            assert found.partners[choice] == state.to_move
            state.apply(answer)
            assert list(reached[shown]) == [state]


def test_a_new_offer_is_shown_as_a_gift_of_all_that_the_partner_has():
    states = decisions(stormenv.load("royale"), 100, 31)
    rows, actions = states.masks().nonzero()
    reached, found = successors_of(states, rows, actions)
    filled = np.flatnonzero(
        (found.shows == Shows.FILLED) & (actions[found.choices] == states.game.actions.ids["offer:+1"])
    )
    parents, partners = states[rows[found.choices[filled]]], found.partners[found.choices[filled], None]
    assert (parents["owner"] == partners).any()
    wanted = np.where(parents["owner"] == partners, parents.to_move[:, None], parents["owner"])
    assert np.array_equal(reached[filled]["owner"], wanted)


@pytest.mark.parametrize("name", ["royale", "riders"])
def test_an_afterstate_is_a_successor_and_lies_on_the_games_own_path(name):
    batch, agent = stormenv.Batch(game := stormenv.load(name), 32), stormagents.load("random", game)
    for _ in range(30):
        states, actions = batch.states, agent.act_batch(batch, rows := np.arange(32))
        after = afterstates(states, actions, batch.games.deals[rows])
        reached, found = successors_of(states, rows, actions)
        goes_on = ~batch.step(actions).terminated.all(axis=1)
        assert list(after[goes_on & (after.to_move >= 0)]) == list(batch.states[goes_on & (after.to_move >= 0)])
        assert all(after[row] in list(reached[found.choices == row]) for row in rows[found.partners == NO_PARTNER])


def test_an_actions_features_are_what_the_critic_expects_after_it():
    agent, states = opinionated("rules={}").learner.agent(), positions(stormenv.load("royale"))
    outputs, children = agent.run(states), states.children()
    scores, movers = outputs.successors, states.to_move[outputs.rows]
    is_plain = np.array([not is_in_offer(child) for child in children.states])
    assert np.array_equal(np.isnan(scores.action_values).any(axis=1), ~is_plain)
    own = np.full(len(movers), -np.inf)
    for choice in np.flatnonzero(is_plain):
        ends = outcomes(children.states[[choice]])
        expected = np.array(list(ends.values())) @ agent.values(from_bytes(states.game, ends))
        assert scores.action_values[choice] == pytest.approx(expected)
        own[choice] = expected[movers[choice]]
    for choice in np.flatnonzero(is_plain):
        regret = (own[outputs.rows == outputs.rows[choice]].max() - own[choice]) / UNIT
        assert scores.features[choice, [REGRET, PRIOR]] == pytest.approx([regret, -regret], abs=1e-4)
    sending = np.flatnonzero(outputs.actions == states.game.actions.ids["send"])
    sent = children.states[sending]
    gains = np.subtract(*(agent.values(sent.after([each] * len(sent))) for each in ("accept", "reject"))) / UNIT
    wanted = np.take_along_axis(gains, np.stack([movers[sending], sent.to_move], axis=1), 1)
    assert wanted.any() and scores.features[sending, ACCEPTED : ACCEPTED + 2] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("game", ["chasers", "riders"])
def test_an_actions_value_in_training_is_averaged_over_its_dice(game):
    run = opinionated(f"game={game}", "rules={}", "ppo.n_steps=32", "ppo.n_envs=8", "reward_scale=2")
    (rollout,) = rollouts_of(run)
    outputs, actions = run.learner.agent().run(rollout.states), rollout.actions.ravel()
    listed = outputs.successors.action_values[outputs.actions == actions[outputs.rows]]
    assert rollout.action_values.reshape(listed.shape) == pytest.approx(2 * (listed - rollout.states.returns()))
    is_certain = np.bincount(successors_of(rollout.states, np.arange(256), actions)[1].choices) == 1
    agrees = np.isclose(rollout.action_values, rollout.afterstate_values).all(axis=2).ravel()
    assert agrees[is_certain].all() and not agrees.all()


def test_offers_are_made_only_from_their_share_of_the_run():
    run = trainer("offers_from=0.5", "total_steps=1024")
    assert [rollouts_of(run)[0].leaves_offer.any() for _ in range(4)] == [False, False, True, True]
    states = positions(stormenv.load("royale"))
    opens = np.char.startswith(states.game.action_names, "offer:")
    assert np.array_equal(masks_without_offers(states), states.masks() & ~opens) and (states.masks() & opens).any()


def test_what_a_seat_cannot_see_does_not_change_its_policy():
    agent = opinionated("rules={secret_loot: true}").learner.agent()
    states = decisions(agent.game, 40, 60)
    twins = states.resample(states.to_move, np.arange(40))
    assert not np.array_equal(agent.distributions(states), agent.distributions(twins))  # unsampled, it would tell
    assert all(np.array_equal(*map(agent.probabilities, pair)) for pair in zip(states, twins, strict=True))


def test_in_training_the_successors_are_those_of_the_seats_sample():
    run = opinionated("rules={secret_loot: true}", "ppo.n_steps=60")
    run.advance()
    agent, batch = run.learner.agent(), run.learner.games.seatings[0].batch
    sampled, true = (agent.run(states).successors.features for states in (batch.seen(np.arange(32)), batch.states))
    (rollout,) = rollouts_of(run)
    assert np.array_equal(rollout.decisions["features"][: len(sampled)], sampled) and not np.array_equal(sampled, true)
    assert np.array_equal(rollout.action_values, rollout.afterstate_values)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stormagents.train(TINY | {"total_steps": 256}, tmp_path_factory.mktemp("successors"), quiet=True)


def test_a_run_counts_its_simulated_positions_and_results_say_that_it_sees_them(run, tmp_path):
    blind = stormagents.train(MODEL_FREE | {"total_steps": 256}, tmp_path, quiet=True)
    counts = [RunFolder(each).read_summary()["simulated_positions"] for each in (run, blind)]
    assert counts[0] > 2 * 256 and counts[1] == 0
    agents = stormagents.evaluate(str(run), GAME, [str(blind)], 3, workers=1)["agents"]
    assert [agents[str(each)]["successors"] for each in (run, blind)] == [True, False]


def test_the_count_is_of_every_successor_that_the_learner_and_its_snapshots_valued():
    run, listed = trainer("opponents={past: 1}", "league.snapshot_every=1", "ppo.n_steps=32"), 0
    for _ in range(3):
        (rollout,) = rollouts_of(run)
        listed += len(successors_of(rollout.states, *rollout.states.masks().nonzero())[0])
    assert run.learner.simulated == listed and not rollout.is_learner.all()


def test_an_agent_can_be_sent_to_a_worker_and_not_exported(run, tmp_path):
    agent, states = stormagents.load(run, GAME), decisions(GAME, 8)
    assert np.array_equal(agent.distributions(states), pickle.loads(pickle.dumps(agent)).distributions(states))
    with pytest.raises(InputError, match="successors: false"):
        export(str(run), GAME, tmp_path / "agent.onnx", None)
    assert not list(tmp_path.iterdir())


def test_init_from_keeps_the_critic_or_warms_up_beside_a_new_one(run, tmp_path):
    learner = trainer(f"init_from={run}").learner
    assert {k: v.numpy().tobytes() for k, v in learner.weights().items()} == weights(run / "best.safetensors")
    assert learner.critic.fit.network.head.weight.equal(learner.network.successors.critic.head.weight)
    assert learner.advance(0)[1]["train/learning_rate"] == 1e-3

    trainer("seed=1", config=MODEL_FREE).learner.write_checkpoint(blind := tmp_path / "blind.safetensors", 0)
    assert not trainer(f"init_from={blind}").config.successors
    learner = trainer(f"init_from={blind}", "successors=true").learner
    assert {k: v.numpy().tobytes() for k, v in learner.weights().items()}.items() > weights(blind).items()
    assert 0 < learner.advance(0)[1]["train/learning_rate"] < 1e-5


@pytest.mark.parametrize(
    ("keys", "need"),
    [
        (MODEL_FREE, "successors: true"),
        (TINY | {"reward": "place"}, "reward: game"),
        (TINY | {"critic": {"hidden": [8]}}, r"critic: \{hidden: \[16\]"),
        ({"game": "royale", "algorithm": "training.hooks:Noisy", "policy": TINY["policy"]}, "algorithm: ppo"),
    ],
)
def test_nothing_goes_on_from_it_without_its_successors(keys, need, run):
    with pytest.raises(InputError, match=f"init_from: it sees successors, and so needs `{need}"):
        trainer(f"init_from={run}", config=keys)


@pytest.mark.parametrize("setting", ["reward=place", "shaping=1", "ppo.gamma=0.99"])
def test_other_rewards_are_learnt_without_successors(setting):
    assert trainer(setting).config.successors is False
    with pytest.raises(InputError, match=r"successors: .*needs `reward: game`"):
        trainer(setting, "successors=true")


@pytest.mark.slow
def test_a_best_response_starts_as_the_agent_with_its_successors(run, tmp_path):
    result = exploit(str(run), GAME, 100, 6, out=tmp_path, threads=1, quiet=True)
    config = RunFolder(tmp_path).read_config()
    assert result["best_response"]["started_from_agent"] and config["successors"] and config["offers_from"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"shaping": 1}, {"rules": TINY["rules"] | {"secret_loot": True}}])
def test_a_league_resumes_exactly_on_any_threads(keys, tmp_path):
    config = SUCCESSORS | keys | {"ppo": TINY["ppo"] | {"n_envs": 600, "n_steps": 4}, "checkpoint_every": 1e6}
    config |= {"max_cycles": 10, "critic": TINY["critic"] | {"batch_size": 2048}}
    whole = stormagents.train(config | {"total_steps": 8000}, tmp_path / "whole", quiet=True)
    parts = stormagents.train(config | {"total_steps": 4000, "threads": 3}, tmp_path / "parts", quiet=True)
    stormagents.resume(parts, settings=["total_steps=8000", "threads=2"], quiet=True)
    assert weights(parts / "final.safetensors") == weights(whole / "final.safetensors")
    assert len({progress(each)[-1]["time/simulated_positions"] for each in (whole, parts)}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pig", "recall", "liars_dice"])
def test_an_outside_game_sees_successors_only_on_request(name, tmp_path):
    config = TINY | {"game": name, "imports": str(EXAMPLES / f"{name}.py"), "rules": {}, "evaluation": {"games": 4}}
    assert trainer(config=config).config.successors is False
    run = stormagents.train(config | {"total_steps": 512, "successors": True}, tmp_path, quiet=True)
    assert RunFolder(run).read_summary()["simulated_positions"] > 512
    assert stormagents.evaluate(str(run), opponents=["random"], games=4, workers=1)["agents"][str(run)]["successors"]
