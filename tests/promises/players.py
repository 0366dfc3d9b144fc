"""How the released players move. `players.json` is this script's output under the release, and is never rewritten."""

import json
import zlib

import numpy as np

import stormagents
import stormenv

SETTINGS = {
    "royale, 2": ("royale-v0", {"num_players": 2}),
    "royale, 4": ("royale-v0", {"num_players": 4}),
    "chasers, mini": ("chasers-v0", {"preset": "mini"}),
    "chasers, standard": ("chasers-v0", {}),
    "riders, crossroads": ("riders-v0", {"num_players": 3, "max_rounds": 20}),
    "riders, arena": ("riders-v0", {"preset": "arena"}),
    "riders, citadel": ("riders-v0", {"preset": "citadel"}),
}


def positions(game, games=6):
    """Each step of a batch that `heuristic-v0` plays, with a random move now and then."""
    batch = stormenv.Batch(game, games, seed=3, autoreset=False)
    players = [stormagents.load(name, game) for name in ("random-v0", "heuristic-v0")]
    step = 0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        yield batch, rows
        actions, step = np.zeros(games, int), step + 1
        actions[rows] = players[step % 7 > 0].act_batch(batch, rows)
        batch.step(actions)


def facts_of(setting, games=6):
    """A checksum of all of each script's moves, and samples of the search's moves and of the potentials."""
    name, options = SETTINGS[setting]
    game = stormenv.load(name, **options)
    scripts = {name: stormagents.load(name, game) for name in ("greedy-v0", "heuristic-v0")}
    search, seats = stormagents.load("mcts-v0:100", game), np.arange(game.num_players)
    facts = {**dict.fromkeys(scripts, 0), search.name: [], "potentials": []}
    for step, (batch, rows) in enumerate(positions(game, games)):
        for name, script in scripts.items():
            facts[name] = zlib.crc32(script.act_batch(batch, rows).astype("<i8").tobytes(), facts[name])
        if step < 10 or step % 8 == 0:
            row = rows[step % len(rows)]
            facts[search.name].append(int(search.act_batch(batch, [row])[0]))
            facts["potentials"] += [round(float(each), 6) for each in batch.potentials([row] * len(seats), seats)]
    return facts


if __name__ == "__main__":
    print(json.dumps({setting: facts_of(setting) for setting in SETTINGS}, separators=(",", ":")))
