"""A result, printed."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from stormagents.evaluation.report.reviews import SHOWN, mistake_table, told
from stormagents.evaluation.report.summary import main_tables, setting
from stormagents.evaluation.report.tables import Result, Table
from stormenv.io import printable


def print_result(result: Result) -> None:
    """Show the setting and the main tables of any result."""
    console = Console(highlight=False)
    console.print(Text(printable(setting(result))), soft_wrap=True)
    if "mistakes" in result:
        print_mistakes(result, result["cooperative"])
        return
    for table in main_tables(result):
        print_table(table)
    if "exact" in result:
        console.print()
        print_grade(result["exact"], console)


def print_mistakes(review: Result, cooperative: bool) -> None:
    console = Console(highlight=False)
    print_table(mistake_table(review, cooperative))
    for mistake in map(told, review["mistakes"][:SHOWN]):
        console.print(Text(f"\n{printable(mistake.heading)}", "bold"))
        console.print(Text(f"Played: {mistake.played}\nBetter: {mistake.better}\n\n{mistake.position}"), soft_wrap=True)


def print_grade(grade: Result, console: Console) -> None:
    """Show an exact grade."""
    share = "" if grade["share_of_optimum"] is None else f" ({grade['share_of_optimum']:.2%})"
    scores = f"{grade['expected_score']:.9f} of an optimal {grade['optimal_value']:.9f}{share}"
    console.print(Text(f"Exact expected score: {scores}", "bold"))
    counts = f"{grade['mistakes_per_game']:.2f} mistakes in {grade['decisions_per_game']:.2f} decisions"
    console.print(Text(f"An average game has {counts}."))
    if grade["loss_by_move"]:
        table = RichTable("Move made", "Best move", box=None, padding=(0, 2, 0, 0))
        table.add_column("Points lost a game", justify="right")
        for row in grade["loss_by_move"][:SHOWN]:
            table.add_row(Text(row["move"]), Text(row["best_move"]), f"{row['expected_loss']:.4f}")
        console.print(Padding(table, (1, 0, 0, 0), expand=False))
    for rank, mistake in enumerate(grade["mistakes"][:SHOWN], 1):
        heading = "{move} instead of {best_move} loses {expected_loss:.4f} points a game".format_map(mistake)
        detail = (
            "The position arises in {position_probability:.2%} of games. "
            "The move is made {move_probability:.1%} of the time, and costs {cost:.3f}."
        ).format_map(mistake)
        console.print(Text(f"\nMistake {rank}: {heading}", "bold"))
        console.print(Padding.indent(Text(f"{detail}\n{mistake['position']}"), 2))


def print_table(table: Table) -> None:
    """Names are never read as markup, and figures are never cut to fit the terminal."""
    console = Console(highlight=False)
    first, *others = (Text(printable(cell)) for cell in table.header)
    columns = [Column(first, overflow="fold", max_width=48), *(Column(cell, justify="right") for cell in others)]
    shown = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in table.rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    shown.width = console.measure(shown, options=console.options.update_width(10_000)).maximum
    console.print(Text(f"\n{printable(table.title)}", "bold"), soft_wrap=True)
    if table.rows:
        console.print(shown, crop=False)
    if table.note:
        console.print(Text(printable(table.note), "dim"), soft_wrap=True)
