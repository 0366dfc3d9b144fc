"""The scripted players of riders."""

from stormagents.baselines.riders.greedy import rate_greedily
from stormagents.baselines.riders.heuristic import rate_by_plan
from stormagents.baselines.riders.weights import WEIGHTS
from stormagents.baselines.scripted import register_script

for game in ("riders-v0", "riders-v1"):
    register_script(game, "greedy-v0", rate_greedily)
    for version in (0, 1):
        weights = {name: values[version] for name, values in WEIGHTS.items()}
        register_script(game, f"heuristic-v{version}", rate_by_plan, **weights)
