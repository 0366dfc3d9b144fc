"""`stormagents.review`: the mistakes in a saved game."""

import math
import numbers
import os
import warnings
from collections.abc import Callable
from typing import Any

from stormagents.api import outputs, specs
from stormagents.api.loader import Loader, listed, refuse_torchrun
from stormagents.baselines import scripts_for
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.files import Outputs
from stormagents.evaluation.result import Result
from stormagents.evaluation.review.judge import Judge
from stormagents.evaluation.review.mistakes import (
    HORIZON,
    REVIEW_FORMAT,
    ROLLOUTS,
    decisions_in,
    default_least,
    find_mistakes,
)
from stormagents.evaluation.review.trials import FEWEST_TO_TEST, MAX_ROLLOUTS
from stormagents.text.agent import TextAgent
from stormenv import Game
from stormenv.io import PathLike, checked_whole, require, require_type, short_repr
from stormenv.replays import Replay, read_replay

EXPERT = "expert"


def review(
    replay: Replay | PathLike,
    judge: Any = None,
    seats: Any = None,
    seed: int = 0,
    *,
    least: float | None = None,
    rollouts: int = ROLLOUTS,
    horizon: int = HORIZON,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Find the moves in a game, finished or not, that rollouts confirm to cost more than `least`.

    `judge` is a spec or an agent: by default `expert`, or the last script of a game that has none. `seats` are those
    to review, by default all. It returns what `stormenv review --json` writes, and the other keywords are that
    command's flags. To cancel it, raise an exception in `progress`.
    """
    refuse_torchrun("review")
    require_type(replay, Replay | str | os.PathLike, "a Replay, or the path of one")
    path = None if isinstance(replay, Replay) else os.fspath(replay)
    replay = replay if isinstance(replay, Replay) else read_replay(replay)
    game, evaluator, kept = replay.game, Evaluator(workers, progress=progress), Outputs(json)
    seats = range(game.num_players) if seats is None else sorted({*map(game.checked_seat, listed(seats, "seats"))})
    least = default_least(game) if least is None else _checked_least(least)
    rollouts = checked_whole("rollouts", rollouts, 2 * FEWEST_TO_TEST, MAX_ROLLOUTS)
    horizon = checked_whole("horizon", horizon, 0, 10**6)
    outputs.check({"json": json}, [path, judge])

    loader = Loader(game, seed, deterministic, trust)
    entrant = load_judge(loader, judge)
    loader.warn_if_nobody_is_deterministic()
    seated = Judge(entrant, game, seed, horizon)
    if horizon not in (0, HORIZON) and seated.horizon is None:
        warnings.warn(f"the horizon does nothing: {entrant.name} has no values, so it plays to the end", stacklevel=2)
    findings = find_mistakes(seated, decisions_in(replay, seats), least, rollouts, evaluator)

    about = loader.about([entrant], [] if path else ["the replay"])
    flags = {"judge": loader.pinned(entrant.name), "seed": seed, "least": least, "rollouts": rollouts}
    flags |= {"horizon": seated.horizon or 0, "deterministic": bool(deterministic), "trust": bool(trust)}
    words = ["review", path or "REPLAY", *(word for seat in seats for word in ("--seat", str(seat)))]
    result = Result(
        format=REVIEW_FORMAT,
        replay=path,
        **provenance.heading(game, seed),
        seats=[*seats],
        **findings.figures,
        **{key: about[key] for key in ("agents", "python_objects", "versions")},
        command=provenance.command_line(words, game, flags),
    )
    kept.save(result, on_result)
    kept.finish(result)
    return result


def default_judge(game: Game) -> str:
    return EXPERT if specs.has_bundled(game, EXPERT) else scripts_for(game)[-1]


def load_judge(loader: Loader, judge: Any) -> Entrant:
    if judge is None and (judge := default_judge(loader.game)) != EXPERT:
        warnings.warn(f"no bundled expert fits this game, so {judge} judges; it will miss much", stacklevel=3)
    entrant = loader.entrant(judge)
    require(not isinstance(entrant.agent, TextAgent), "a language model cannot judge: it would play thousands of games")
    return entrant


def _checked_least(least: Any) -> float:
    is_number = isinstance(least, numbers.Real) and not isinstance(least, bool)
    require(is_number and 0 < least < math.inf, f"least must be a number above 0, not {short_repr(least)}")
    return float(least)
