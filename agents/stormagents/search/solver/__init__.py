"""The exact solver, for any co-operative game that is small enough and never repeats a position."""

from stormagents.search.solver.optimal import Optimal
from stormagents.search.solver.solution import MAX_MEGABYTES, MAX_STATES, Limits, Solution, Unsolvable, solve

__all__ = ["MAX_MEGABYTES", "MAX_STATES", "Limits", "Optimal", "Solution", "Unsolvable", "solve"]
