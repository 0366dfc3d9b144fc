"""`td` under torchrun."""

import pytest

from td.test_learning import TD
from tiny_runs import weights
from training.test_scaling import two_nodes

pytestmark = pytest.mark.slow

RANK_PROGRAM = f"""
import pathlib, sys, tiny_runs
from stormagents.cluster import join_cluster
with join_cluster() as cluster:
    run = tiny_runs.trainer(config={TD}, cluster=cluster)
    for name in ("before", "after"):
        run.learner.write_checkpoint(pathlib.Path(sys.argv[1], f"{{name}}{{cluster.rank}}"), run.step)
        run.advance()
    assert run.step == 2 * 2 * 32 * 8
"""


def test_two_ranks_learn_the_same_weights(tmp_path):
    (tmp_path / "rank.py").write_text(RANK_PROGRAM)
    with two_nodes(tmp_path / "rank.py", tmp_path):
        pass
    assert weights(tmp_path / "after0") == weights(tmp_path / "after1") != weights(tmp_path / "before0")
