import sys

import pytest
import torch

import stormagents
from stormagents.training import devices
from tiny_runs import LEAGUE, TINY, trainer, weights
from training.stand_in import Remote, StandIn


@pytest.fixture
def stand_in(monkeypatch):
    """`device: mps` trains on the stand-in."""
    monkeypatch.setattr(devices, "available", lambda name: name)
    monkeypatch.setattr("stormagents.cluster.Cluster.device", lambda self, name: name.replace("mps", "meta"))
    monkeypatch.setattr(sys.modules["torch.optim.adam"], "_device_dtype_check_for_fused", lambda *arguments: None)
    torch.__future__.set_swap_module_params_on_conversion(True)
    with StandIn():
        yield
    torch.__future__.set_swap_module_params_on_conversion(False)


def test_the_stand_in_refuses_what_a_gpu_would(stand_in):
    remote = torch.ones(2).to("meta")
    assert (remote + remote).cpu().tolist() == [2, 2]
    for misuse in (lambda: remote + torch.ones(2), remote.numpy):
        with pytest.raises((RuntimeError, TypeError)):
            misuse()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*meta parameter")
@pytest.mark.parametrize("shaping", [0, 1], ids=["successors", "model-free"])
def test_a_run_on_another_device_resumes_exactly_and_goes_on_on_the_cpu(shaping, stand_in, tmp_path):
    config = LEAGUE | {
        "device": "mps",
        "max_cycles": 5,
        "imitation": {"weight": 1},
        "shaping": shaping,
        "ppo": TINY["ppo"],
    }
    config |= {"total_steps": 768}
    learner = trainer(config=config).learner
    assert isinstance(learner.network.critic.weight, Remote) and isinstance(learner.critic.network.head.bias, Remote)
    whole = stormagents.train(config, tmp_path / "whole", quiet=True)
    parts = stormagents.train(config | {"total_steps": 400}, tmp_path / "parts", quiet=True)
    halfway = weights(parts / "final.safetensors")
    stormagents.resume(parts, settings=["total_steps=768"], quiet=True)
    assert weights(parts / "final.safetensors") == weights(whole / "final.safetensors") != halfway
    stormagents.resume(parts, settings=["total_steps=1024", "device=cpu"], quiet=True)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*meta parameter")
def test_memory_varied_options_and_other_rewards_train_on_another_device(stand_in):
    settings = ("device=mps", "policy.memory=4", "vary.max_hp=[3, 4]", "reward=place", "max_cycles=2")
    assert trainer(*settings, "ppo.n_envs=8").advance()["train/gradient_norm"] > 0


@pytest.mark.parametrize(("device", "ranks"), [("cuda", 3), ("auto", 3), ("cuda:1", 2)])
def test_more_ranks_than_gpus_are_refused(device, ranks, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks - 1))
    assert devices.available(device).startswith("cuda")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    with pytest.raises(ValueError, match="need a GPU each"):
        devices.available(device)


def test_a_numbered_gpu_becomes_the_current_one_with_deterministic_algorithms(monkeypatch):
    chosen = []
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    monkeypatch.setattr(torch.cuda, "_exchange_device", chosen.append)
    monkeypatch.setattr(torch.cuda, "_maybe_exchange_device", lambda index: None)
    with devices.computing_on("cuda:3", 1):
        assert chosen == [3] and torch.are_deterministic_algorithms_enabled()


def test_a_gpus_generator_is_seeded_and_put_back(monkeypatch):
    generator = torch.Generator()
    for name, method in (
        ("get_rng_state", "get_state"),
        ("set_rng_state", "set_state"),
        ("manual_seed", "manual_seed"),
    ):
        monkeypatch.setattr(torch.cuda, name, getattr(generator, method))
    before = generator.initial_seed()
    with devices.seeded(7, "cuda:1"):
        assert generator.initial_seed() == 7
    assert generator.initial_seed() == before


def test_training_on_the_cpu_asks_no_gpu_anything(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **keywords: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", lambda *arguments: pytest.fail("it touched a GPU"))
    assert trainer().advance()["train/gradient_norm"] > 0
