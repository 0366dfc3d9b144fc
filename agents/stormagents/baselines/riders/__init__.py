"""The scripted players of riders."""

from stormagents.baselines.riders.greedy import rate_greedily
from stormagents.baselines.riders.heuristic import rate_by_plan
from stormagents.baselines.riders.weights import WEIGHTS
from stormagents.baselines.scripted import register_script

register_script("riders-v0", "greedy-v0", rate_greedily)
for version in (0, 1):
    weights = {name: values[version] for name, values in WEIGHTS.items()}
    register_script("riders-v0", f"heuristic-v{version}", rate_by_plan, **weights)
