"""`stormagents.record`: an agent's decisions as a data set."""

import json
import os
from typing import Any

from stormagents.api import specs
from stormagents.api.job import Job, listed, refuse_torchrun
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.matches import MAX_GAMES
from stormagents.training.config import SELF
from stormenv import Game
from stormenv.io import PathLike, checked_whole, need, open_atomically, require


def record(
    agent: Any,
    game: Game | str | None = None,
    opponents: Any = None,
    games: int = 2000,
    seed: int = 0,
    *,
    out: PathLike,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write a Parquet file with a row for each of the agent's decisions, and return its description.

    Without `opponents` the agent plays every seat of `games` games. With them it plays that many against each, and
    takes the seats in turn. The other keywords are those of `evaluate`.
    """
    refuse_torchrun("record")
    need("pyarrow", "record")
    from stormagents.evaluation.recording import RECORD_FORMAT, Recording, open_writer

    games, seed = checked_whole("games", games, 1, MAX_GAMES), checked_whole("seed", seed, 0, 2**63 - 1)
    opponents = [SELF] if opponents is None else listed(opponents, "opponents")
    require(out is not None, "out: name the file to write")
    with Job([agent, *opponents], game, seed, deterministic, trust, workers, progress, out=out) as job:
        game, own = job.game, job.entrant(agent)
        others = [None if specs.kind_of(each) == SELF else job.entrant(each) for each in opponents]
        names, rows = [other.name if other else SELF for other in others], 0
        flags = {"opponents": [*map(job.pinned, names)], "games": games, "out": os.fspath(out)}
        about = {
            "format": RECORD_FORMAT,
            "agent": own.name,
            **provenance.heading(game, seed),
            "opponents": names,
            "games": games,
            "observation_shape": [*game.encoding.shape],
            "action_names": [*game.action_names],
            "command": job.command("record", [own.name], **flags),
        }
        with job.playing() as evaluator, open_atomically(out) as file, open_writer(file, game, about) as writer:
            for index, (name, other) in enumerate(zip(names, others, strict=True)):
                recording = Recording(game, own, other, range(index * games, (index + 1) * games), seed)
                for table in evaluator.chunks(name, recording.table, recording.chunks, [own, other or own]):
                    writer.write_table(table)
                    rows += len(table)
            about |= job.about() | {"rows": rows}
            writer.add_key_value_metadata({"stormenv": json.dumps(about)})
    return about
