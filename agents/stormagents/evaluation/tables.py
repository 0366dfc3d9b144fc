"""Until `exploit` uses `report.terminal`."""

from typing import Any

from stormagents.evaluation.report import terminal
from stormagents.evaluation.report.tables import evaluation_tables  # noqa: F401


def print_result(result: Any, *_: Any) -> None:
    terminal.print_result(result)
