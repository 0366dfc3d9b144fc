import dataclasses
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api.specs import checkpoint_of
from stormagents.evaluation.rating.climbing import estimate, fewest_games, gather
from stormagents.evaluation.rating.ladder import Ladder, expected_shares, ladder_for, rating_of, shipped
from stormagents.training.progress import read_rows
from stormenv.io import InputError

RUNGS = np.array([0.0, 400.0, 800.0, 1000.0])


def imagined_ladder(players):
    game, names = stormenv.load("royale", num_players=players), ["a", "b", "c", "d"]
    return Ladder("imagined", game, 800, names, np.ones(4), np.append(RUNGS, 0.0), np.zeros((5, 5)))


def rated(ladder, shares, games, generator):
    """An imagined agent that wins these shares of its games."""

    def play(title, counts):
        seats = ladder.game.num_players
        wins = [generator.binomial(seats, shares[rung], count // seats) / seats for rung, count in counts.items()]
        return [*map(ladder.game.share_to_return, wins)]

    return estimate(ladder, gather(ladder, games, play))


def test_two_hundred_points_are_three_wins_in_four_between_two_players():
    ladder = imagined_ladder(2)
    shares = 1 / (1 + 10 ** ((RUNGS - 600) / 400))
    assert shares[1] == pytest.approx(0.76, abs=0.005)
    assert rating_of(ladder.game, ladder.game.share_to_return(shares), ladder.scale) == pytest.approx(600)


def test_games_go_to_the_rungs_that_are_near_and_quick():
    ladder, generator = imagined_ladder(2), np.random.default_rng(0)

    def games(ladder, rating):
        result = rated(ladder, expected_shares(ladder.game, rating, ladder.scale), 2000, generator)
        assert result["games"] == 2000
        return [rung["games"] for rung in result["rungs"]]

    assert [np.argmax(games(ladder, rating)) for rating in (-100, 400, 1200)] == [0, 1, 3]
    assert games(dataclasses.replace(ladder, costs=np.array([1, 1, 1, 25])), 900)[3] < games(ladder, 900)[3] / 2


@pytest.mark.parametrize(
    ("players", "shares"),
    [(2, [0.97, 0.76, 0.24, 0.09]), (4, [0.6, 0.15, 0.4, 0.05]), (4, [0.1, 0.02, 0.0, 0.0])],
    ids=["as the model has it", "with a cycle", "below the ladder"],
)
def test_the_interval_covers_the_true_rating(players, shares):
    ladder, generator = imagined_ladder(players), np.random.default_rng(0)
    truth = rating_of(ladder.game, ladder.game.share_to_return(np.array(shares)), ladder.scale)
    intervals = [rated(ladder, shares, 800, generator)["ci95"] for _ in range(150)]
    assert 0.9 <= np.mean([low <= truth <= high for low, high in intervals]) < 0.995


def test_the_rungs_own_uncertainty_widens_the_interval():
    ladder = imagined_ladder(2)
    all_together = np.pad(np.full((4, 4), 30.0**2), (0, 1))
    result = rated(
        dataclasses.replace(ladder, covariance=all_together), [0.9, 0.6, 0.3, 0.1], 800, np.random.default_rng(0)
    )
    whole, own = (result[key][1] - result["rating"] for key in ("ci95", "own_ci95"))
    assert whole == pytest.approx(np.hypot(own, 1.96 * 30), rel=1e-3)


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_a_clean_sweep_has_a_finite_rating_beyond_the_ladder_and_a_wide_interval(share):
    result = rated(imagined_ladder(4), [share] * 4, 400, np.random.default_rng(0))
    assert 1000 < abs(result["rating"] - 500) < 2500
    assert 200 < result["ci95"][1] - result["ci95"][0] < 5000


@pytest.mark.parametrize("data", shipped(), ids=lambda data: data["name"])
def test_a_shipped_ladder_is_of_todays_agents_and_its_results_give_its_ratings(data):
    ladder = Ladder.of(data)
    assert ladder_for(ladder.game).name == data["name"]
    assert ladder.agents[0] == "random-v0"
    assert {"expert-v0", "expert-v1"} & {*ladder.agents}
    results = {(each["agent"], each["rung"]): each["mean_return"] for each in data["results"]}
    if ladder.game.num_players == 2:  # one pairing serves both of its agents
        results |= {pair[::-1]: mean if ladder.game.cooperative else -mean for pair, mean in results.items()}
    for rung in data["rungs"]:
        checkpoint = checkpoint_of(rung["agent"], ladder.game)
        assert rung["sha256"] == (checkpoint and checkpoint.sha256()), "remake it with benchmarks/ladders.py"
        row = np.array([results.get((rung["agent"], other), 0.0) for other in ladder.agents])
        nearly = pytest.approx(rung["rating"], abs=0.001 if ladder.game.cooperative else 0.5)
        assert rating_of(ladder.game, row, ladder.scale) == nearly


@pytest.mark.parametrize("data", shipped(), ids=lambda data: data["name"])
def test_the_manual_lists_a_shipped_ladders_ratings(data):
    manual = (Path(__file__).parents[2] / "docs/rating.md").read_text("utf-8").splitlines()
    row = next(line for line in manual if line.startswith(f"| `{data['name']}`"))
    listed = sorted(float(cell.split()[0]) for cell in row.split("|")[2:-2] if cell.strip())
    digits = 2 if Ladder.of(data).game.cooperative else 0
    assert listed == [round(rung["rating"], digits) for rung in data["rungs"]]


def test_a_partner_is_rated_by_its_mean_score_and_a_rung_gets_its_own_rating(run, mini):
    printed = run("rate greedy --game chasers --set preset=mini --games 600 --workers 1 --json r.json")
    result = json.loads(Path("r.json").read_text("utf-8"))
    assert result == stormagents.rate("greedy", mini, 600)
    assert result["rating"] == pytest.approx(np.mean([rung["mean_return"] for rung in result["rungs"]]))
    assert sum(rung["games"] for rung in result["rungs"]) == result["games"] == 600
    own = next(rung for rung in result["rungs"] if rung["agent"] == "greedy-v0")
    assert own["rating"] == pytest.approx(result["rating"], abs=result["ci95"][1] - result["ci95"][0])
    assert f"greedy is rated {result['rating']:.2f}" in printed
    assert run(shlex.join(shlex.split(result["command"])[1:])) == printed.removesuffix("\nWrote r.json\n")


@pytest.mark.slow
def test_a_stronger_agent_is_rated_higher_for_any_workers_and_has_a_report():
    game = stormenv.load("chasers", preset="mini")
    weak, strong = (stormagents.rate(spec, game, 120, report=f"{spec}.html") for spec in ("random", "heuristic"))
    assert weak["ci95"][1] < strong["ci95"][0]
    assert stormagents.rate("random", game, 120, workers=2) == weak
    assert f"heuristic is rated {strong['rating']:.2f}" in Path("heuristic.html").read_text("utf-8")


def test_a_game_or_options_with_no_ladder_are_refused(run, mini):
    assert "for preset=mini, num_players=2" in run("rate random --game chasers --set bonus=9", 2)
    assert "stormenv tournament" in run("rate random --set secret_loot=true", 2)
    with pytest.raises(InputError, match=str(fewest_games(ladder_for(mini)))):
        stormagents.rate("random", mini, 2)


@pytest.mark.slow
def test_a_run_logs_its_rating_and_learns_the_same(config):
    config = config | {"game": "chasers", "rules": {"preset": "mini"}}
    plain = stormagents.train(config, "plain", quiet=True)
    logged = stormagents.train(config, "logged", settings=["evaluation.rating_games=100"], quiet=True)
    points = [row for row in read_rows(logged / "progress.csv", 10**9) if row.get("eval/rating")]
    assert [int(row["step"]) for row in points] == [128, 256]
    assert all(
        float(row["eval/rating_low"]) < float(row["eval/rating"]) < float(row["eval/rating_high"]) for row in points
    )
    assert (plain / "final.safetensors").read_bytes() == (logged / "final.safetensors").read_bytes()


def test_a_run_with_no_ladder_is_refused_before_it_has_a_folder(config):
    with pytest.raises(InputError, match=r"evaluation\.rating_games: royale-v0 has no ladder"):
        stormagents.train(config, "run", settings=["evaluation.rating_games=100"])
    assert not Path("run").exists()
