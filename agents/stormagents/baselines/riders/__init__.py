"""The scripted players of riders."""

from stormagents.baselines.riders.greedy import rate_greedily
from stormagents.baselines.riders.heuristic import rate_by_plan
from stormagents.baselines.riders.taste import TASTE
from stormagents.baselines.scripted import Script

SCRIPTS = (
    Script("greedy-v0", "riders-v0", rate_greedily),
    Script("heuristic-v0", "riders-v0", rate_by_plan, **TASTE),
)
