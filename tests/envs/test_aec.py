import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import stormenv
from driving import SHORT_GAMES, aec_env, every_game, play_out, step_at_random
from helpers import edited, play
from stormenv import royale_v0


@every_game
@pytest.mark.filterwarnings("ignore::UserWarning")  # advice against dict observations and masks of zeros
def test_pettingzoo_s_own_tests_pass(name):
    def make():
        return pettingzoo.make("aec", f"stormenv/{name}-v0", **SHORT_GAMES[name])

    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=50)


@every_game
@pytest.mark.parametrize("keep_eliminated", [False, True])
def test_both_sums_of_rewards_equal_each_seat_s_return(name, keep_eliminated):
    for seed in range(5):
        env, rng = aec_env(name, seed, keep_eliminated=keep_eliminated), random.Random(seed)
        by_last, by_rewards = dict.fromkeys(env.agents, 0.0), dict(env.rewards)
        for agent in env.agent_iter():
            by_last[agent] += step_at_random(env, rng)[2]
            for paid, reward in env.rewards.items():
                by_rewards[paid] += reward
        assert env.game_state.to_move == stormenv.TERMINAL
        assert list(by_last.values()) == list(by_rewards.values()) == pytest.approx(env.game_state.returns())


def before_a_boogie_bomb(hp, thrower):
    state = play(stormenv.load("royale", num_players=len(hp)).new_state(), f"first:{thrower}", *["drop:0"] * len(hp))
    return edited(play(state, "roll:1", "face:boogie"), hp=hp)


@pytest.mark.parametrize(("thrower", "victims"), [(1, [0]), (0, [2]), (1, [3]), (2, [0, 3]), (3, [0, 1])])
def test_each_seat_put_out_off_turn_gets_one_dead_step_and_play_goes_on_in_order(thrower, victims):
    env = royale_v0.env()
    env.reset(seed=0, options={"state": before_a_boogie_bomb([1 if s in victims else 15 for s in range(4)], thrower)})
    env.step(env.game.action_names.index("boogie"))
    for victim in victims:
        assert env.agent_selection == f"player_{victim}"
        assert env.last()[1:4] == (pytest.approx(-1 / 3), True, False)
        assert not env.last()[0]["action_mask"].any()
        with pytest.raises(stormenv.IllegalAction, match=r"has finished.*keep_eliminated=True"):
            env.step(0)
        env.step(None)
        with pytest.raises(KeyError, match="keep_eliminated=True"):
            env.terminations[f"player_{victim}"]
    assert env.agents == [f"player_{seat}" for seat in range(4) if seat not in victims]
    assert env.agent_selection == f"player_{env.game_state.to_move}"
    assert env.game_state.to_dict()["turn"] == thrower


@pytest.mark.parametrize("mover", [0, 2, 3])
def test_a_seat_that_goes_out_on_its_own_turn_hands_the_turn_to_the_next(mover):
    state = before_a_boogie_bomb([1 if seat == mover else 15 for seat in range(4)], mover)
    env = royale_v0.env()
    env.reset(seed=0, options={"state": edited(state, stormed=[1])})
    env.step(env.game.action_names.index("move"))
    assert env.agent_selection == f"player_{mover}" and env.terminations[env.agent_selection]
    env.step(None)
    assert env.agent_selection == f"player_{(mover + 1) % 4}"


def test_with_keep_eliminated_nobody_finishes_before_the_end():
    plain, kept = play_out(aec_env("royale")), play_out(aec_env("royale", keep_eliminated=True))
    assert any(told[3] for told in plain[:-4])
    assert [told[3] for told in kept] == [False] * (len(kept) - 4) + [True] * 4
    assert kept[:-4] == [told for told in plain if not told[3]]


