"""Draw the manual's pictures of the games: `python docs/make_pictures.py`."""

from pathlib import Path
from typing import Any

from PIL import Image

import stormagents
import stormenv
from stormenv.drawing import picture, write_gif

IMAGES = Path(__file__).with_name("images")
SEED = 2
FRAMES = 36


def positions(name: str, **options: Any) -> list[stormenv.State]:
    """Every decision of one game among copies of `heuristic`."""
    batch = stormenv.Batch(stormenv.load(name, **options), 1, SEED, autoreset=False)
    agent, states = stormagents.load("heuristic", batch.game), []
    while batch.to_move[0] != stormenv.TERMINAL:
        states.append(batch.state(0))
        batch.step(agent.act_batch(batch, [0]))
    return states


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    for name in ("royale", "chasers", "riders"):
        states = positions(name)
        Image.fromarray(picture(states[len(states) // 2])).save(IMAGES / f"{name}.png", optimize=True)
    write_gif(positions("royale", trade_offers=0)[30 : 30 + FRAMES], IMAGES / "royale.gif", seconds=0.7)


if __name__ == "__main__":
    main()
