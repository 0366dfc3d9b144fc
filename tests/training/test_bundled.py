import pytest

import stormagents
import stormenv
from driving import slow
from stormagents.api.specs import PRETRAINED, has_learnt
from stormagents.evaluation.exact import grade
from stormagents.evaluation.matches import score


def test_each_file_is_under_three_megabytes_and_all_under_fifteen():
    sizes = [file.stat().st_size for file in PRETRAINED.glob("*.safetensors")]
    assert len(sizes) == 30 and max(sizes) < 3e6 and sum(sizes) < 15e6


@pytest.mark.parametrize(
    ("bundled", "name", "options", "least"),
    [
        ("ppo-v0", "royale", {}, 0.33),
        ("ppo-v0", "royale", {"num_players": 7}, 0.19),
        ("ppo-v1", "royale", {}, 0.33),
        ("ppo-v1", "royale", {"num_players": 7}, 0.19),
        ("ppo-v2", "royale", {}, 0.33),
        ("ppo-v2", "royale", {"num_players": 7}, 0.19),
        ("ppo-v3", "royale", {}, 0.45),
        ("ppo-v3", "royale", {"num_players": 2}, 0.55),
        ("ppo-v0", "riders", {}, 0.8),
        ("ppo-v0", "riders", {"preset": "arena"}, 0.8),
        slow("ppo-v0", "riders-v1", {"map_seeds": [5000, 5049]}, 0.7),
    ],
)
def test_it_beats_greedy(bundled, name, options, least):
    game = stormenv.load(name, **options)
    agents = (stormagents.load(spec, game) for spec in (bundled, "greedy"))
    assert score(*agents, game, 600 if name == "royale" else 100).win_rate > least


@pytest.mark.parametrize(
    ("name", "players", "version"),
    [("royale", 4, "ppo-v3"), ("royale", 2, "ppo-v2"), ("chasers", 3, "ppo-v1"), ("chasers", 2, "ppo-v0")],
)
def test_ppo_is_the_newest_that_is_no_weaker_at_the_table(name, players, version):
    assert stormagents.load("ppo", stormenv.load(name, num_players=players)).about()["name"] == version


def test_the_partners_of_each_set_keep_two_conventions():
    game = stormenv.load("chasers", preset="partners")
    first, *others = (stormagents.load(f"partner{number}", game) for number in range(8))
    agrees = [score(first, other, game, 200).mean_return > 7 for other in others]
    assert agrees == [True, False, False, True, True, False, False]


@pytest.mark.parametrize("version", ["ppo-v0", "ppo-v1"])
def test_a_team_of_copies_scores_19_in_chasers(version):
    agent = stormagents.load(version, game := stormenv.load("chasers"))
    assert score(agent, agent, game, 600).mean_return > 19


def test_it_is_within_one_percent_of_optimal_on_mini():
    game = stormenv.load("chasers", preset="mini")
    assert grade(stormagents.load("ppo-v0", game), game)["share_of_optimum"] > 0.99


def test_a_scenario_that_none_was_trained_on_is_told_so():
    with pytest.raises(ValueError, match="no bundled agent ppo for riders-v0 with these options"):
        stormagents.load("ppo", stormenv.load("riders", preset="citadel"))


@pytest.mark.parametrize(("version", "least"), [("expert-v0", 0.995), ("expert-v1", 0.9995)])
def test_the_expert_is_nearly_optimal_on_mini(version, least):
    game = stormenv.load("chasers", preset="mini")
    assert grade(stormagents.load(version, game), game)["share_of_optimum"] > least


def test_the_expert_of_riders_v1_has_learnt_any_map_but_not_other_quests():
    def learnt(**options):
        return has_learnt(stormenv.load("riders-v1", **options), "expert")

    assert learnt() and learnt(map_seed=123_456) and not learnt(preset="arena") and not learnt(map_seed=1, hunt=1)


@pytest.mark.slow
@pytest.mark.parametrize(("players", "least"), [(2, 0.55), (4, 0.33), (7, 0.19)])
def test_the_expert_beats_greedy_in_royale_and_its_chances_add_up(players, least):
    expert = stormagents.load("expert", game := stormenv.load("royale", num_players=players))
    assert score(expert, stormagents.load("greedy", game), game, 200).win_rate > least
    states = stormenv.Batch(game, 20).states
    assert game.return_to_share(expert.values(states)).sum(axis=1) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("players", [1, 3, 4])
def test_a_team_of_experts_scores_what_it_expects_in_chasers(players):
    game = stormenv.load("chasers", num_players=players)
    expert = stormagents.load("expert", game)
    expected = expert.values(stormenv.Batch(game, 20).states).mean()
    assert score(expert, expert, game, 100).mean_return == pytest.approx(expected, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "least"),
    [
        ("riders", {}, 0.75),
        ("riders", {"preset": "arena"}, 0.75),
        ("riders", {"preset": "citadel"}, 0.75),
        ("riders", {"num_players": 3}, 0.5),
        ("riders-v1", {"map_seeds": [5000, 5029]}, 0.75),
    ],
)
def test_the_expert_beats_greedy_in_riders(name, options, least):
    game = stormenv.load(name, **options)
    assert score(*(stormagents.load(spec, game) for spec in ("expert", "greedy")), game, 30).win_rate > least
