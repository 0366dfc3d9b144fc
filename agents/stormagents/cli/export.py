"""`stormenv export`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agent: Annotated[str, typer.Argument(help="A checkpoint, a run folder or ppo.")],
    onnx: Annotated[Path | None, typer.Option(metavar="FILE.onnx", help="Write an ONNX model.")] = None,
    sb3: Annotated[
        Path | None, typer.Option("--sb3", "--zip", metavar="FILE.zip", help="Write a model for MaskablePPO.load.")
    ] = None,
    game: common.GameName = None,
    trust: common.Trust = False,
) -> None:
    """Write a trained agent as ONNX, or for Stable-Baselines3."""
    from stormagents.api import outputs, specs
    from stormenv.io import InputError, write_atomically

    if onnx is None and sb3 is None:
        raise InputError("name a file to write, with --onnx or --sb3")
    outputs.check({"--onnx": onnx, "--sb3": sb3}, [agent])
    chosen = common.choose_game([agent], game, None, None)
    checkpoint = specs.checkpoint_of(agent, chosen)
    if checkpoint is None:
        raise InputError(f"{agent!r} is not a checkpoint, a run folder or ppo")

    from stormagents.sb3 import export

    parts = checkpoint.network(chosen, trust=trust), checkpoint.metadata, checkpoint.seen_as(chosen)
    for path, convert in ((onnx, export.as_onnx), (sb3, export.as_sb3_zip)):
        if path is not None:
            write_atomically(path, convert(*parts))
    common.print_written(onnx, sb3)
