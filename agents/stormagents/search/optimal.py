"""The former home of `Optimal`."""

from stormagents.search.solver import Optimal

__all__ = ["Optimal"]
