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
    from stormenv import TERMINAL
    from stormenv.io import printable
    from stormenv.replays import read_replay

    replay = read_replay(file)
    outputs.check({"--gif": gif}, [file])
    print(f"{replay.game.id}, {replay.game.num_players} players, {len(replay.moves):,} moves, all legal.")
    for key, value in replay.notes.items():
        print(printable(f"{key}: {value}"))
    states = replay.walk()
    state = next(states)
    for number, move in enumerate(replay.moves, 1):
        if positions and len(state.legal_actions()) > 1:
            print(f"\n{state.describe()}\n")
        if not quiet:
            print(f"{number:5}. {state.tell(move)}")
        state = next(states)
    if not quiet:
        print(f"\n{state.describe()}\n")
    returns = ", ".join(f"player {seat} {value:+.3g}" for seat, value in enumerate(state.returns()))
    print(f"Returns: {returns}." if state.to_move == TERMINAL else "The game is unfinished.")
    if gif is not None:
        from stormenv.drawing import write_gif

        write_gif(replay.states(), gif)
        print(f"Wrote {gif}")
