"""Writing a trained agent in other tools' formats."""

from pathlib import Path

from stormagents.api import outputs, specs
from stormenv import Game
from stormenv.io import InputError, require, write_atomically


def export(spec: str, game: Game, onnx: Path | None, sb3: Path | None, *, trust: bool = False) -> None:
    require(onnx or sb3, "name a file to write, with --onnx or --sb3")
    outputs.check({"--onnx": onnx, "--sb3": sb3}, [spec])
    if (checkpoint := specs.checkpoint_of(spec, game)) is None:
        raise InputError(f"{spec!r} is not a checkpoint, a run folder or a bundled agent")
    from stormagents.nets.checkpoint import ValueMetadata
    from stormagents.sb3.onnx import policy_as_onnx, value_as_onnx
    from stormagents.sb3.policy import as_sb3_zip

    checkpoint.require_own_order(game)
    if isinstance(checkpoint.metadata, ValueMetadata):
        require(sb3 is None, f"{spec} plans by a value network, and has no policy for Stable-Baselines3; use --onnx")
        assert onnx is not None
        write_atomically(onnx, value_as_onnx(checkpoint.value_network(game), checkpoint.value, game))
        return
    reason = "scores each action by its successors, which only stormenv's engine can list, so it cannot be exported"
    advice = "train with `successors: false`, or name a model-free bundled policy such as ppo-v0"
    require(not checkpoint.policy.successors, f"{spec} {reason}; {advice}")
    network, seen = checkpoint.network(game, trust=trust), checkpoint.seen_as(game)
    policy = checkpoint.policy
    is_plain = policy.encoding == seen.encoding.name and not policy.shown_options and not policy.architecture.memory
    reason = "has memory, `show_variant` or an observation function, which Stable-Baselines3 cannot give it"
    require(sb3 is None or is_plain, f"{spec} {reason}; use --onnx")
    for path, convert in ((onnx, policy_as_onnx), (sb3, as_sb3_zip)):
        if path is not None:
            write_atomically(path, convert(network, checkpoint.policy, seen))
