"""The figures of docs/reviewing.md.

python benchmarks/judging.py review random greedy heuristic ppo-v0 optimal
python benchmarks/judging.py seconds greedy --game royale
"""

import time

import numpy as np
import typer

import stormagents
import stormenv
from stormagents.api.games import choose_game
from stormagents.cli import common
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import Match, games_per_deal
from stormagents.evaluation.review.mistakes import decisions_in
from stormenv import Game
from stormenv.replays import Replay

app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)


@app.command()
def review(agents: list[str], judge: str = "expert", games: int = 40, seed: common.Seed = 0) -> None:
    """Review teams of each agent in chasers `mini`, and hold every verdict against the solver's."""
    game = stormenv.load("chasers", preset="mini")
    solver = stormagents.load("optimal", game)
    print(f"{'team':10} {'loss a game':>12} {'mistakes':>9} {'false':>6} {'too small':>10} {'loss found':>11} {'s':>5}")
    for agent in agents:
        replays, started = _games_of(agent, game, games, seed), time.process_time()
        loss, blamed, least = 0.0, [], 0.0
        for row, replay in enumerate(replays):
            costs = {}
            for decision in decisions_in(replay, range(game.num_players)):
                values = solver.action_values(decision.state)
                costs[decision.move] = max(values.values()) - values[decision.played[0]]
            result = stormagents.review(replay, judge, seed=seed + row)
            loss, least = loss + sum(costs.values()), result["least"]
            blamed += [costs[mistake["move"]] for mistake in result["mistakes"]]
        false, small = (np.sum(np.array(blamed) <= most) for most in (1e-9, least))
        found, seconds = sum(blamed) / max(loss, 1e-9), (time.process_time() - started) / games
        print(f"{agent:10} {loss / games:12.3f} {len(blamed):9} {false:6} {small:10} {found:11.1%} {seconds:5.1f}")


@app.command()
def seconds(
    agent: str, game: common.GameName = None, settings: common.Settings = None, games: int = 3, seed: common.Seed = 0
) -> None:
    """The CPU time of a review of every seat, in games among copies of an agent."""
    replays = _games_of(agent, choose_game([agent], game, None, None, settings), games, seed)
    stormagents.review(replays[0], rollouts=64)  # to compile
    for replay in replays:
        started, result = time.process_time(), stormagents.review(replay)
        counts = ", ".join(f"{result[key]} {key}" for key in ("decisions", "doubted", "screened", "tested"))
        print(f"{counts}, {len(result['mistakes'])} mistakes, {time.process_time() - started:.1f} s", flush=True)


def _games_of(agent: str, game: Game, games: int, seed: int) -> list[Replay]:
    """Each has its own dice."""
    copies, step = Entrant.of(stormagents.load(agent, game, seed)), games_per_deal(game)
    played = Match(game, copies, [copies], games * step, seed, pieces=1).play_chunk(0).played
    return [played.replay(row * step) for row in range(games)]


if __name__ == "__main__":
    app()
