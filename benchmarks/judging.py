"""The figures of docs/reviewing.md and docs/rating.md.

python benchmarks/judging.py review random greedy heuristic ppo optimal
"""

import time

import numpy as np
import typer

import stormagents
import stormenv
from stormagents.cli import common
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import Match
from stormagents.evaluation.review.mistakes import decisions_in

app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)
app.callback()(lambda: None)


@app.command()
def review(agents: list[str], judge: str = "expert", games: int = 40, seed: common.Seed = 0) -> None:
    """Review teams of each agent in chasers `mini`, and hold every verdict against the solver's."""
    game = stormenv.load("chasers", preset="mini")
    solver = stormagents.load("optimal", game)
    print(f"{'team':10} {'loss a game':>12} {'mistakes':>9} {'false':>6} {'too small':>10} {'loss found':>11} {'s':>5}")
    for agent in agents:
        team = Entrant.of(stormagents.load(agent, game, seed))
        played, started = Match(game, team, team, games, seed, pieces=1).play_chunk(0).played, time.process_time()
        loss, blamed, least = 0.0, [], 0.0
        for row in range(games):
            replay, costs = played.replay(row), {}
            for decision in decisions_in(replay, range(game.num_players)):
                values = solver.action_values(decision.state)
                costs[decision.move] = max(values.values()) - values[decision.played[0]]
            result = stormagents.review(replay, judge, seed=seed + row)
            loss, least = loss + sum(costs.values()), result["least"]
            blamed += [costs[mistake["move"]] for mistake in result["mistakes"]]
        false, small = (np.sum(np.array(blamed) <= most) for most in (1e-9, least))
        found, seconds = sum(blamed) / max(loss, 1e-9), (time.process_time() - started) / games
        print(f"{agent:10} {loss / games:12.3f} {len(blamed):9} {false:6} {small:10} {found:11.1%} {seconds:5.1f}")


if __name__ == "__main__":
    app()
