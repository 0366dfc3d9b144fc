"""A stored run of a policy that sees successors still plays and resumes."""

import json
import shutil

import pytest

import stormagents
from promises.freeze_successors import STORED, opinions
from stormagents.training.run_folder import RunFolder
from tiny_runs import progress


@pytest.mark.filterwarnings("ignore:.*other options")
def test_its_checkpoint_has_the_opinions_that_it_had():
    then, now = json.loads((STORED / "opinions.json").read_text()), opinions(STORED / "run")
    assert all(now[key] == pytest.approx(then[key], abs=1e-5) for key in ("probabilities", "values"))


def test_it_resumes_and_goes_on_counting(tmp_path):
    folder = RunFolder(shutil.copytree(STORED / "run", tmp_path / "run"))
    then = folder.read_summary()
    stormagents.resume(folder.path, settings=["total_steps=64"], quiet=True)
    assert [row["step"] for row in progress(folder.path)] == ["32", "64"]
    assert folder.read_summary()["simulated_positions"] > then["simulated_positions"] > 32
