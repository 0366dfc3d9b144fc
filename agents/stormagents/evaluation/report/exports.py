"""Tables as CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from stormagents.evaluation.report.tables import Table
from stormenv.io import printable

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def as_text(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_|<>&~$]|\](?=[(\[])", r"\\\g<0>", _one_line(text))

    header, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in (table.header, *table.rows))
    rule = "|---" + "|--:" * (len(table.header) - 1) + "|"
    return "\n".join([f"### {escaped(table.title)}", "", header, rule, *rows, "", escaped(table.note)]).rstrip() + "\n"


def latex(table: Table) -> str:
    """The table needs the packages `booktabs` and `adjustbox`, which shrinks it if it is wider than the text."""

    def escaped(text: str) -> str:
        return _one_line(text).translate(str.maketrans(_LATEX))

    def line(row: list[str]) -> str:
        """A [ or a * at the start would be read as an argument of the line break before it."""
        return "{}" * row[0].lstrip().startswith(("[", "*")) + " & ".join(map(escaped, row)) + r" \\"

    header, *rows = map(line, (table.header, *table.rows))
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{escaped(f'{table.title}. {table.note}'.strip())}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
