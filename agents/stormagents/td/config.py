"""The keys of `algorithm: td`. docs/value_learning.md explains each."""

from typing import Annotated

from stormagents.nets.architecture import Hidden
from stormagents.quantities import Flag, Share
from stormagents.search.planner import Search
from stormagents.training.config import RunConfig, Schedule, Scheduled, ValueFitting
from stormenv.io import Settings, between


class Hyperparameters(ValueFitting):
    n_envs: Annotated[int, between(1, 65_536)] = 1024
    n_steps: Annotated[int, between(1, 65_536)] = 16
    window: Annotated[int, between(1, 1000)] = 4
    averaging: Share = 0.8
    exploration: Scheduled = Schedule.constant(0.01)
    temperature: Scheduled = Schedule.constant(0)
    search: Search = Search(offers=False)
    """How the learner plans while it trains."""
    exact_chance: Flag = False


class Value(Settings):
    encoding: str | None = None
    hidden: Hidden = (64, 64)


class TdConfig(RunConfig):
    fixed_on_resume = (*RunConfig.fixed_on_resume, "value", "td.n_envs")

    value: Value = Value()
    search: Search = Search()
    """How the agent of its checkpoints plans."""
    td: Hyperparameters = Hyperparameters()
