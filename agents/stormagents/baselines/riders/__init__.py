"""The scripted players of riders."""

from stormagents.baselines.riders.greedy import rate_greedily
from stormagents.baselines.riders.heuristic import rate_by_plan
from stormagents.baselines.riders.weights import WEIGHTS
from stormagents.baselines.scripted import register_script

register_script("riders-v0", "greedy-v0", rate_greedily)
register_script("riders-v0", "heuristic-v0", rate_by_plan, **WEIGHTS)
