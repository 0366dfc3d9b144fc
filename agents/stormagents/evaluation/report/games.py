"""A game that is worth watching, as the report shows it."""

from typing import NamedTuple

from stormagents.evaluation.report.charts import Chart, chart_of
from stormagents.text import story
from stormenv.drawing import svg
from stormenv.replays import Replay

LAST_MOVES = 12


class ShownGame(NamedTuple):
    title: str
    result: str
    picture: Chart
    earlier: list[str]
    last: list[str]


def shown_game(title: str, replay: Replay) -> ShownGame:
    """Its result, its last position, and every move in words."""
    *states, last = replay.states()
    moves = [story.told(state, move) for state, move in zip(states, replay.moves, strict=True)]
    seat = f"The agent was player {replay.notes['agent_seat']}."
    result = " ".join(filter(None, [seat, story.result(last, replay.notes["seats"]), moves[-1].ending]))
    lines = [*map(str, moves)]
    return ShownGame(title, result, chart_of("The last position", svg(last)), lines[:-LAST_MOVES], lines[-LAST_MOVES:])
