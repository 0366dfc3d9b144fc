"""What an earlier release stored still opens, and its games still play out alike."""

import json
import shlex
import shutil

import pytest

import stormagents
import stormenv
from promises.freeze import GAMES, STORED, facts_of
from stormagents.api.sweep.plan import read_plan
from stormagents.cli import main
from stormagents.text.transcript import Transcript
from stormenv.replays import Replay, read_replay
from tiny_runs import progress


def stored(name):
    return json.loads((STORED / name).read_text())


def repeat(then, *flags):
    with pytest.raises(SystemExit) as stop:
        main([*shlex.split(then["command"])[1:], *map(str, flags)])
    assert stop.value.code == 0


@pytest.mark.parametrize("name", GAMES)
def test_a_golden_game_has_its_moves_returns_observations_and_baselines(name):
    replay, then = read_replay(STORED / f"{name}.replay-1.yaml"), stored(f"{name}.json")
    now = facts_of(replay)
    for old, new in zip(then.pop("positions"), now.pop("positions"), strict=True):
        assert replay.game.from_dict(old["state"]) == replay.game.from_dict(new["state"])
        for encoding, cells in old["views"].items():
            assert new["views"][encoding] == pytest.approx(cells, abs=1e-6)
    assert now == then


@pytest.mark.parametrize("name", GAMES)
def test_a_seed_gives_the_dice_that_it_gave(name):
    replay = read_replay(STORED / f"{name}.replay-1.yaml")
    chosen = [move for state, move in zip(replay.states(), replay.moves, strict=False) if state.legal_actions()[1:]]
    assert Replay.from_actions(replay.game, chosen, seed=1).moves == replay.moves


def test_a_batch_opens():
    game = stormenv.load("chasers-v0")
    fresh = stormenv.Batch(game, 2, seed=5)
    fresh.step(fresh.masks.argmax(1))
    assert stormenv.Batch.from_dict(game, stored("batch-1.json")).to_dict() == fresh.to_dict()


def test_a_run_resumes(tmp_path):
    folder = shutil.copytree(STORED / "run-1", tmp_path / "run")
    stormagents.resume(folder, settings=["total_steps=128"], quiet=True)
    steps = [int(row["step"]) for row in progress(folder)]
    assert steps[:2] == [32, 64] and steps == sorted(set(steps)) and steps[-2] < 128 <= steps[-1]


def rounded(data):
    """SciPy's versions disagree on the tenth decimal of an interval."""
    return json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 8))


def test_a_results_command_repeats_it_from_the_stored_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    then = stored("result-1.json")
    repeat(then, "--json", tmp_path / "now.json", "--csv", tmp_path / "now.csv")
    now = json.loads((tmp_path / "now.json").read_text())
    assert now.keys() >= then.keys() and rounded(now["results"][0]).items() >= rounded(then["results"][0]).items()
    assert now["exact"]["expected_score"] == pytest.approx(then["exact"]["expected_score"], abs=1e-5)
    assert (tmp_path / "now.csv").read_text() == (STORED / "games-1.csv").read_text()


def test_a_ratings_command_gives_the_same_rating_on_the_same_ladder(tmp_path):
    repeat(then := stored("rating-1.json"), "--workers", 1, "--json", tmp_path / "now.json")
    now = json.loads((tmp_path / "now.json").read_text())
    assert now.keys() >= then.keys() and now["ladder"] == then["ladder"]
    assert [now["rating"], *now["ci95"]] == pytest.approx([then["rating"], *then["ci95"]])


def test_a_reviews_command_finds_the_same_mistakes(tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    repeat(then := stored("review-1.json"), "--workers", 1, "--json", tmp_path / "now.json")
    now = json.loads((tmp_path / "now.json").read_text())
    assert now.keys() >= then.keys() and then["mistakes"]
    for old, new in zip(then["mistakes"], now["mistakes"], strict=True):
        keys = ("move", "seat", "played", "better", "cost")
        assert [new[key] for key in keys] == pytest.approx([old[key] for key in keys])


@pytest.mark.parametrize(("version", "is_finished"), [(1, False), (2, True)])
def test_a_transcript_gives_back_its_reply(tmp_path, version, is_finished):
    transcript = Transcript(shutil.copy(STORED / f"transcript-{version}.jsonl", tmp_path))
    key = json.loads(transcript.path.read_text().splitlines()[0])["key"]
    assert transcript.replies == {key: "Answer: pass"} and (key not in transcript.pending) == is_finished


@pytest.mark.extra
@pytest.mark.parametrize("version", [1, 2])
def test_a_data_sets_command_writes_its_rows_again(tmp_path, version):
    pq = pytest.importorskip("pyarrow.parquet", reason="needs the record extra")
    sample = STORED / f"decisions-{version}.parquet"
    repeat(json.loads(pq.read_metadata(sample).metadata[b"stormenv"]), "--workers", 1, "--out", tmp_path / "now")
    then = pq.read_table(sample)
    assert pq.read_table(tmp_path / "now", columns=then.column_names).equals(then)


def test_a_rules_file_and_a_sweep_file_open():
    assert stormenv.load("riders-v0", rules=STORED / "rules-1.yaml").options.starts == (("a1", "a2"), ("c2", "c1"))
    assert read_plan(STORED / "sweep-1.yaml").space["ppo.n_epochs"].choices == (1, 2)
