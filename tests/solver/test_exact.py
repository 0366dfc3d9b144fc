import json
from types import SimpleNamespace

import numpy as np
import pytest
from rich.console import Console

import stormagents
import stormenv
from stormagents.evaluation.exact import grade
from stormagents.evaluation.report.terminal import print_grade
from stormagents.search.solver import Optimal

MINI = stormenv.load("chasers", preset="mini")
DECK = [{"name": "[bold]calm[/]", "copies": 3, "proximity": [1, 4]}]
TINY = stormenv.load("chasers", preset="mini", deck=DECK)


@pytest.fixture(scope="module")
def random_grade():
    return grade(stormagents.load("random", MINI), MINI)


def test_random_play_has_its_known_grade(random_grade):
    assert random_grade["expected_score"] == pytest.approx(3.095317998, abs=5e-10)
    assert random_grade["share_of_optimum"] == pytest.approx(3.095317998 / 11.185344546)
    assert json.loads(json.dumps(random_grade)) == random_grade


def test_the_losses_add_up_to_the_gap(random_grade):
    lost = sum(row["expected_loss"] for row in random_grade["loss_by_move"])
    assert lost == pytest.approx(random_grade["optimal_value"] - random_grade["expected_score"], abs=1e-9)


def test_mistakes_come_costliest_first_with_their_true_costs(random_grade):
    losses = [mistake["expected_loss"] for mistake in random_grade["mistakes"]]
    assert len(losses) == 10 and losses == sorted(losses, reverse=True)
    for mistake in random_grade["mistakes"]:
        state = MINI.from_dict(mistake["state"])
        values = {MINI.action_names[action]: value for action, value in Optimal(MINI).action_values(state).items()}
        assert mistake["position"] == state.describe()
        assert values[mistake["best_move"]] == pytest.approx(max(values.values()))
        assert mistake["cost"] == pytest.approx(values[mistake["best_move"]] - values[mistake["move"]])
        assert mistake["expected_loss"] == pytest.approx(
            mistake["position_probability"] * mistake["cost"] / len(values)
        )


def test_optimal_makes_no_mistake():
    result = grade(Optimal(MINI), MINI)
    assert result["share_of_optimum"] == pytest.approx(1, abs=1e-12)
    assert result["mistakes"] == result["loss_by_move"] == []


def test_an_object_with_only_probabilities_gets_the_same_grade():
    agent = stormagents.load("random", TINY)
    assert grade(SimpleNamespace(probabilities=agent.probabilities), TINY) == grade(agent, TINY)


def test_an_agent_is_asked_only_about_positions_that_it_reaches():
    asked = []
    passer = SimpleNamespace(probabilities=lambda state: asked.append(state) or np.eye(TINY.num_actions)[0])
    result = grade(passer, TINY)
    assert (result["expected_score"], result["decisions_per_game"], len(asked)) == (5, 4, 4)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (np.ones(TINY.num_actions) / TINY.num_actions, "legal actions"),
        (np.zeros(TINY.num_actions), "only zeros"),
        (np.full(TINY.num_actions, np.nan), "nan"),
        ([2, -1] + [0] * (TINY.num_actions - 2), "0 or more"),
        ([1.0], "array of 16 numbers"),
        ({"pass": 1}, "array of 16 numbers"),
    ],
)
def test_bad_probabilities_are_refused(answer, message):
    with pytest.raises(ValueError, match=message):
        grade(SimpleNamespace(probabilities=lambda state: answer), TINY)


def test_an_agent_without_probabilities_is_refused():
    with pytest.raises(ValueError, match="mine has no probabilities"):
        grade(SimpleNamespace(name="mine", act=lambda state: 0), MINI)


def test_a_game_that_cannot_be_scored_in_has_no_share():
    deck = [{"name": "doom", "copies": 1, "proximity": [1, 4], "knockout": "all"}]
    options = {"num_players": 1, "sheets": [[1] * 4], "knockouts_to_die": 1, "deck": deck}
    game, console = stormenv.load("chasers", **options), Console(record=True)
    result = grade(stormagents.load("random", game), game)
    print_grade(result, console)
    assert result["share_of_optimum"] is None and "0.000000000" in console.export_text()


def test_the_printed_grade_keeps_a_cards_name_as_text():
    result, console = grade(stormagents.load("random", TINY), TINY), Console(record=True, width=200)
    print_grade(result, console)
    printed = console.export_text()
    assert "[bold]calm[/]" in printed and f"{result['expected_score']:.9f}" in printed
    assert "{move} instead of {best_move}".format_map(result["mistakes"][0]) in printed
