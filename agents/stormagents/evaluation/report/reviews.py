"""A review's mistakes, as a table and in words."""

from typing import Any, NamedTuple

from stormagents.evaluation.report.tables import Result, Table, figure

SHOWN = 5
"""How many of the costliest mistakes are described in full."""


class Mistake(NamedTuple):
    """One mistake, told in full."""

    heading: str
    played: str
    better: str
    position: str
    drawing: Any = None


def mistake_table(review: Result, cooperative: bool) -> Table:
    """Moves are numbered from 1, as `stormenv replay` numbers them."""
    rows = [
        [_place(each), str(each["seat"]), each["played"], each["better"], _cost(each)] for each in review["mistakes"]
    ]
    count, unit = len(rows), "score" if cooperative else "return"
    title = f"{count or 'No'} mistake{'s' * (count != 1)} in {review['decisions']:,} decisions, by {review['judge']}"
    screened = "" if review["screened"] == review["doubted"] else f", of which it screened {review['screened']:,}"
    note = (
        f"The judge preferred another move at {review['doubted']:,}{screened}, and tested {review['tested']:,} on "
        f"fresh dice. A mistake costs more than {review['least']:g} of {unit}; the intervals hold together."
    )
    return Table(title, ["move", "seat", "played", "better", "cost [95%]"], rows, note)


def told(mistake: Result) -> Mistake:
    heading = f"Move {_place(mistake)} cost {_cost(mistake)}"
    return Mistake(heading, mistake["played_in_words"], mistake["better_in_words"], mistake["position"])


def _place(mistake: Result) -> str:
    game = f" of game {mistake['game']} with {mistake['opponent']}" if "game" in mistake else ""
    return f"{mistake['move'] + 1}{game}"


def _cost(mistake: Result) -> str:
    return figure(mistake["cost"], mistake["ci95"], ".3f")
