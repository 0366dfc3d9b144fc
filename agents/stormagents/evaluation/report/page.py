"""A result as one HTML file, with no script and nothing to fetch."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2

from stormagents.evaluation.picks import Pick
from stormagents.evaluation.report import charts, reviews, studies, tables
from stormagents.evaluation.report.games import shown_game
from stormagents.evaluation.report.paper import figures
from stormagents.evaluation.report.plain import facts_in_words, name_in_words
from stormagents.evaluation.report.summary import main_tables, setting
from stormagents.evaluation.report.tables import Result, Table, plotted
from stormagents.text.story import ending_of
from stormenv import Game, load
from stormenv.drawing import svg
from stormenv.io import PathLike, write_atomically


class Link(NamedTuple):
    text: str
    address: str
    command: str


class Section(NamedTuple):
    title: str
    parts: list[Any]
    """Charts, tables, games and links."""
    note: str = ""


def write_report(path: PathLike, result: Result, picks: Sequence[Pick] = ()) -> None:
    if "configs" in result or "suite" in result:
        title, sections = _of_study(result)
    elif "ladder" in result:
        title, sections = _of_rating(result)
    else:
        title, sections = _of_tournament(result) if "ranking" in result else _of_evaluation(path, result, picks)
    sections = [section for section in sections if section.parts]
    write_atomically(path, _render("report.html", result, title=title, sections=sections, details=_details(result)))


def notebook_html(result: Result) -> str:
    """The tables that the terminal shows."""
    if "mistakes" in result:
        return _render("notebook.html", result, tables=[reviews.mistake_table(result, result["cooperative"])])
    exact = _exact_tables(result["exact"]) if "exact" in result else []
    return _render("notebook.html", result, tables=[*main_tables(result), *exact])


def _render(template: str, result: Result, **words: Any) -> str:
    loader = jinja2.PackageLoader(__package__, "")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["in_words"] = facts_in_words
    return environment.get_template(template).render(words, setting=setting(result), result=result)


def _of_study(result: Result) -> tuple[str, list[Section]]:
    plots = figures(result)
    sections = [
        Section("Results", [plots["scores"], *main_tables(result)]),
        Section("Performance profile", [plots["profile"]] if "profile" in plots else []),
        Section("Learning curves", [plots["curves"]], "Bands are 95% intervals over seeds."),
        Section("Each run", studies.seed_tables(result)),
    ]
    if "suite" in result:
        return f"Benchmark of {result['entries'][0]['name']}", sections
    return f"Comparison of {len(result['configs'])} configs", sections


def _details(result: Result) -> dict[str, Result]:
    """The groups of facts that end a report."""
    if "suite" in result:
        kept = ("command", "config", "inputs", "versions")
        entries = {f"Entry: {each['name']}": {key: each[key] for key in kept} for each in result["entries"]}
        return entries | {f"Task: {name}": task for name, task in result["tasks"].items()}
    agents = {f"Agent: {name}": about for name, about in result["agents"].items()}
    return agents | {"Options": result["options"], "Versions": result["versions"]}


def _of_evaluation(path: PathLike, result: Result, picks: Sequence[Pick]) -> tuple[str, list[Section]]:
    entries, sides, game = result["results"], tables.sides(result), load(result["game"], **result["options"])
    lengths = {entry["opponent"]: entry["lengths"]["games_by_decisions"] for entry in entries}
    means = ", ".join(f"{entry['lengths']['mean']:.1f} with {entry['opponent']}" for entry in entries)
    sections = [
        Section("Results", [_results_chart(result, sides), *main_tables(result)]),
        Section("Exact grade", _exact_tables(result["exact"]) if "exact" in result else []),
        Section("The costliest decisions", _mistakes(result["review"], game) if "review" in result else []),
        Section("Strength over training", _training_chart(result)),
        Section("By turn order", [tables.turn_order_table(result)], f"{result['agent']}: {_axis(result)}."),
        Section("Game lengths", [charts.histograms(lengths, "decisions, by all seats")], f"The mean is {means}."),
        Section("How games ended", [_endings(result, game)]),
        Section(
            "What each agent tends to do",
            [_habits(result, game, sides, index) for index in range(len(entries))],
            "How often a kind of action was taken when it was legal, and in brackets how many times a seat took it in "
            "a game. Forced moves are left out.",
        ),
        Section("Games to watch", [part for pick in picks for part in _watched(path, pick)], _watching(result)),
    ]
    return f"Evaluation of {result['agent']}", sections


def _of_tournament(result: Result) -> tuple[str, list[Section]]:
    ratings, parts = result["ratings"] or [], []
    if ratings:
        estimates = [(each["rating"], each["ci95"]) for each in ratings]
        parts.append(charts.intervals(result["ranking"], {"": estimates}, "rating (Elo points)", None))
        strengths = dict(zip(result["ranking"], estimates, strict=True))
    else:
        strengths = {cell["agent"]: plotted(cell) for cell in result["results"] if cell["agent"] == cell["opponent"]}
    runs = {
        run: [(point["step"], strengths[point["agent"]]) for point in points]
        for run, points in result["checkpoints"].items()
    }
    axis = "rating (Elo points)" if ratings else "mean score with copies of itself"
    sections = [
        Section("Results", [*parts, *main_tables(result)]),
        Section("Strength over training", [charts.curves(runs, axis)] if runs else []),
    ]
    return f"Tournament of {len(result['ranking'])} agents", sections


def _of_rating(result: Result) -> tuple[str, list[Section]]:
    entries = [(each["rating"], each["rating_ci95"], each["agent"]) for each in result["rungs"]]
    entries = sorted([*entries, (result["rating"], result["ci95"], result["agent"])], reverse=True)
    axis = "rating (mean score)" if result["cooperative"] else "rating (Elo points)"
    names, estimates = [each[2] for each in entries], [each[:2] for each in entries]
    chart = charts.intervals(names, {"": estimates}, axis, result["rating"])
    return f"Rating of {result['agent']}", [Section("Results", [chart, *main_tables(result)])]


def _axis(result: Result) -> str:
    return "mean score" if result["cooperative"] else "% of games won"


def _results_chart(result: Result, sides: dict[str, list[Result]]) -> charts.Plot:
    series = {}
    for name, entries in sides.items():
        series[name] = [plotted(entry) for entry in entries]
        if entries[0]["corrected"]:
            series[f"{name}, corrected"] = [plotted(entry["corrected"]) for entry in entries]
    fair = None if result["cooperative"] else 100 / result["options"]["num_players"]
    axis = _axis(result) + ("" if fair is None else " (dashed: even play)")
    return charts.intervals([entry["opponent"] for entry in result["results"]], series, axis, fair)


def _training_chart(result: Result) -> list[charts.Plot]:
    series: dict[str, list[Any]] = {}
    for point in result.get("training", ()):
        series.setdefault(point["opponent"], []).append((point["step"], plotted(point)))
    return [charts.curves(series, _axis(result))] if series else []


def _mistakes(review: Result, game: Game) -> list[Any]:
    def drawn(mistake: Result) -> reviews.Mistake:
        picture = svg(game.from_dict(mistake["state"]), seat=mistake["seat"])
        return reviews.told(mistake)._replace(drawing=charts.chart_of("The position before the move", picture))

    return [reviews.mistake_table(review, game.cooperative), *map(drawn, review["mistakes"][: reviews.SHOWN])]


def _exact_tables(grade: Result) -> list[Table]:
    share = "-" if grade["share_of_optimum"] is None else f"{grade['share_of_optimum']:.2%}"
    scores = [["a team of copies", f"{grade['expected_score']:.6f}", f"{grade['optimal_value']:.6f}", share]]
    mistakes = [
        [each["position"], *map(name_in_words, (each["move"], each["best_move"])), f"{each['expected_loss']:.4f}"]
        for each in grade["mistakes"]
    ]
    summary = Table("", ["", "expected score", "optimum", "share"], scores, "These have no sampling error.")
    costliest = Table("The costliest mistakes", ["position", "move", "best move", "points lost a game"], mistakes)
    return [summary, costliest] if mistakes else [summary]


def _endings(result: Result, game: Game) -> Table:
    found = [{each["ending"]: each for each in entry["endings"]} for entry in result["results"]]
    games = result["results"][0]["games"]

    def cell(ending: Result | None) -> str:
        return "-" if ending is None else f"{ending['games'] / games:.1%} ({ending['mean_return']:.2f})"

    rows = [[ending_of(game, name), *(cell(each.get(name)) for each in found)] for name in sorted(set().union(*found))]
    header = ["ending", *(entry["opponent"] for entry in result["results"])]
    return Table("", header, rows, f"The share of games, and in brackets the mean return of {result['agent']} in them.")


def _habits(result: Result, game: Game, sides: dict[str, list[Result]], index: int) -> Table:
    entry = result["results"][index]
    columns = [entries[index]["habits"]["agent"] for entries in sides.values()] + [entry["habits"]["opponent"]]
    found = [{habit["action"]: habit for habit in column} for column in columns]

    def cell(habit: Result | None) -> str:
        return "-" if habit is None else f"{habit['when_legal']:.0%} ({habit['per_game']:.2f})"

    rows = [
        [f"{name_in_words(block.pattern).capitalize()}: {block.description}", *cells]
        for block in game.definition.actions
        if set(cells := [cell(each.get(block.pattern)) for each in found]) != {"-"}
    ]
    title = f"{'With' if result['cooperative'] else 'Against'} {entry['opponent']}"
    return Table(title, ["action", *sides, f"{tables.other_side(result)}: {entry['opponent']}"], rows)


def _watched(report: PathLike, pick: Pick) -> list[Any]:
    """The game itself, and a link to its replay if that was saved."""
    title = f"{pick.agent} with {pick.opponent}: {name_in_words(pick.kind)} (game {pick.replay.notes['game_number']})"
    if pick.file is None:
        return [shown_game(title, pick.replay)]
    address = _address(Path(pick.file), Path(report).expanduser().absolute().parent)
    command = shlex.join(["stormenv", "play", "--replay", pick.file])
    return [shown_game(title, pick.replay), Link("Its replay, to step through with this command", address, command)]


def _watching(result: Result) -> str:
    if result["cooperative"]:
        return "The highest score, and the lowest."
    return "The win in which the agent's prospects sank lowest, and the loss in which its last decision came soonest."


def _address(file: Path, folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(file, folder)).as_posix()))
    except ValueError:  # on another drive
        return file.absolute().as_uri()
