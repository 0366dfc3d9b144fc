"""Draw the manual's pictures of the games and the architecture: `python docs/make_pictures.py`."""

from pathlib import Path
from typing import Any

from PIL import Image

import stormagents
import stormenv
from stormenv.drawing import Panel, Rect, Scene, colours, picture, write_gif
from stormenv.drawing.vector import scene_svg

IMAGES = Path(__file__).with_name("images")
SEED = 2
FRAMES = 36


LAYERS = {
    ("agents/stormagents", colours.GOLD): [
        {"cli": "a module a command", "play": "the page and the terminal"},
        {"api": "specs, and the public functions: train, evaluate, compare, benchmark and the rest"},
        {"ppo": "the Learner of a policy", "td": "the Learner of values"},
        {"sb3": "Stable-Baselines3 as a Learner, its VecEnv, and import and export of its models"},
        {"training": "all that any Learner needs: config, run folder, resume, league, curves"},
        {"evaluation": "matches, statistics, AIVAT, ratings and reports, for agents that it is handed"},
        {"nets": "networks, checkpoints, and agents that play from one"},
        {"search": "MCTS, the turn planner, successors and the exact solver"},
        {"baselines": "scripted players, a folder a game", "text": "language models as players"},
        {"agent.py": "what an agent is"},
    ],
    ("stormenv", colours.BLUE): [
        {"envs": "a file a face: PettingZoo, Gymnasium, its vector form, OpenSpiel"},
        {"games": "royale, chasers and riders, each with rules/, observation/ and ui/"},
        {"kit.py": "all that a game's author imports", "drawing": "scenes, as pixels or SVG"},
        {"core": "the contract; Game, State, StateArray, Batch; the generator; replays"},
        {"jit": "the only importer of Numba: kernels, records, hooks, the cache, threads"},
        {"io": "errors, YAML, settings and safe writing"},
    ],
}


def architecture() -> str:
    panel, top = Panel(820, 690), 10
    for (package, colour), layers in LAYERS.items():
        panel.box(Rect(60, top, 750, 42 + 36 * len(layers)), colours.CARD, 10, colour)
        panel.text(74, top + 20, f"{package}/", 16, colour, bold=True)
        for row, folders in enumerate(layers):
            for column, (folder, job) in enumerate(folders.items()):
                box = Rect(72 + column * 366, top + 38 + 36 * row, 732 / len(folders) - 6, 30)
                panel.box(box, colours.RAISED, 6)
                panel.text(box.x + 10, box.centre[1], folder, 15, bold=True)
                panel.text(box.x + 104, box.centre[1], job, 14, colours.FAINT)
        top += 52 + 36 * len(layers)
    panel.text(31, 30, "imports", 12, colours.FAINT, "middle")
    panel.line([(31, 44), (31, 664)], colours.FAINT, 2)
    panel.polygon([(24, 660), (38, 660), (31, 676)], colours.FAINT)
    return scene_svg(Scene([panel]))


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
    (IMAGES / "architecture.svg").write_text(architecture() + "\n", "utf-8")
    for name in ("royale", "chasers", "riders"):
        states = positions(name)
        Image.fromarray(picture(states[len(states) // 2])).save(IMAGES / f"{name}.png", optimize=True)
    write_gif(positions("royale", trade_offers=0)[30 : 30 + FRAMES], IMAGES / "royale.gif", seconds=0.7)


if __name__ == "__main__":
    main()
