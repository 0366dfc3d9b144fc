"""Writing a trained agent in other tools' formats."""

from pathlib import Path

from stormagents.api import outputs, specs
from stormenv import Game
from stormenv.io import InputError, require, write_atomically


def export(spec: str, game: Game, onnx: Path | None, sb3: Path | None, *, trust: bool = False) -> None:
    require(onnx or sb3, "name a file to write, with --onnx or --sb3")
    outputs.check({"--onnx": onnx, "--sb3": sb3}, [spec])
    if (checkpoint := specs.checkpoint_of(spec, game)) is None:
        raise InputError(f"{spec!r} is not a checkpoint, a run folder or ppo")
    from stormagents.sb3.export import as_onnx, as_sb3_zip

    parts = checkpoint.network(game, trust=trust), checkpoint.metadata, checkpoint.seen_as(game)
    for path, convert in ((onnx, as_onnx), (sb3, as_sb3_zip)):
        if path is not None:
            write_atomically(path, convert(*parts))
