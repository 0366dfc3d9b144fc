"""royale's scripted players."""

from stormagents.baselines.royale.greedy import GREEDY
from stormagents.baselines.royale.heuristic import HEURISTIC

SCRIPTS = (GREEDY, HEURISTIC)
