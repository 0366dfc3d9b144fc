"""`stormagents.record`: an agent's decisions as a data set."""

import json
import os
from typing import Any

from stormagents.api import outputs
from stormagents.api.evaluate import game_for, listed
from stormagents.api.loader import SELF, Loader, is_word, refuse_torchrun
from stormagents.console import Progress
from stormagents.evaluation import files, provenance
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import whole_rotations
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

    The agent plays `games` in every seat, or else that many against each of `opponents`, taking the seats in turn.
    The other keywords are those of `evaluate`.
    """
    refuse_torchrun("record")
    need("pyarrow", "record")
    from stormagents.evaluation.recording import RECORD_FORMAT, Recording, open_writer

    loader = Loader(game_for(agent, game), checked_whole("seed", seed, 0, 2**63 - 1), deterministic, trust)
    game, games = loader.game, whole_rotations(games, 1)
    opponents = [SELF] if opponents is None else listed(opponents, "opponents")
    require(out is not None, "out: name the file to write")
    outputs.check({"out": out}, [agent, *opponents])
    own, others = loader.entrant(agent), [None if is_word(each, SELF) else loader.entrant(each) for each in opponents]
    loader.warn_if_nobody_is_deterministic()
    evaluator = loader.suited(Evaluator(workers, progress=progress), {"out": out})

    names, entrants = [other.name if other else SELF for other in others], [own, *filter(None, others)]
    flags = {"opponents": [*map(loader.pinned, names)], "games": games, "seed": seed, "out": os.fspath(out)}
    about = {
        "format": RECORD_FORMAT,
        "agent": own.name,
        **provenance.heading(game, seed),
        "opponents": names,
        "games": games,
        "observation_shape": [*game.encoding.shape],
        "action_names": [*game.action_names],
        "command": loader.command("record", [own.name], **flags),
    }
    rows, any_order = 0, all(each.plays_in_any_order for each in entrants)
    with files.saving_faults(None, True), open_atomically(out) as file, open_writer(file, game, about) as writer:
        for index, (name, other) in enumerate(zip(names, others, strict=True)):
            recording = Recording(game, own, other, range(index * games, (index + 1) * games), seed)
            for table in evaluator.chunks(name, recording.table, recording.chunks, any_order):
                writer.write_table(table)
                rows += len(table)
        about |= {key: value for key, value in loader.about(entrants).items() if key != "method"} | {"rows": rows}
        writer.add_key_value_metadata({"stormenv": json.dumps(about)})
    return about
