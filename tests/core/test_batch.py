import contextlib
import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import chisquare

import stormenv
from driving import SHORT_GAMES, every_game, random_actions
from stormenv import Batch, IllegalAction
from stormenv.io import InputError


def batch_of(name="royale", size=6, **settings):
    return Batch(stormenv.load(name, **SHORT_GAMES[name]), size, **settings)


def run(batch, steps):
    """Everything that a batch shows over some steps of seeded play."""
    rng, seen = np.random.default_rng(0), []
    for _ in range(steps):
        result = batch.step(random_actions(batch.masks, rng))
        shown = (*result, batch.observations, batch.masks, batch.to_move, batch.game_ids)
        seen.append(hash(b"".join(each.tobytes() for each in shown)))
    return seen


def finish(batch):
    while (batch.to_move >= 0).any():
        yield batch.step(batch.masks.argmax(1))


@every_game
def test_threads_change_no_result(name):
    assert run(batch_of(name, 1201, threads=1), 25) == run(batch_of(name, 1201, threads=3), 25)


@every_game
@pytest.mark.parametrize(
    "settings", [{}, {"autoreset": False}, {"max_cycles": 5}, {"max_cycles": 5, "autoreset": False}]
)
def test_a_saved_batch_plays_on_identically(name, settings):
    batch = batch_of(name, seed=9, purpose="test", stride=100, **settings)
    run(batch, 50)
    twins = [Batch.from_dict(batch.game, json.loads(json.dumps(batch.to_dict()))), pickle.loads(pickle.dumps(batch))]
    assert run(twins[0], 60) == run(twins[1], 60) == run(batch, 60)


@pytest.mark.parametrize(
    "damage",
    [{"format": 2}, {"states": []}, {"states": [1]}, {"deals": {}}, {"seed": "x"}, {"stride": 0}, {"deals": 3}],
)
def test_a_damaged_save_is_refused(damage):
    batch = batch_of()
    with pytest.raises(InputError, match="not a saved batch"):
        Batch.from_dict(batch.game, batch.to_dict() | damage)


@every_game
def test_a_game_s_luck_follows_its_number_and_not_its_row(name):
    many, one = batch_of(name, autoreset=False), batch_of(name, 1, autoreset=False, first_game=4)
    list(finish(many)), list(finish(one))
    assert many.state(4) == one.state(0) != many.state(0)


def test_seeds_and_purposes_share_no_games():
    runs = [run(batch_of(seed=seed, purpose=purpose), 20)[-1] for seed in (0, 1) for purpose in ("train", "test")]
    assert len(set(runs)) == 4


def test_the_dice_are_fair_for_every_seat():
    batch = stormenv.Batch(stormenv.load("royale"), 6000)
    firsts = batch.games.states["turn"].copy()
    for _ in range(4):
        batch.step(np.zeros(6000, int))
    states = batch.games.states
    chose = (states["turn"] == firsts) & (states["roll"] > 0)  # the rest had no choice, and have moved
    counts = np.bincount((firsts * 6 + states["roll"] - 1)[chose], minlength=24)
    assert chisquare(counts).pvalue > 0.001 and chose.sum() > 1000


@every_game
def test_each_return_is_paid_once_and_finished_rows_rest(name):
    batch = batch_of(name, autoreset=False)
    results = list(finish(batch))
    assert sum(result.rewards for result in results) == pytest.approx(
        np.array([batch.state(r).returns() for r in range(6)])
    )
    assert (sum(result.done.astype(int) for result in results) == 1).all()
    after = batch.step(np.full(6, -5))
    assert after.terminated.all() and not after.rewards.any() and not after.done.any() and not batch.masks.any()


@every_game
def test_truncation_keeps_each_seat_s_last_view_while_autoreset_deals_the_next_game(name):
    resting, going = batch_of(name, max_cycles=2, autoreset=False), batch_of(name, max_cycles=2)
    results = [going.step(going.masks.argmax(1)) for _ in finish(resting)]
    seats = going.game.num_players
    assert len(results) == 2 * seats and results[-1].done.all() and results[-1].truncated.all()
    assert not any(result.terminated.any() or result.rewards.any() for result in results)
    assert np.array_equal(going.last_views, [[resting.state(r).observation(s) for s in range(seats)] for r in range(6)])
    assert going.game_ids.tolist() == list(range(6, 12)) and going.masks.any(axis=1).all()


