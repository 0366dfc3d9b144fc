"""Games as a data set."""

import itertools
import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv

pq = pytest.importorskip("pyarrow.parquet", reason="needs the record extra")
pytestmark = pytest.mark.extra


def test_the_rows_of_a_game_play_it_again(brief):
    about = stormagents.record("greedy", brief, games=66, seed=3, out="games.parquet")
    table = pq.read_table("games.parquet")
    assert about["rows"] == len(table) and pq.read_metadata("games.parquet").num_row_groups == 2
    assert json.loads(pq.read_metadata("games.parquet").metadata[b"stormenv"]) == about
    assert set(table["game"].to_pylist()) == set(range(66))
    rows = table.filter(table["game"].to_numpy() == 65).to_pylist()
    batch = stormenv.Batch(brief, 1, rows[0]["seed"], autoreset=False, purpose="record", first_game=65)
    for number, row in enumerate(rows):
        assert np.array_equal(row["observation"], batch.observations[0]) and row["mask"] == batch.masks[0].tolist()
        assert (row["seat"], row["decision"]) == (batch.to_move[0], number)
        batch.step([row["action"]])
    assert batch.to_move[0] == stormenv.TERMINAL
    assert [row["return"] for row in rows] == [batch.state(0).returns()[row["seat"]] for row in rows]
    for row in (row for row in rows if row["terminated"]):
        assert np.array_equal(row["next_observation"], batch.state(0).observation(row["seat"]))


@pytest.mark.parametrize("opponents", [None, ["random"]])
def test_each_seats_rows_are_the_transitions_of_one_trajectory(brief, opponents):
    assert stormagents.record("greedy", brief, opponents, games=6, out="games.parquet")["format"] == 2
    trajectories = {}
    for row in pq.read_table("games.parquet").to_pylist():
        trajectories.setdefault((row["game"], row["seat"]), []).append(row)
    assert len(trajectories) == (6 if opponents else 24)
    for *earlier, last in trajectories.values():
        for row, following in itertools.pairwise([*earlier, last]):
            assert (row["next_observation"], row["next_mask"]) == (following["observation"], following["mask"])
            assert (row["reward"], row["terminated"]) == (0, False)
        assert last["terminated"] and last["reward"] == last["return"] != 0 and not any(last["next_mask"])


def test_a_runs_options_are_kept_when_its_game_is_named(runs):
    options = stormagents.record(runs[0], "royale", games=1, out="games.parquet")["options"]
    assert (options["num_players"], options["max_hp"]) == (2, 3)


def test_nothing_has_a_name_on_disk_while_it_records_so_a_kill_leaves_nothing(mini):
    def look(_, mask):
        found.extend(Path().iterdir())
        return mask.argmax()

    found = []
    assert stormagents.record(stormagents.from_function(look, mini), games=65, out="games.parquet")["rows"]
    assert found == [] and [*Path().iterdir()] == [Path("games.parquet")]


def test_against_opponents_only_the_agents_decisions_are_kept(duel):
    first = stormagents.from_function(lambda _, mask: mask.argmax(), duel)
    stormagents.record(first, opponents=["random", "greedy"], games=3, out="games.parquet")
    for row in (rows := pq.read_table("games.parquet").to_pylist()):
        assert row["action"] == row["mask"].index(True) and row["seat"] == row["game"] % 2
        assert row["opponent"] == ("random" if row["game"] < 3 else "greedy")
    assert {row["game"] for row in rows} == set(range(6))


def test_the_stored_command_writes_the_same_rows_with_any_workers(run):
    run("record random --game chasers --set preset=mini --games 130 --workers 1 --out é.parquet")
    then, about = pq.read_table("é.parquet"), json.loads(pq.read_metadata("é.parquet").metadata[b"stormenv"])
    Path("é.parquet").unlink()
    assert "from 130 games" in run(about["command"].removeprefix("stormenv") + " --workers 2")
    assert pq.read_table("é.parquet").equals(then)


def test_an_input_is_not_overwritten_and_a_fault_leaves_the_old_file(run, mini):
    Path("rules.yaml").write_text("max_hp: 3")
    assert "is an input" in run("record random --rules rules.yaml --out rules.yaml", 2)
    Path("old.parquet").write_text("old")
    with pytest.raises(ValueError, match="illegal move"):
        stormagents.record(stormagents.from_function(lambda *_: -1, mini), out="old.parquet")
    assert Path("old.parquet").read_text() == "old"


@pytest.mark.slow
def test_a_clone_plays_nearly_as_well_as_its_teacher(mini):
    stormagents.record("heuristic", mini, games=500, out="games.parquet")
    clone = runpy.run_path(str(Path(__file__).parents[2] / "examples/clone.py"))["clone"]("games.parquet")
    (match,) = stormagents.evaluate(clone, opponents="self", against="heuristic", games=1000)["results"]
    assert match["mean_return"] > 0.9 * match["against"]["mean_return"]
