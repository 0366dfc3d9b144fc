"""The benchmark's suites. A released suite never changes: add another version beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from stormenv.io import InputError, short_repr, suggest


class Task(NamedTuple):
    """What a config trains on, and how its final checkpoint is tested."""

    game: str
    rules: dict[str, Any]
    budget: int
    """The decisions that a run may train on."""
    games: int
    """The test games with each opponent."""
    curve_games: int
    """The games for each earlier point of a learning curve. They are played with the first opponent alone."""
    opponents: list[str]
    """The strongest script, if it is one of them, comes first. No version of any of them may take part in training."""
    zero: list[float]
    """The mean return of `random` with each opponent."""
    one: list[float]
    """The mean return of the suite's yardstick with each opponent."""
    seed: int = 2025
    """It fixes the deals."""
    test_rules: dict[str, Any] | None = None
    """The rules of the test, where they are not those of training."""
    population: list[str] | None = None
    """Trained agents that belong to the task, and that a config may learn from at no cost to its budget."""


_V0, _V1 = ["heuristic-v0", "expert-v0"], ["heuristic-v1", "expert-v0"]

_TRAINING_PARTNERS, _TEST_PARTNERS = ([f"partner{each}-v0" for each in part] for part in (range(4), range(4, 8)))


def _unseen_maps(count: int) -> Task:
    training, test = {"map_seeds": [0, count - 1]}, {"map_seeds": [100_000, 100_499]}
    return Task("riders-v1", training, 2_000_000, 400, 40, ["heuristic-v1"], [-1], [0], test_rules=test)


# In a competitive game the script's return against itself is 0, by symmetry. The other returns are from `evaluate`
# with the task's seed: 800 to 10,000 games for the script, and 200 to 10,000 for `random`.
SUITES = {
    "storm-v0": {
        "royale-4p": Task("royale-v0", {"num_players": 4}, 500_000, 400, 100, _V0, [-0.307, -0.293], [0, -0.077]),
        "royale-2p": Task("royale-v0", {"num_players": 2}, 500_000, 400, 100, _V0, [-0.995, -0.99], [0, -0.078]),
        "riders-crossroads": Task("riders-v0", {"preset": "crossroads"}, 500_000, 200, 40, _V1, [-1, -1], [0, 0.095]),
        "riders-arena": Task("riders-v0", {"preset": "arena"}, 500_000, 200, 40, _V1, [-1, -1], [0, -0.055]),
        "chasers-standard": Task(
            "chasers-v0", {"preset": "standard"}, 500_000, 600, 150, _V0, [8.84, 9.41], [20.5, 20.83]
        ),
        "chasers-mini": Task("chasers-v0", {"preset": "mini"}, 200_000, 2000, 300, _V0, [5.26, 5.31], [11.11, 11.13]),
    },
    "maps-v0": {f"maps-{count}": _unseen_maps(count) for count in (1, 20, 1000)},
    "partners-v0": {
        "partners-2p": Task(
            "chasers-v0",
            {"preset": "partners"},
            500_000,
            2000,
            400,
            _TEST_PARTNERS,
            [2.48, 2.47, 2.48, 2.42],
            [9.55, 9.53, 9.56, 9.5],
            population=_TRAINING_PARTNERS,
        ),
    },
}


YARDSTICKS = {"partners-v0": "a test partner with itself"}
"""What scores 1 in a suite, where that is not the strongest script."""


def chosen_tasks(suite: str, names: Sequence[str] | None) -> dict[str, Task]:
    """The named tasks of a suite, or all of them, in the suite's order."""
    if suite not in SUITES:
        raise InputError(f"there is no suite {short_repr(suite)}; {suggest(suite, SUITES)}")
    tasks = SUITES[suite]
    wanted = list(tasks) if names is None else [str(name).strip().lower() for name in names]
    for name in wanted:
        if name not in tasks:
            raise InputError(f"{suite} has no task {short_repr(name)}; {suggest(name, tasks)}")
    return {name: task for name, task in tasks.items() if name in wanted}
