"""Policies with `policy.memory`, and users' agents with `begin` and `end`."""

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api.export import export
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import Match
from stormagents.play.insight import advice
from stormagents.play.live_game import LiveGame
from stormagents.play.roster import Roster
from stormagents.ppo.minibatches import Sequences, links
from stormenv.io import InputError
from tiny_runs import LEAGUE, ROOT, TINY, resumes_exactly, rollouts_of, trainer
from training.hooks import Diarist

pytestmark = pytest.mark.slow

GAME = stormenv.load("royale", **TINY["rules"])
MEMORY = LEAGUE | {"policy": TINY["policy"] | {"memory": 8}, "shaping": 1, "ppo": TINY["ppo"]}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    learner, path = (
        trainer("vary.max_hp=[3, 4]", "show_variant=true", config=MEMORY).learner,
        tmp_path_factory.mktemp("memory") / "agent",
    )
    learner.network.verdicts.data *= 500
    learner.write_checkpoint(path, 0)
    return str(path)


def test_sequences_follow_each_seat_and_are_laid_out_by_depth():
    sequences = Sequences(np.array([2, 3, 1, 2, 0, 0]), length=3)
    [(positions, widths)] = sequences.shuffled(np.random.default_rng(0), 1)
    assert positions.tolist() == [0, 1, 5, 2, 4, 3] and widths == [3, 2, 1]
    parts = [set(positions.tolist()) for positions, _ in sequences.shuffled(np.random.default_rng(0), 4)]
    assert sum(map(len, parts)) == 6 and all(any(whole <= part for part in parts) for whole in ({0, 2, 3}, {1, 4}))


def test_a_decision_is_linked_to_its_seats_next_in_the_same_game():
    rollout = rollouts_of(trainer("ppo.n_steps=64", "ppo.n_envs=4", config=MEMORY))[1]
    games = rollout.ended.cumsum(axis=0) - rollout.ended
    owners = [(row, games[step, row], rollout.seats[step, row]) for step, row in np.argwhere(rollout.is_learner)]
    wanted = [owners[at + 1 :].index(each) + 1 if each in owners[at + 1 :] else 0 for at, each in enumerate(owners)]
    assert links(rollout).tolist() == wanted and games.any() and not rollout.is_learner.all()


@pytest.mark.parametrize("setting", ["ppo.sequence_length=3", "observation=grid", "shaping=0"])
def test_the_update_unrolls_the_memories_with_which_the_games_were_played(setting):
    run = trainer(
        setting, "ppo.learning_rate=0", "max_cycles=7", "vary.max_hp=[3, 4]", "show_variant=true", config=MEMORY
    )
    run.learner.network.verdicts.data *= 500
    assert all(abs(run.advance()["train/approx_kl"]) < 1e-7 for _ in range(3))
    columns, memories = run.learner.columns, []

    def forgetful(rollout):
        memories.extend(rollout.decisions["memories"])
        return columns(rollout) | {"memories": rollout.decisions["memories"] * 0}

    run.learner.columns = forgetful
    assert run.advance()["train/approx_kl"] > 1e-5 and 0 < np.any(memories, axis=1).mean() < 1


def test_it_resumes_exactly_against_opponents_with_memory(path, tmp_path):
    resumes_exactly(MEMORY | {"opponents": {"self": 1, "past": 1, path: 1, "training.hooks:Diarist": 1}}, tmp_path)


def test_its_games_do_not_depend_on_how_they_are_grouped(path):
    agent = Entrant.of(stormagents.load(path, GAME))
    few, many = (Match(GAME, agent, [agent], games, pieces=1).play_chunk(0).played for games in (3, 12))
    assert few.actions.tolist() == many.actions[: len(few.actions)].tolist()
    with pytest.raises(InputError, match=r"agent\.begin\(seat\)"):
        agent.agent.act(stormenv.Batch(GAME, 1).state(0))


def test_the_page_plays_as_a_batch_does_and_rebuilds_a_memory_when_it_goes_back(path):
    live = LiveGame.start(roster := Roster([path]), GAME, [path] * 3, seed=5)
    live.let_agents_play(60)
    batch, agent = stormenv.Batch(GAME, 1, 5, autoreset=False), stormagents.load(path, GAME)
    players, rows = [agent.begin(seat) for seat in range(3)], np.arange(1)
    while batch.to_move[0] >= 0:
        batch.step(players[batch.to_move[0]].act_batch(batch, rows))
    assert batch.state(0) == live.state
    again = live.taken_over(len(live.stops) // 2, [path] * 3)
    assert sum(each.probability for each in advice(roster, path, again.nodes[-1], None).opinions) == pytest.approx(1)
    again.let_agents_play(60)
    assert again.replay().moves == live.replay().moves


def test_a_users_agent_has_a_player_for_each_seat_of_each_game():
    agent = Diarist()
    played = Match(GAME, Entrant.of(agent), [Entrant.of(agent)], 6).play_chunk(0).played
    assert sum(player.count for player in agent.players) == len(played.actions)
    assert sorted(player.endings for player in agent.players) == sorted([each] for each in played.returns.tolist() * 3)

    env = stormagents.SeatVecEnv(GAME, 1, opponents=(agent := Diarist()), seat=2)
    for seed in range(3):
        env.seed(seed)
        env.reset()
    assert [len(player.endings) for player in agent.players] == [1, 1, 0, 0]  # in one game the learner is first


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("imitation={{teacher: {}, weight: 1}}", "without memory"),
        ("opponents={{'lookahead:{}': 1}}", "no policy with memory"),
    ],
)
def test_what_cannot_work_with_memory_is_refused(setting, told, path):
    with pytest.raises(InputError, match=told):
        trainer(setting.format(path), config=MEMORY)


@pytest.mark.extra
def test_the_onnx_model_carries_the_memory_and_knows_the_options(path, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime", reason="needs the export extra")
    export(path, GAME, tmp_path / "agent.onnx", None)
    session, batch = onnxruntime.InferenceSession(tmp_path / "agent.onnx"), stormenv.Batch(GAME, 1)
    player, memory = stormagents.load(path, GAME).begin(0), np.zeros((1, 8), np.float32)
    for _ in range(5):
        inputs = {"observation": batch.observations, "action_mask": batch.masks.astype(np.int8), "memory": memory}
        probabilities, memory = session.run(["probabilities", "next_memory"], inputs)
        assert probabilities[0] == pytest.approx(player.probabilities(batch.state(0)), abs=1e-4)
        batch.step([player.act(batch.state(0))])


def test_only_a_policy_with_memory_solves_a_game_that_needs_it():
    config = {"game": "recall", "imports": str(ROOT / "examples/recall.py"), "threads": 1}
    config |= {"ppo": {"n_envs": 64, "n_steps": 32, "batch_size": 256, "learning_rate": 5e-3}}

    def score(memory):
        run = trainer(f"policy={{kind: mlp, hidden: [32], memory: {memory}}}", config=config)
        while run.step < 80_000:
            run.advance()
        return run.evaluate()[1]

    with_memory, without = score(16), score(0)
    assert with_memory > 0.9 and without < 0.3


def test_the_evaluator_plays_it_and_refuses_to_grade_it_exactly(tmp_path):
    config = TINY | {"game": "chasers", "rules": {"preset": "mini"}, "policy": MEMORY["policy"]}
    trainer(config=config).learner.write_checkpoint(path := tmp_path / "agent.safetensors", 0)
    assert stormagents.evaluate(path, games=4)["agents"][str(path)]["memory"] == 8
    with pytest.raises(InputError, match="probabilities"):
        stormagents.evaluate(path, games=4, exact=True)