@every_game
@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)
@pytest.mark.parametrize("max_cycles", [None, 4])
def test_a_copy_plays_on_identically_from_mid_turn_or_a_dead_step(name, duplicate, max_cycles):
    whole = play_out(aec_env(name, max_cycles=max_cycles))
    for pause in (7, next(n for n, told in enumerate(whole) if told[3] or told[4]), len(whole) - 1):
        env, rng = aec_env(name, max_cycles=max_cycles), random.Random(0)
        for _ in range(pause):
            step_at_random(env, rng)
        twin = duplicate(env)
        assert play_out(twin, 1) == play_out(env, 1)
        twin.reset(), env.reset()
        assert twin.game_state == env.game_state and twin.last()[0]["action_mask"].any()


@every_game
def test_what_is_handed_out_is_never_written_again(name):
    env, rng, kept = aec_env(name), random.Random(0), []
    for _ in env.agent_iter():
        handed = [env.last(), env.observe(env.agents[-1]), env.state(), env.infos, env.rewards, env.terminations]
        kept.append((handed, pickle.dumps(handed)))
        step_at_random(env, rng)
    assert all(pickle.dumps(handed) == frozen for handed, frozen in kept)


@every_game
def test_writing_to_what_is_handed_out_changes_nothing(name):
    env, rng, seen = aec_env(name), random.Random(0), []
    for agent in env.agent_iter():
        for view in (env.last()[0], env.observe(agent)):
            view["observation"][:], view["action_mask"][:] = 7, 1
        env.last()[4]["note"] = 1
        env.infos.clear()
        env.game_state.record["to_move"] = 5
        assert env.last()[4] == {}
        seen.append(step_at_random(env, rng))
    assert seen == play_out(aec_env(name))


@every_game
def test_interleaved_environments_with_one_seed_play_one_game_and_leave_global_generators_alone(name):
    before = random.getstate(), pickle.dumps(np.random.get_state())
    envs, rngs = [aec_env(name, seed) for seed in (3, 4, 3)], [random.Random(0) for _ in range(3)]
    seen = [[], [], []]
    while any(env.agents for env in envs):
        for env, rng, told in zip(envs, rngs, seen, strict=True):
            told += [step_at_random(env, rng)] if env.agents else []
    assert seen[0] == seen[2] == play_out(aec_env(name, 3)) != seen[1]
    assert before == (random.getstate(), pickle.dumps(np.random.get_state()))


def test_unseeded_resets_differ_even_between_copies_of_a_new_environment():
    env = royale_v0.env()
    twin, games = copy.deepcopy(env), []
    for each in (env, env, twin):
        each.reset()
        games.append(tuple(play_out(each)))
    assert len(set(games)) == 3


@every_game
def test_max_cycles_truncates_and_each_seat_sees_its_own_last_view(name):
    env = aec_env(name, max_cycles=2)
    seen, seats = play_out(env), env.game.num_players
    assert len(seen) == 2 * seats + seats and env.game_state.to_move >= 0
    views = [env.game_state.observation(seat).tobytes() for seat in range(seats)]
    assert seen[-seats:] == [(f"player_{seat}", views[seat], 0.0, False, True) for seat in range(seats)]


@every_game
def test_an_illegal_action_is_named_with_the_legal_ones_and_changes_nothing(name):
    env = aec_env(name)
    mask = env.last()[0]["action_mask"]
    legal, masked = int(mask.argmax()), int(mask.argmin())
    wrapping = (legal - len(mask), legal + 2**64, np.uint64(2**64 - 1))
    for action in (masked, *wrapping, len(mask), 10**5000, legal + 0.5, float("nan"), None, True, "x", [legal, legal]):
        with pytest.raises(stormenv.IllegalAction, match=f"legal: {legal} "):
            env.step(action)
    assert play_out(env) == play_out(aec_env(name))


@pytest.mark.parametrize("kind", [int, np.int16, np.uint64, np.array])
def test_any_kind_of_integer_is_an_action(kind):
    env = aec_env("royale")
    env.step(kind(5))
    assert 5 in env.game_state.to_dict()["position"]


