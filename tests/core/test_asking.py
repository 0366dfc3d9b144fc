"""What an agent is handed when it is asked for actions."""

import copy
import pickle

import numpy as np
import pytest

import stormagents
import stormenv
from stormenv import Batch
from stormenv.core.players import Fault, Players

ROWS = np.arange(16)


class Answering:
    def __init__(self, answer):
        self.act = self.act_batch = answer


def ask(agent, batch, rows):
    return Players().ask(stormagents.as_agent(agent), batch, rows)


def first_legal(batch, rows):
    return batch.masks[rows].argmax(axis=1)


def new_batch(size=16, **keywords):
    return Batch(stormenv.load("chasers", preset="mini"), size, seed=3, **keywords)


def handed(batch, rows=ROWS):
    kept = []
    ask(Answering(lambda given, rows: kept.append(given) or first_legal(given, rows)), batch, rows)
    return kept[0]


def future(batch, steps=12):
    for _ in range(steps):
        batch.step(batch.masks.argmax(axis=1))
    return list(batch.states)


def dealt_again(batch):
    again = Batch(batch.game, batch.size, batch.seed, purpose=batch.purpose)
    again.deal(ROWS, batch.game_ids)
    return again


@pytest.mark.parametrize(
    "way",
    [
        lambda batch: batch,
        copy.copy,
        copy.deepcopy,
        lambda batch: pickle.loads(pickle.dumps(batch)),
        lambda batch: Batch.from_dict(batch.game, batch.to_dict()),
        dealt_again,
    ],
)
def test_no_way_of_playing_on_shows_an_agent_the_real_dice(way):
    real = future(new_batch())
    assert future(way(new_batch())) == real
    foreseen = future(way(handed(new_batch())))
    assert sum(ours == theirs for ours, theirs in zip(foreseen, real, strict=True)) <= 3


def test_an_agent_sees_the_real_positions_and_draws_the_real_noise():
    batch, rows = new_batch(), np.array([2, 5, 11])
    future(batch, 3)
    given = handed(batch, rows)
    assert list(given.states) == list(batch.states) and np.array_equal(given.game_ids, batch.game_ids)
    assert np.array_equal(given.observations[rows], batch.observations[rows])
    assert np.array_equal(given.noise_keys(rows, 7), batch.noise_keys(rows, 7))
    assert not np.isin(copy.deepcopy(given).noise_keys(rows, 7), batch.noise_keys(rows, 7)).any()


def test_an_agents_own_dice_do_not_depend_on_how_games_are_grouped():
    few = future(handed(new_batch(4, first_game=6, stride=16), np.arange(4)))
    assert few == future(handed(new_batch()))[6:10]


def test_nothing_that_an_agent_does_to_its_batch_changes_the_real_games():
    def vandal(batch, rows):
        actions = first_legal(batch, rows)
        batch.reseed(99)
        future(batch)
        batch.masks[:], batch.observations[:], batch.to_move[:], rows[:] = True, 7, 5, 0
        return actions

    batch, twin = new_batch(), new_batch()
    assert np.array_equal(ask(Answering(vandal), batch, ROWS), first_legal(twin, ROWS))
    assert np.array_equal(batch.masks, twin.masks) and np.array_equal(batch.observations, twin.observations)
    assert future(batch) == future(twin)


def test_a_built_in_agent_needs_no_copy(monkeypatch):
    batch = new_batch()
    agent = stormagents.load("random", batch.game)
    monkeypatch.delattr(Batch, "for_agent")
    assert np.array_equal(ask(agent, batch, ROWS), agent.act_batch(batch, ROWS))


def test_an_agent_may_answer_with_names_and_ids_mixed():
    batch = new_batch()
    ids = first_legal(batch, ROWS)
    mixed = [batch.game.action_names[action] if row % 2 else action for row, action in enumerate(ids)]
    assert np.array_equal(ask(Answering(lambda *_: mixed), batch, ROWS), ids)


@pytest.mark.parametrize("bad", [-1, 10**30, 0.5, None, "nonsense", [0, 1]])
def test_a_bad_answer_is_refused_with_its_row(bad):
    batch = new_batch()
    answers = first_legal(batch, ROWS).tolist()
    answers[9] = bad
    with pytest.raises(Fault, match="legal: ") as caught:
        ask(Answering(lambda *_: answers[4:]), batch, ROWS[4:])
    assert caught.value.row == 9
