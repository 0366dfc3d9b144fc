import numpy as np
import pytest

from stormagents.training.league import LEARNER
from tiny_runs import LEAGUE, trainer


def test_a_seat_keeps_one_identity_for_a_whole_game_even_when_its_snapshot_retires():
    run, seen, retired_but_seated = trainer(config=LEAGUE), {}, 0
    for _ in range(12):
        run.advance()
        for tables in run.learner.games.seatings:
            for game_id, players in zip(tables.batch.game_ids, tables.players.tolist(), strict=True):
                assert seen.setdefault(game_id, players) == players
                assert set(players) <= {LEARNER, *run.league.agents, *run.league.snapshots}
        retired_but_seated += len(run.league.snapshots) - len(run.league.pool)
    assert retired_but_seated and len(run.league.snapshots) < 12
    assert {len(players) for players in seen.values()} == {2, 3}


def test_a_snapshot_does_not_follow_the_learner():
    run = trainer("league.snapshot_every=1", config=LEAGUE)
    run.advance()
    snapshot = run.league.snapshots[run.league.pool[0]].network
    before = snapshot.critic.weight.clone()
    run.advance()
    assert snapshot.critic.weight.equal(before) and not run.learner.network.critic.weight.equal(before)


def test_seats_are_drawn_by_weight_and_snapshots_that_beat_the_learner_more_often():
    run = trainer(config=LEAGUE)
    league = run.league
    for _ in range(2):
        league.add_snapshot(run.learner.weights(), run.learner.snapshot)
    weak, strong = league.pool
    league.note(np.array([weak] * 1000 + [strong] * 1000), np.array([0.3] * 1000 + [0.6] * 1000))
    league.close_round(league.results, np.ones(league.next_player))
    shares = np.bincount(league.draw(np.random.default_rng(0), (20_000, 2)).ravel()) / 40_000
    assert shares == pytest.approx([0.25, 0.25, 0.1, 0.4], abs=0.01)


def test_the_league_records_who_beats_the_learner():
    run = trainer(
        "opponents={random: 1, greedy: 1}", "rules={num_players: 2}", "ppo.n_steps=256", "ppo.learning_rate=0"
    )
    curves = run.advance()
    assert curves["league/greedy_beats_learner"] > curves["league/random_beats_learner"] + 0.15
