import pickle
import textwrap

import numpy as np
import pytest

import stormagents
import stormenv
from driving import SHORT_GAMES, run_python, slow
from helpers import edited, play
from stormagents.evaluation.matches import score
from stormenv.io import InputError


def opening(name, size=6):
    batch = stormenv.Batch(stormenv.load(name, **SHORT_GAMES[name]), size)
    for _ in range(10):
        batch.step(batch.masks.argmax(1))
    return batch


@pytest.mark.parametrize("name", ["royale", "chasers", slow("riders")])
@pytest.mark.parametrize("simulations", [1, 2, 3, 50])
def test_any_budget_gives_legal_moves_and_leaves_the_games_alone(name, simulations):
    batch = opening(name)
    before = batch.to_dict()
    actions = stormagents.load(f"mcts:{simulations}", batch.game).act_batch(batch, range(6))
    assert batch.masks[range(6), actions].all() and batch.to_dict() == before


def test_a_choice_depends_on_neither_the_grouping_nor_the_process_s_history():
    batch = opening("royale", 12)
    agent = stormagents.load("mcts:30", batch.game)
    together = agent.act_batch(batch, range(12)).tolist()
    twin = pickle.loads(pickle.dumps(agent))
    assert [twin.act_batch(batch, [row])[0] for row in reversed(range(12))] == together[::-1]
    assert stormagents.load("mcts:30", batch.game, seed=1).act_batch(batch, range(12)).tolist() != together


def test_the_dice_to_come_change_no_choice():
    batch, other = opening("royale", 24), opening("royale", 24)
    other.games.deals["draws"] += 1000
    agent = stormagents.load("mcts:30", batch.game)
    assert np.array_equal(agent.act_batch(batch, range(24)), agent.act_batch(other, range(24)))
    for _ in range(12):
        batch.step(batch.masks.argmax(1)), other.step(other.masks.argmax(1))
    assert batch.state(0) != other.state(0)


@pytest.mark.parametrize("seat", [0, 1, 2])
def test_every_seat_finds_the_only_order_of_moves_that_wins(seat):
    game = stormenv.load("royale", num_players=3)
    state = play(game.new_state(), f"first:{seat}", *["drop:0"] * 3, "roll:1", "face:boogie")
    state = edited(state, hp=[1, 1, 1], stormed=[1])  # moving first is fatal
    assert game.action_names[stormagents.load("mcts:200", game).act(state)] == "boogie"


def test_a_team_of_searchers_comes_near_the_optimum_of_chasers():
    game = stormenv.load("chasers", preset="mini")
    few, many = (stormagents.load(f"mcts:{count}", game) for count in (3, 200))
    assert score(few, few, game, 200, 0, "test").mean_return < 9 < score(many, many, game, 200, 0, "test").mean_return


@pytest.mark.parametrize(("name", "options"), [("royale", {"max_hp": 8}), ("riders", {"preset": "arena"})])
@pytest.mark.slow
def test_a_small_search_beats_random_play(name, options):
    game = stormenv.load(name, num_players=2, **options)
    agents = (stormagents.load(spec, game) for spec in ("mcts:30", "random"))
    assert score(*agents, game, 10 if name == "riders" else 20, 0, "test").win_rate >= 0.8


@pytest.mark.parametrize("spec", ["mcts", "mcts:0", "mcts:-1", "mcts:1.5", "mcts:1000001"])
def test_a_bad_budget_is_refused(spec):
    with pytest.raises(InputError, match="simulations"):
        stormagents.load(spec, stormenv.load("royale"))


@pytest.mark.slow
def test_the_search_chooses_alike_with_the_jit_off_where_every_index_is_checked():
    program = """
        import stormagents, stormenv
        batch = stormenv.Batch(stormenv.load("royale", max_hp=4), 2)
        agent = stormagents.load("mcts:40", batch.game)
        for _ in range(7):
            print(actions := agent.act_batch(batch, [0, 1]))
            batch.step(actions)
    """
    compiled, plain = (run_python(textwrap.dedent(program), NUMBA_DISABLE_JIT=off) for off in (0, 1))
    assert compiled == plain
