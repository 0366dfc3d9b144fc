"""torchrun, with every process on this machine's loopback address."""

import contextlib
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from stormagents.cluster import _attempt
from stormagents.ppo.rollouts import joined
from stormagents.training.resume import read_resume
from stormagents.training.run_folder import RunFolder
from tiny_runs import LEAGUE, ROOT, TINY, progress, trainer, weights

pytestmark = pytest.mark.extra
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")


@contextlib.contextmanager
def on_nodes(count, *arguments, restarts=0):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", f"--nnodes={count}", f"--max-restarts={restarts}"]
    command += ["--rdzv-backend=c10d", f"--rdzv-endpoint=127.0.0.1:{port}", "--local-addr=127.0.0.1"]
    env = os.environ | {
        "GLOO_SOCKET_IFNAME": "lo",
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT / "tests", ROOT, ROOT / "agents"])),
    }
    env["TORCH_DISABLE_SHARE_RDZV_TCP_STORE"] = "1"
    nodes = [
        subprocess.Popen([*command, f"--rdzv-conf=is_host={int(node == 0)}", *map(str, arguments)], env=env)
        for node in range(count)
    ]
    try:
        yield nodes
        assert [node.wait(300) for node in nodes] == [0] * count
    finally:
        for node in nodes:
            node.terminate()
            node.wait()


two_nodes = functools.partial(on_nodes, 2)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kill_a_worker(node, folder):
    wait_for(folder.resume.exists)
    (worker,) = Path(f"/proc/{node.pid}/task/{node.pid}/children").read_text().split()
    os.kill(int(worker), signal.SIGKILL)
    assert not folder.final.exists()


ONE_UPDATE = ("ppo.batch_size=1e6", "ppo.n_epochs=2", "ppo.learning_rate=0.01")
RANK_PROGRAM = f"""
import sys, numpy as np, tiny_runs
from stormagents.cluster import join_cluster
with join_cluster() as cluster:
    run = tiny_runs.trainer(*{ONE_UPDATE}, cluster=cluster)
    (rollout,) = tiny_runs.rollouts_of(run)
    np.savez(f"{{sys.argv[1]}}/data{{cluster.rank}}", **run.learner.columns(rollout))
    np.savez(f"{{sys.argv[1]}}/rank{{cluster.rank}}", **run.learner.network.state_dict())
    # With one game each against opponents, a rank often has no decision in a round.
    run = tiny_runs.trainer("ppo.n_envs=1", "ppo.n_steps=2", "opponents.self=0", "opponents.random=1", cluster=cluster)
    counts = [cluster.gather(tiny_runs.rollouts_of(run)[0].is_learner.any()) for _ in range(20)]
    assert any(ours != theirs for ours, theirs in counts) and not all(map(any, counts))
    np.savez(f"{{sys.argv[1]}}/uneven{{cluster.rank}}", **run.learner.network.state_dict())
"""


HOOKS_PROGRAM = """
import contextlib, os, pathlib, sys, stormagents, tiny_runs
class Faulty(stormagents.Callback):
    def on_curves(self, run, step, curves):
        raise LookupError
shared = {key: tiny_runs.TINY[key] for key in tiny_runs.TINY.keys() - {"ppo", "critic", "offers_from"}}
shared |= {"total_steps": 1024, "reward": "place", "vary": {"max_hp": [3, 4]}, "callbacks": "training.hooks:Counter"}
network = {"kind": "training.hooks:Decayed", "settings": {"decay": 1}, "memory": 4}
configs = {"ppo": {"ppo": tiny_runs.TINY["ppo"], "policy": network}, "own": {"algorithm": "training.hooks:Noisy"}}
with stormagents.cluster.join_cluster():
    for name, config in configs.items():
        stormagents.train(shared | config, f"{sys.argv[1]}/{name}-whole", quiet=True)
        with contextlib.suppress(LookupError):
            stormagents.train(shared | config, f"{sys.argv[1]}/{name}", quiet=True, callbacks=[Faulty()])
        assert not os.path.exists(f"{sys.argv[1]}/{name}/final.safetensors")
        stormagents.resume(f"{sys.argv[1]}/{name}", quiet=True)
assert not [name for name in pathlib.Path("/proc/self/task").glob("*/comm") if "gloo" in name.read_text()]
"""