@pytest.mark.parametrize("settings", [{}, {"autoreset": False, "max_cycles": 2}])
def test_observations_are_written_from_their_first_reading_on(settings):
    early, late = batch_of(**settings), batch_of(**settings)
    kept = early.observations
    for _ in range(10):
        for batch in (early, late):
            batch.step(batch.masks.argmax(1))
    late.observe([0], [0])
    assert not late.games.observations.any()
    assert np.array_equal(late.observations, kept) and kept.any() == early.autoreset
    assert run(late, 5) == run(early, 5)


def test_stepping_some_rows_leaves_the_rest():
    batch = batch_of()
    before = [batch.state(row) for row in range(6)]
    batch.step([3, 4], rows=[5, 1])
    batch.step([], rows=[])
    assert [batch.state(row) != before[row] for row in range(6)] == [False, True, False, False, False, True]
    assert 3 in batch.state(5).to_dict()["position"]


@pytest.mark.parametrize("rows", [[0, 0], [0, 6], [-1, 0], [0.0, 1.0], [[0, 1]], [True, False], [0, 2**70], "ab"])
def test_bad_rows_are_refused(rows):
    with pytest.raises(InputError, match="rows"):
        batch_of().step([0, 0], rows)


@pytest.mark.parametrize(
    "bad", [-1, 40, 2**16, 2**32, 2**63 - 1, 2**64 - 1, 10**30, 0.5, float("nan"), None, "drop:99"]
)
def test_one_bad_action_changes_no_game_even_if_the_masks_are_overwritten(bad):
    batch = batch_of()
    saved = batch.to_dict()
    batch.masks[:], batch.to_move[:] = True, 99
    with pytest.raises(IllegalAction):
        batch.step([0, 0, 0, 0, 0, bad])
    assert batch.to_dict() == saved


@pytest.mark.parametrize("actions", [0, [0] * 5, [[0]] * 6, [True] * 6])
def test_actions_of_the_wrong_shape_or_kind_are_refused(actions):
    with pytest.raises(IllegalAction, match="actions"):
        batch_of().step(actions)


def test_strided_read_only_and_narrow_actions_are_read_correctly():
    actions = np.arange(12, dtype=">i2")[::-2]
    actions.flags.writeable = False
    batch = batch_of()
    twin = copy.deepcopy(batch)
    batch.step(actions), twin.step([11, 9, 7, 5, 3, 1])
    assert batch.to_dict() == twin.to_dict()


@pytest.mark.parametrize(
    ("key", "value"),
    [("size", 0), ("size", 10**12), ("size", 2.5), ("seed", -1), ("max_cycles", 0), ("threads", 0), ("first_game", -1)],
)
def test_a_setting_out_of_range_is_named(key, value):
    with pytest.raises(InputError, match=key):
        batch_of(**{key: value})


def test_seats_rows_and_starts_from_outside_are_checked():
    batch = batch_of()
    other = stormenv.load("chasers").new_state()
    for call in (lambda: batch.state(-1), lambda: batch.observe([0], [4]), lambda: batch.deal([0], [0], other)):
        with pytest.raises(InputError):
            call()


@pytest.mark.parametrize(("size", "threads"), [(64, 1), (800, 2)])
def test_steps_from_two_threads_happen_one_after_the_other(size, threads):
    def play():
        for _ in range(25):
            with contextlib.suppress(IllegalAction):  # the other thread moved first
                batch.step(batch.masks.argmax(axis=1))
                played.append(batch.states.masks().any(axis=1).all())

    game, played = stormenv.load("royale"), []
    batch = stormenv.Batch(game, size, threads=threads)
    with ThreadPoolExecutor(2) as pool:
        for future in [pool.submit(play), pool.submit(play)]:
            future.result()
    assert all(played) and batch.games.deals["decisions"].sum(axis=1).max() <= len(played)
    assert list(stormenv.Batch.from_dict(game, batch.to_dict()).states) == list(batch.states)


def test_a_batch_that_was_saved_under_other_options_is_refused():
    saved = stormenv.Batch(stormenv.load("chasers"), 2).to_dict()
    with pytest.raises(InputError, match=r"bonus 50 \(was \d+\)"):
        stormenv.Batch.from_dict(stormenv.load("chasers", bonus=50), saved)


@pytest.mark.parametrize("make", [stormenv.Batch, stormenv.StateArray, stormenv.replays.Replay])
def test_a_name_in_place_of_a_game_is_pointed_to_load(make):
    with pytest.raises(ValueError, match=r"stormenv\.load"):
        make("chasers")
