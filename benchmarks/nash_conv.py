"""Our liar's dice beside OpenSpiel's own, by OpenSpiel's tools. It needs the `openspiel` extra.

python benchmarks/nash_conv.py            # information states and a uniform policy's NashConv in both: some minutes
python benchmarks/nash_conv.py AGENT ...  # the exact NashConv of each agent, such as a run of examples/liars_dice.yaml
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyspiel
import typer

import stormagents
import stormenv
from stormenv.core.registry import import_games

Table = dict[str, list[tuple[int, float]]]


def table_of(agent: Any, game: stormenv.Game) -> Table:
    """The agent's probabilities, under the names that OpenSpiel's own game gives its information states."""
    table, states = {}, stormenv.StateArray(game, [game.new_state()])
    while len(states):
        deciding = states[states.to_move >= 0]
        for state in {bytes(each): each for each in deciding.resample(deciding.to_move, 0)}.values():
            fields, chances = state.to_dict(), np.asarray(agent.probabilities(state), float)
            bids = [game.action_names[bid].removeprefix("bid:").replace(":", "-") for bid in fields["bids"]]
            name = " ".join([str(fields["die"][state.to_move]), *bids])
            table[name] = [(action, chances[action] / chances.sum()) for action in state.legal_actions()]
        states = states.children().states
    return table


def main(agents: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    import_games([Path(__file__).parents[1] / "examples" / "liars_dice.py"])
    stormenv.register_openspiel()
    ours = stormenv.load("liars_dice")
    for spec in agents or ():
        policy = pyspiel.TabularPolicy(table_of(stormagents.load(spec, ours), ours))
        print(f"{spec}: NashConv {pyspiel.nash_conv(pyspiel.load_game('liars_dice'), policy):.4f}", flush=True)
    for name in () if agents else ("liars_dice", "stormenv_liars_dice"):
        game = pyspiel.load_game(name)
        uniform = pyspiel.UniformRandomPolicy(game)
        print(f"{name}: {len(uniform.policy_table()):,} information states", flush=True)
        print(f"{name}: a uniform policy's NashConv is {pyspiel.nash_conv(game, uniform)!r}", flush=True)


if __name__ == "__main__":
    typer.run(main)