@every_game
def test_each_agent_observes_from_its_own_seat_and_only_the_mover_has_a_mask(name):
    env, rng = aec_env(name), random.Random(0)
    for _ in range(5):
        step_at_random(env, rng)
    state = env.game_state
    for seat, agent in enumerate(env.possible_agents):
        view = env.observe(agent)
        assert env.observation_space(agent).contains(view)
        assert np.array_equal(view["observation"], state.observation(seat))
        assert np.flatnonzero(view["action_mask"]).tolist() == (state.legal_actions() if seat == state.to_move else [])
    assert len({env.observe(agent)["observation"].tobytes() for agent in env.agents}) == len(env.agents)
    assert env.state_space.contains(env.state())


def test_a_seat_s_own_block_comes_first():
    state = before_a_boogie_bomb([3, 6, 9, 12], 0)
    cells = [state.game.encoding.layout.ids[f"hp:+{steps}"] for steps in range(4)]
    for seat in range(4):
        assert state.observation(seat)[cells].argsort().tolist() == np.roll(range(4), seat).tolist()


@every_game
def test_spaces_are_the_same_for_every_number_of_players(name):
    two, four = (aec_env(name, num_players=count) for count in (2, 4))
    assert two.observation_space("player_0") == four.observation_space("player_3")
    assert two.action_space("player_0") == four.action_space("player_3")


@every_game
def test_ansi_rendering_changes_as_play_goes_on(name):
    env = aec_env(name, render_mode="ansi")
    first = env.render()
    play_out(env)
    assert first != env.render() == env.game_state.describe()


def test_human_rendering_follows_each_reset_and_step(monkeypatch):
    env, shown = royale_v0.env(render_mode="human"), []
    monkeypatch.setattr(env, "render", lambda: shown.append(env.game_state))
    env.reset(seed=0)
    env.step(0)
    assert len(shown) == 2 and shown[0] != shown[1] == env.game_state


def test_calls_out_of_order_say_what_to_do():
    env = royale_v0.env()
    for call in (env.last, env.agent_iter, env.state, lambda: env.step(0), lambda: env.observe("player_0")):
        with pytest.raises(RuntimeError, match="call reset"):
            call()
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="call step"):
        list(env.agent_iter())
    play_out(env)
    with pytest.raises(stormenv.IllegalAction, match="game is over"):
        env.step(None)


@pytest.mark.parametrize(
    "arguments", [{"seed": -1}, {"seed": 1.5}, {"options": 3}, {"options": {"state": "x"}}, {"options": {"state": {}}}]
)
def test_a_refused_reset_leaves_the_game_as_it_was(arguments):
    env = aec_env("royale")
    with pytest.raises(ValueError, match=r"seed|options|state"):
        env.reset(**arguments)
    assert play_out(env) == play_out(aec_env("royale"))


def test_the_parallel_conversion_plays_the_same_game_through_eliminations():
    env, rng, paid = turn_based_aec_to_parallel(aec_env("royale")), random.Random(0), 0.0
    views, _ = env.reset(seed=0)
    mover, sizes = env.aec_env.agent_selection, set()
    while env.agents:
        views, rewards, _, _, infos = env.step({mover: rng.choice(np.flatnonzero(views[mover]["action_mask"]))})
        mover, paid = env.agents and infos[env.agents[0]]["active_agent"], paid + rewards.get("player_0", 0)
        sizes.add(len(env.agents))
    play_out(plain := aec_env("royale"))
    assert sizes > {0, 4} and env.unwrapped.game_state == plain.game_state
    assert paid == pytest.approx(plain.game_state.returns()[0])


def test_last_gives_what_a_wrapper_put_in_infos_through_eliminations():
    env, rng = aec_env("royale"), random.Random(0)
    for agent in env.agents:
        env.infos[agent]["name"] = agent
    for agent in env.agent_iter():
        assert env.last()[4] == {"name": agent}
        step_at_random(env, rng)
