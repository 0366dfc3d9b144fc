import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import stormenv
from driving import SHORT_GAMES, every_game, random_actions


def make(name="royale", **options):
    return gymnasium.make(f"stormenv/{name}-v0", **SHORT_GAMES[name] | options).unwrapped


def make_vec(name="royale", size=8, **options):
    return gymnasium.make_vec(f"stormenv/{name}-v0", size, **SHORT_GAMES[name] | options)


def finish(env):
    steps = []
    while not (steps and any(steps[-1][2:])):
        view, *rest, _ = env.step(env.action_masks().argmax())
        steps.append((view.tobytes(), *rest))
    return steps


class FirstLegal:
    def __init__(self):
        self.seats = set()

    def act(self, state):
        self.seats.add(state.to_move)
        return state.legal_actions()[0]


@every_game
def test_gymnasium_s_own_checker_passes(name):
    check_env(make(name, on_illegal="random"), skip_render_check=True)


@every_game
def test_the_learner_gets_its_own_return_and_last_view_from_every_seat(name):
    env, seats = make(name), set()
    for seed in range(14):
        _, info = env.reset(seed=seed)
        assert np.flatnonzero(info["action_mask"]).tolist() == env.game_state.legal_actions()
        assert info["seat"] == env.game_state.to_move
        steps = finish(env)
        assert sum(step[1] for step in steps) == pytest.approx(env.game_state.returns()[env.seat])
        assert steps[-1][0] == env.game_state.observation(env.seat).tobytes() and steps[-1][2:] == (True, False)
        seats.add(env.seat)
    assert len(seats) == env.game.num_players


EARLY_ENDS = {"preset": "mini", "seat": 1}
"""Here seat 0 can drive out of the storm, which ends the game, before seat 1 has had a choice."""


class Fleeing:
    def act(self, state):
        away = state.game.action_names.index("drive:away")
        return away if away in state.legal_actions() else state.legal_actions()[0]


