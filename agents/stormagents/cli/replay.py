"""`stormenv replay`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[Path, typer.Argument(help="A replay, as `evaluate --replays` and `play` save them.")],
    gif: Annotated[Path | None, typer.Option(help="Also draw the game into this animated GIF.")] = None,
    positions: Annotated[bool, typer.Option("--positions", help="Show the position before each choice.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Check the moves and give only the result.")] = False,
) -> None:
    """Check a saved game and tell it in words."""
    from stormagents.api import outputs
    from stormagents.play.words import narrate
    from stormenv.drawing import write_gif
    from stormenv.replays import read_replay

    replay = read_replay(file)
    outputs.check({"--gif": gif}, [file])
    for line in narrate(replay, moves=not quiet, positions=positions):
        print(line)
    if gif is not None:
        write_gif(replay.states(), gif)
        print(f"Wrote {gif}")
