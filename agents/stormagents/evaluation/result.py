"""What an evaluation, a tournament or a comparison returns."""

from typing import Any


class Result(dict[str, Any]):
    """A dict of JSON's types, which Jupyter shows as its tables."""

    def _repr_html_(self) -> str:
        from stormagents.evaluation.report.page import notebook_html

        return notebook_html(self)