def test_every_game_is_an_episode_even_if_it_ends_before_the_learner_acts():
    env = gymnasium.make("stormenv/chasers-v0", opponents=Fleeing(), **EARLY_ENDS).unwrapped
    batch, early = stormenv.Batch(env.game, 100, seed=3, autoreset=False), 0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        batch.step([(FirstLegal() if state.to_move else Fleeing()).act(state) for state in batch.states[rows]], rows)
    for number, expected in enumerate(batch.states.returns()[:, 1]):
        _, info = env.reset(seed=None if number else 3)
        is_over = env.game_state.to_move == stormenv.TERMINAL
        early, steps = early + is_over, finish(env)
        assert steps[-1][1:] == (expected, True, False)
        assert not is_over or len(steps) == info["action_mask"].sum() == 1
    assert 5 < early < 95


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("max_cycles", [None, 1])
def test_the_vector_face_reports_those_games_as_the_single_one_does(mode, max_cycles):
    settings = {"id": "stormenv/chasers-v0", "num_envs": 6, "max_cycles": max_cycles, **EARLY_ENDS}
    ours = gymnasium.make_vec(**settings, autoreset_mode=mode)
    theirs = gymnasium.make_vec(**settings, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert np.array_equal(ours.reset(seed=list(range(6)))[0], theirs.reset(seed=list(range(6)))[0])
    early = 0
    for _ in range(60):
        masks = ours.action_masks()
        early += (masks.sum(axis=1) == 1).sum()
        mine, expected = (env.step(masks.shape[1] - 1 - masks[:, ::-1].argmax(1))[:4] for env in (ours, theirs))
        assert all(np.array_equal(*pair) for pair in zip(mine, expected, strict=True))
    assert early > 2


def test_a_time_limit_is_a_truncation_with_the_learner_s_own_view():
    env = make(max_cycles=3, seat=2, max_hp=15)
    env.reset(seed=0)
    assert finish(env)[-1] == (env.game_state.observation(2).tobytes(), 0.0, False, True)
    with pytest.raises(stormenv.IllegalAction, match="call reset"):
        env.step(0)


def test_an_illegal_action_raises_or_is_replaced_and_flagged():
    strict, lenient = make(), make(on_illegal="random")
    strict.reset(seed=0), lenient.reset(seed=0)
    before = strict.game_state
    with pytest.raises(stormenv.IllegalAction):
        strict.step(-1)
    assert strict.game_state == before
    assert lenient.step(-1)[4]["illegal_action"]
    assert not lenient.step(lenient.action_masks().argmax())[4]["illegal_action"]


def test_opponents_take_the_seats_after_the_learner_s_in_order():
    others = [FirstLegal() for _ in range(3)]
    env = make(opponents=others, seat=2)
    env.reset(seed=0)
    finish(env)
    assert [agent.seats for agent in others] == [{3}, {0}, {1}]


@pytest.mark.parametrize("bad", [-1, 0.5, None])
@pytest.mark.parametrize("vector", [False, True])
def test_an_opponent_s_illegal_move_stops_the_game(bad, vector):
    opponent = FirstLegal()
    env = (make_vec if vector else make)(opponents=opponent)
    env.reset(seed=0)
    opponent.act = lambda state: bad
    with pytest.raises(stormenv.IllegalAction):
        for _ in range(20):
            env.step(env.action_masks().argmax(-1))
    with pytest.raises(stormenv.IllegalAction, match="call reset"):
        env.step(env.action_masks().argmax(-1))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_identically(duplicate):
    env = make()
    env.reset(seed=5)
    env.step(env.action_masks().argmax())
    assert finish(duplicate(env)) == finish(env)


@pytest.mark.parametrize("maker", [make, make_vec])
@pytest.mark.parametrize(
    ("keyword", "value"),
    [
        ("seat", 4),
        ("on_illegal", "skip"),
        ("opponents", ["random"] * 2),
        ("opponents", 3),
        ("max_cycles", 0),
        ("max_hq", 1),
        ("threads", 0),
        ("deterministic", True),
    ],
)
def test_a_bad_keyword_is_named(maker, keyword, value):
    with pytest.raises(ValueError, match=keyword):
        maker(**{keyword: value})


@every_game
@pytest.mark.parametrize("max_cycles", [None, 4])
def test_the_vector_face_plays_the_same_game_as_the_single_one(name, max_cycles):
    single, vector = make(name, seat=1, max_cycles=max_cycles), make_vec(name, seat=1, max_cycles=max_cycles)
    assert np.array_equal(single.reset(seed=2)[0], vector.reset(seed=2)[0][0])
    for expected in finish(single):
        views, *rest, _ = vector.step(vector.action_masks().argmax(1))
        assert (views[0].tobytes(), *(each[0] for each in rest)) == expected


def test_next_step_autoreset_shows_the_last_view_and_then_ignores_one_action():
    env, rng = make_vec(size=16), np.random.default_rng(0)
    _, infos = env.reset(seed=0)
    over, returns, seats = np.zeros(16, bool), [], set()
    for _ in range(80):
        actions = np.where(over, -7, random_actions(infos["action_mask"], rng))
        views, rewards, terminated, truncated, infos = env.step(actions)
        assert not (terminated & over).any() and not truncated.any() and not rewards[~terminated].any()
        assert env.observation_space.contains(views) and infos["action_mask"].any(axis=1).all()
        over = terminated
        returns += rewards[over].tolist()
        seats |= set(infos["seat"])
    assert np.unique(returns) == pytest.approx([-1 / 3, 1]) and seats == {0, 1, 2, 3}


def test_same_step_autoreset_puts_the_last_view_in_the_infos():
    later, at_once = (make_vec(max_cycles=4, max_hp=15, autoreset_mode=mode) for mode in ("NextStep", "SameStep"))
    later.reset(seed=0), at_once.reset(seed=0)
    over = np.zeros(8, bool)
    while not over.any():
        actions = later.action_masks().argmax(1)
        last_views, _, _, over, _ = later.step(actions)
        views, _, _, truncated, infos = at_once.step(actions)
    assert np.array_equal(truncated, over) and np.array_equal(infos["_final_obs"], over)
    assert np.array_equal(np.stack(infos["final_obs"][over]), last_views[over])
    assert np.array_equal((views != last_views).any(axis=1), over)


def test_without_autoreset_finished_games_wait_for_a_reset_mask():
    env = make_vec(max_cycles=4, max_hp=15, autoreset_mode="Disabled")
    env.reset(seed=0)
    over = np.zeros(8, bool)
    while not over.any():
        before, _, _, over, _ = env.step(env.action_masks().argmax(1))
    with pytest.raises(stormenv.IllegalAction, match="reset_mask"):
        env.step(env.action_masks().argmax(1))
    assert np.array_equal((env.reset(options={"reset_mask": over})[0] != before).any(axis=1), over)


def test_the_vector_face_refuses_or_replaces_illegal_actions():
    strict, lenient = make_vec(), make_vec(on_illegal="random")
    strict.reset(seed=0), lenient.reset(seed=0)
    actions = np.array([0, -1, 2**62, 32, 1, 2, 3, 4])
    for bad in (actions, actions[:3], actions / 1):
        with pytest.raises(stormenv.IllegalAction):
            strict.step(bad)
    assert np.flatnonzero(lenient.step(actions)[4]["illegal_action"]).tolist() == [1, 2, 3]
    assert actions[1] == -1
    lenient.reset(seed=0)
    assert np.array_equal(strict.step([0] * 8)[0], lenient.step([0] * 8)[0])


@pytest.mark.parametrize("maker", [make, make_vec])
def test_an_illegal_action_s_error_names_the_cure(maker):
    env = maker()
    env.reset(seed=0)
    with pytest.raises(stormenv.IllegalAction, match="on_illegal='random'"):
        env.step(env.action_masks().argmin(-1))


@pytest.mark.parametrize("maker", [make, make_vec])
@pytest.mark.parametrize("on_illegal", ["raise", "random"])
def test_a_name_plays_as_its_id_does(maker, on_illegal):
    by_id, by_name = maker(on_illegal=on_illegal), maker(on_illegal=on_illegal)
    by_id.reset(seed=0), by_name.reset(seed=0)
    ids = by_id.action_masks().argmax(-1)
    assert np.array_equal(by_id.step(ids)[0], by_name.step(np.array(by_id.game.action_names)[ids].tolist())[0])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_with_a_list_of_seeds_the_vector_face_equals_gymnasium_s_own(mode):
    ours = make_vec("chasers", 3, autoreset_mode=mode)
    theirs = make_vec("chasers", 3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert np.array_equal(ours.reset(seed=[7, 2, 7])[0], theirs.reset(seed=[7, 2, 7])[0])
    ends = 0
    while ends < 6:
        actions = ours.action_masks().argmax(1)
        (*mine, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert all(np.allclose(*pair) for pair in zip(mine, expected, strict=True))
        assert data_equivalence(infos.get("final_info"), their_infos.get("final_info"))
        for name in ("seat", "game_state", "action_space", "render_mode"):
            assert ours.get_attr(name) == theirs.get_attr(name)
        ends += mine[2].sum()
    assert np.array_equal(ours.call("action_masks"), ours.action_masks())
    with pytest.raises(ValueError, match="one for each of the 3 games"):
        ours.reset(seed=[1, 2])


def test_an_opponent_with_memory_is_begun_and_ended_with_each_game():
    class Forgetful:
        def begin(self, seat):
            events.append("begin")
            return self

        def act(self, state):
            return state.legal_actions()[0]

        def end(self, returns):
            events.append("end")

    events, done = [], False
    env = gymnasium.make("stormenv/chasers-v0", preset="mini", seat=1, opponents=Forgetful()).unwrapped
    env.reset(seed=0)
    env.reset(seed=1)
    assert events == ["begin", "end", "begin"]
    while not done:
        done = env.step(env.action_masks().argmax())[2]
    assert events == ["begin", "end"] * 2
