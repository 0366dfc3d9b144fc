"""royale's scripted players."""

from stormagents.baselines.royale.greedy import GREEDY
from stormagents.baselines.royale.heuristic import HEURISTIC
from stormagents.baselines.scripted import Scripted
from stormenv import Game

SCRIPTS = (GREEDY, HEURISTIC)


def without_offers(game: Game, seed: int) -> Scripted:
    """`heuristic`, but it opens no offers. As a teacher it saves the steps that they take, which are most of them."""
    agent = Scripted(HEURISTIC, game, seed)
    agent.taste["opens_offers"], agent.name = 0, f"{HEURISTIC.name} without offers"
    return agent