@pytest.mark.slow
def test_on_two_ranks_users_hooks_resume_exactly_after_a_callback_raises(tmp_path):
    (tmp_path / "rank.py").write_text(HOOKS_PROGRAM)
    with two_nodes(tmp_path / "rank.py", tmp_path):
        pass
    for name in ("ppo", "own"):
        assert weights(tmp_path / name / "final.safetensors") == weights(tmp_path / f"{name}-whole/final.safetensors")
        assert [row["mine/rounds"] for row in progress(tmp_path / name)] == ["1", "2"]


@pytest.mark.slow
def test_two_ranks_update_equals_one_ranks_on_the_joined_data(tmp_path):
    (tmp_path / "rank.py").write_text(RANK_PROGRAM)
    with two_nodes(tmp_path / "rank.py", tmp_path):
        pass
    data, ranks, uneven = (
        [np.load(tmp_path / f"{name}{rank}.npz") for rank in (0, 1)] for name in ("data", "rank", "uneven")
    )
    assert not np.array_equal(data[0]["observations"], data[1]["observations"])
    alone = trainer(*ONE_UPDATE)
    alone.learner.columns = lambda rollout: joined(data)
    alone.advance()
    for name, weight in alone.learner.network.named_parameters():
        assert np.array_equal(ranks[0][name], ranks[1][name]) and np.array_equal(uneven[0][name], uneven[1][name])
        if weight.requires_grad:  # the critic of the successors has learnt from other games
            assert np.allclose(ranks[0][name], weight.detach(), atol=1e-4)


@needs_linux
@pytest.mark.slow
def test_a_run_on_two_nodes_finishes_after_a_worker_is_killed(tmp_path):
    (tmp_path / "c.yaml").write_text(json.dumps(LEAGUE | {"total_steps": 512 * 60, "checkpoint_every": 2048}))
    folder = RunFolder(tmp_path / "run")
    with two_nodes(ROOT / "train.py", "--config", tmp_path / "c.yaml", "--out", folder.path, restarts=3) as nodes:
        kill_a_worker(nodes[1], folder)
    steps = [int(row["step"]) for row in progress(folder.path)]
    assert steps[-1] >= 512 * 60 and all(0 < more <= 512 for more in np.diff([0, *steps]))
    assert weights(folder.final)
    for rank, saved in enumerate(read_resume(folder.resume)["ranks"]):
        ids = [each for tables in saved["games"]["tables"] for each in tables["batch"]["deals"]["game_id"]]
        assert {game_id % 64 // 32 for game_id in ids} == {rank}


@needs_linux
@pytest.mark.slow
def test_torchrun_restarts_a_lone_process_that_is_killed(tmp_path):
    (tmp_path / "c.yaml").write_text(json.dumps(TINY | {"total_steps": 256 * 120, "checkpoint_every": 2048}))
    folder = RunFolder(tmp_path / "run")
    command = ROOT / "train.py", "--config", tmp_path / "c.yaml", "--out", folder.path
    with on_nodes(1, *command, restarts=1) as (node,):
        kill_a_worker(node, folder)
    assert [int(row["step"]) for row in progress(folder.path)] == list(range(256, 256 * 120 + 1, 256))


DYING_RANK = """
import os, pathlib, sys, time
mark = pathlib.Path(sys.argv[1], "died")
if os.environ["RANK"] == "1" and not mark.exists():
    time.sleep(3)  # the other rank is waiting by now
    mark.touch()
    os.kill(os.getpid(), 9)
import datetime, torch
from stormagents.cluster import join_cluster
torch.distributed.distributed_c10d.default_pg_timeout = datetime.timedelta(seconds=1)
with join_cluster() as cluster:
    time.sleep(2 * cluster.leads)  # an evaluation that outlasts torch's own timeout
    pathlib.Path(sys.argv[1], f"met-{cluster.rank}").write_text(str(cluster.gather(cluster.rank)))
"""


@pytest.mark.slow
def test_ranks_meet_after_one_died_before_it_joined_and_wait_for_a_slow_leader(tmp_path):
    (tmp_path / "rank.py").write_text(DYING_RANK)
    with two_nodes(tmp_path / "rank.py", tmp_path, restarts=2):
        pass
    assert (tmp_path / "died").exists() and [file.read_text() for file in tmp_path.glob("met-*")] == ["[0, 1]"] * 2


def test_ranks_meet_whatever_dead_ones_left_in_the_store():
    store = torch.distributed.HashStore()
    store.set("stormenv/asking/1", "dead")
    with ThreadPoolExecutor(3) as pool:
        first, second = (set(pool.map(lambda rank: _attempt(store, rank, 3), range(3))) for _ in range(2))
    assert len(first) == len(second) == 1 and first != second
