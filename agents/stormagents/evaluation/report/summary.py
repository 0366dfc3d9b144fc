"""What every kind of result shows first: a line that gives its setting, and its main tables."""

from stormagents.evaluation.report import studies, tables
from stormagents.evaluation.report.plain import facts_in_words
from stormagents.evaluation.report.tables import Result, Table


def setting(result: Result) -> str:
    """The game, its options and the seed, or else the benchmark's suite."""
    if "suite" in result:
        return f"{result['suite']}{'' if result['official'] else ': not a benchmark result'}"
    options = facts_in_words({key: value for key, value in result["changed_options"].items() if key != "num_players"})
    changed = [f"{name} {value if len(value) <= 30 and ',' not in value else 'changed'}" for name, value in options]
    players = result["options"]["num_players"]
    return ", ".join([result["game"], f"{players} player{'s' * (players > 1)}", *changed, f"seed {result['seed']}"])


def main_tables(result: Result) -> list[Table]:
    kinds = {
        "suite": studies.benchmark_tables,
        "configs": studies.comparison_tables,
        "ranking": tables.tournament_tables,
        "ladder": tables.rating_tables,
    }
    make = next((make for key, make in kinds.items() if key in result), tables.evaluation_tables)
    return [*make(result), *tables.reply_tables(result)]
