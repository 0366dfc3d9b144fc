"""The scripted players of royale."""

from stormagents.baselines.royale import greedy, heuristic
from stormagents.baselines.royale.weights import WEIGHTS
from stormagents.baselines.scripted import Scripted, register_script
from stormenv import Game
from stormenv.kit import require

register_script("royale-v0", "greedy-v0", greedy.rate, asset=0.01)
register_script("royale-v0", "heuristic-v0", heuristic.rate, **WEIGHTS)


def without_offers(game: Game, seed: int) -> Scripted:
    """`heuristic`, but it opens no offers. As a teacher it saves the steps that they take, which are most of them."""
    require(game.id == "royale-v0", f"without_offers plays royale-v0, not {game.id}")
    agent = Scripted("heuristic-v0", game, seed)
    agent.weights["opens_offers"], agent.name = 0, f"{agent.name} without offers"
    return agent
