"""`stormenv export`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agent: Annotated[
        str, typer.Argument(help="A checkpoint, a run folder, expert, or a model-free bundled policy such as ppo-v0.")
    ],
    onnx: Annotated[Path | None, typer.Option(metavar="FILE.onnx", help="Write an ONNX model.")] = None,
    sb3: Annotated[Path | None, typer.Option(metavar="FILE.zip", help="Write a model for MaskablePPO.load.")] = None,
    game: common.GameName = None,
    trust: common.Trust = False,
) -> None:
    """Write a trained agent as ONNX, or for Stable-Baselines3."""
    from stormagents.api.export import export
    from stormagents.api.games import choose_game

    export(agent, choose_game([agent], game, None, None), onnx, sb3, trust=trust)
    common.print_written(onnx, sb3)
