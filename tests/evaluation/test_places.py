"""Seats rank by when they went out, and then by return."""

import csv
from pathlib import Path

import numpy as np

import stormagents
from stormagents.evaluation.places import places
from stormenv import StateArray
from stormenv.core.replay import Replay


def test_lasting_comes_before_return_and_ties_share():
    lasted = np.array([[9, 9, 2, 5], [9, 9, 9, 9], [4, 4, 4, 9]])
    returns = np.array([[-1, 3, 7, -1], [1, 1, -1, -1], [-1, -1, -1, 3]])
    assert places(lasted, returns).tolist() == [[2, 1, 4, 3], [1.5, 1.5, 3.5, 3.5], [3, 3, 3, 1]]


def test_the_csv_has_the_place_that_a_games_replay_shows(brief):
    stormagents.evaluate("random", brief, ["random"], 24, csv="games.csv", replays="kept")
    rows = list(csv.DictReader(Path("games.csv").read_text().splitlines()))
    for row, file in zip(rows, sorted(Path("kept").iterdir()), strict=True):
        states = Replay.loads(file.read_text()).states()
        stops = [state for state in states if state.to_move >= 0 and len(state.legal_actions()) > 1]
        lasted = (~StateArray(brief, stops).finished()).sum(axis=0)
        ranks = list(zip(lasted, states[-1].returns(), strict=True))
        own = ranks[int(row["seat"])]
        assert float(row["place"]) == sum(rank > own for rank in ranks) + (ranks.count(own) + 1) / 2
    assert {"1", "2", "3", "4"} <= {row["place"] for row in rows}


def test_released_columns_stay_where_they_were_and_a_team_has_no_places(brief, mini):
    for game in (brief, mini):
        stormagents.evaluate("random", game, ["random"], 2, csv=f"{game.name}.csv")
    released = (Path(__file__).parents[1] / "promises/stored/games-1.csv").read_text().splitlines()[0]
    assert Path("royale.csv").read_text().splitlines()[0] == f"{released},place"
    assert Path("chasers.csv").read_text().splitlines()[0] == released
