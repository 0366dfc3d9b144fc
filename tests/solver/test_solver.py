import json
import pickle

import numpy as np
import pytest

import stormenv
from helpers import edited
from stormagents.cli import main
from stormagents.search import solver
from stormagents.search.solver import Limits, Optimal, Unsolvable, solve
from stormagents.search.solver.size import fewest_states
from stormenv.conformance import playout
from stormenv.core.blocks import Blocks
from stormenv.core.contract import Definition, rules_record
from stormenv.core.fields import Field, StateFields
from stormenv.core.moves import allow
from stormenv.core.options import Options
from stormenv.jit import kernel

MINI = stormenv.load("chasers", preset="mini")


class Step(Blocks):
    ON = "on", "Go one place on."
    STOP = "stop", "Score the place."


class TrackOptions(Options):
    ring: bool
    may_stop: bool


@kernel
def do_nothing(state, rules):
    pass


@kernel
def list_steps(state, rules, moves):
    allow(moves, Step.ON)
    if rules.may_stop:
        allow(moves, Step.STOP)


@kernel
def take_step(state, rules, step, index):
    if step == Step.STOP or (state.place == 6 and not rules.ring):
        state.to_move = stormenv.TERMINAL
    else:
        state.place = (state.place + 1) % 7


@kernel
def score_place(state, rules, seat):
    return state.place * (5.0 - state.place)


def write_track(options, rules):
    rules.ring, rules.may_stop = options.ring, options.may_stop


TRACK = Definition(
    name="track",
    cooperative=True,
    options=TrackOptions,
    rules=rules_record("track-v0", ring=np.int8, may_stop=np.int8),
    write_rules=write_track,
    state=StateFields("track-v0", place=Field(6)),
    check=do_nothing,
    actions=Step,
    outcomes=Step,
    features=Step,
    axes=lambda options: {},
    start=do_nothing,
    legal_actions=list_steps,
    chance_outcomes=list_steps,
    apply_action=take_step,
    apply_outcome=take_step,
    final_return=score_place,
    observe=do_nothing,
)


def track(ring, may_stop):
    return stormenv.Game(TRACK, TrackOptions(num_players=1, ring=ring, may_stop=may_stop))


def value(agent, state):
    return agent.values(stormenv.StateArray(state.game, [state]))[0, 0]


def test_mini_has_its_known_value_in_under_a_million_states():
    solution = solve(MINI)
    assert solution.optimal_value == pytest.approx(11.185344546, abs=5e-10)
    assert solution.states < 1_000_000


def test_equal_games_share_one_solution():
    assert solve(MINI) is solve(stormenv.load("chasers", preset="mini"))


def test_the_solver_knows_no_game():
    assert solve(track(ring=False, may_stop=True)).optimal_value == 6
    assert solve(track(ring=False, may_stop=False)).optimal_value == -6


@pytest.mark.parametrize("may_stop", [True, False])
def test_a_cycle_is_refused_even_if_every_move_is_forced(may_stop):
    with pytest.raises(Unsolvable, match="cycle"):
        solve(track(ring=True, may_stop=may_stop))


def test_a_competitive_game_is_refused():
    with pytest.raises(Unsolvable, match="royale-v0 is competitive"):
        Optimal(stormenv.load("royale"))


def test_standard_is_refused_long_before_the_limit():
    counts = []
    with pytest.raises(Unsolvable, match="limit of 25,000,000 states"):
        solve(stormenv.load("chasers"), progress=lambda states, size: counts.append(states))
    assert counts == sorted(counts) and counts[-1] < solver.MAX_STATES / 20


def test_the_sampled_bound_is_below_the_true_count():
    solution = solve(MINI)
    assert solution.states / 100 < fewest_states(MINI, solution.graph.states[:1]) < solution.states


@pytest.mark.parametrize("game", [MINI, stormenv.load("chasers", preset="mini", bonus=1)], ids=["solved", "new"])
def test_limits_hold(game):
    solve(MINI)
    with pytest.raises(Unsolvable, match="limit of 5,000 states"):
        solve(game, Limits(states=5000))
    with pytest.raises(Unsolvable, match="limit of 2 MB"):
        solve(game, Limits(megabytes=2))


def test_values_obey_bellmans_equation_at_every_kind_of_node():
    agent = Optimal(MINI)
    for state in (state for seed in range(10) for state in playout(MINI, seed)):
        expected = state.returns()[0]
        if state.to_move >= 0:
            expected = max(agent.action_values(state).values())
        for outcome, chance in state.chance_outcomes():
            after = state.clone()
            after.apply(outcome)
            expected += chance * value(agent, after)
        assert value(agent, state) == pytest.approx(expected, abs=1e-12)


def test_a_position_that_cannot_arise_is_solved_too():
    agent, state = Optimal(MINI), edited(MINI.new_state(), deck=[1, 0, 0, 0, 0], points=16, time_checks=0)
    assert solve(MINI).find(stormenv.StateArray(MINI, [state])) == -1
    # Player 0 drives to Proximity 4 five times in six, where player 1 gathers 4 points four times in six, or else 2.
    assert value(agent, state) == pytest.approx(16 + 5 + 5 / 6 * 4 * 4 / 6 + 1 / 6 * 2)
    assert MINI.action_names[agent.act(state)] == "drive:closer"


def test_optimal_play_averages_the_optimal_value():
    agent, batch = pickle.loads(pickle.dumps(Optimal(MINI))), stormenv.Batch(MINI, 20_000, autoreset=False)
    scores = np.zeros(batch.size)
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        actions = agent.act_batch(batch, rows)
        assert agent.distributions(batch.states[rows])[np.arange(len(rows)), actions].all()
        scores += batch.step(actions, rows).rewards[:, 0]
    assert scores.mean() == pytest.approx(11.185, abs=4 * scores.std() / batch.size**0.5)


def test_optimal_refuses_other_options():
    with pytest.raises(ValueError, match="other options"):
        Optimal(MINI).act(stormenv.load("chasers", preset="mini", bonus=0).new_state())


def test_the_command_shows_progress_and_writes_json(tmp_path, capsys):
    rules, out = tmp_path / "rules.yaml", tmp_path / "out.json"
    rules.write_text("preset: mini\nbonus: 17\ntime_checks_to_end: 1\nknockouts_to_die: 1\n")
    with pytest.raises(SystemExit, match="0"):
        main(["solve", "--game", "chasers", "--rules", str(rules), "--json", str(out)])
    written, printed = json.loads(out.read_text()), capsys.readouterr()
    solution = solve(stormenv.load("chasers", rules=rules))
    assert (written["format"], written["optimal_value"]) == (1, solution.optimal_value)
    assert written["states"] == solution.states
    assert f"{solution.optimal_value:.9f}" in printed.out and "states so far" in printed.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--max-states 1000", "limit of 1,000 states"), ("--max-megabytes 0", "megabytes"), ("--json .", "folder")],
)
def test_the_command_refuses_with_one_message(flags, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["solve", "--game", "chasers", "--set", "preset=mini", *flags.split()])
    assert message in capsys.readouterr().err
