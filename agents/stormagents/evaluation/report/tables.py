"""Results as tables of plain text, which the terminal and the report both show."""

from typing import Any, NamedTuple

from stormagents.evaluation.report.plain import value_in_words

Result = dict[str, Any]

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def sides(result: Result) -> dict[str, list[Result]]:
    """The agent's entries, one for each opponent, and those of the agent that it was set against."""
    found = {result["agent"]: result["results"]}
    if result["against"] is not None:
        found[result["against"]] = [each["against"] | {"opponent": each["opponent"]} for each in result["results"]]
    return found


def reply_tables(result: Result) -> list[Table]:
    """How often each language model failed to name a move."""
    rows = [
        [
            name,
            *(f"{about[key]:,}" for key in ("decisions", "replies", "unreadable_replies", "reused_replies")),
            f"{about['random_moves']:,} ({about['random_moves'] / max(about['decisions'], 1):.1%})",
        ]
        for name, about in result.get("agents", {}).items()
        if "prompt_version" in about
    ]
    header = ["model", "decisions", "replies", "unreadable", "reused", "random moves"]
    note = "A random legal move was played where no reply named one. Reused replies came from the transcript."
    return [Table("Language models", header, rows, note)] if rows else []


def evaluation_tables(result: Result) -> list[Table]:
    tables = [table for name, entries in sides(result).items() for table in _agent_tables(result, name, entries)]
    return tables if result["against"] is None else [*tables, _differences(result)]


def tournament_tables(result: Result) -> list[Table]:
    tables = [_cross_table(result)]
    if result["ratings"]:
        rows = [
            [each["agent"], figure(each["rating"], each["ci95"], "+.0f"), _lead(each)] for each in result["ratings"]
        ]
        header, note = ["agent", "rating [95%]", "lead over the next [95%]"], "Elo points, with a mean of 0."
        tables.append(Table(f"Ratings ({result['method']['ratings']})", header, rows, note))
    for group in result["runs"]:
        rows = [[each["opponent"], headline(each)] for each in group["results"]]
        header = [other_side(result), f"{measure(result)} [95%]"]
        note = f"The interval is Student's t over these runs: {', '.join(group['runs'])}."
        tables.append(Table(f"Mean of {len(group['runs'])} runs of one config", header, rows, note))
    return tables


def rating_tables(result: Result) -> list[Table]:
    style, rungs = ".2f" if result["cooperative"] else ".0f", result["rungs"][::-1]
    header = [other_side(result), "its rating", "games", f"{measure(result)} [95%]"]
    rows = [[each["agent"], f"{each['rating']:{style}}", f"{each['games']:,}", headline(each)] for each in rungs]
    note = "The rating is the mean of these scores."
    if not result["cooperative"]:
        header.append("expected")
        for row, each in zip(rows, rungs, strict=True):
            row.append(f"{each['expected_win_rate']:.1%}")
        note = (
            "Expected: the win rate that the rating stands for. Without the rungs' own uncertainty, the rating's "
            f"interval is {span(result['own_ci95'], style)}."
        )
    title = f"{result['agent']} is rated {figure(result['rating'], result['ci95'], style)} on {result['ladder']}"
    return [Table(title, header, rows, note)]


def _lead(rating: Result) -> str:
    return "" if rating["lead"] is None else f"{rating['lead']:.0f} {span(rating['lead_ci95'], '+.0f')}"


def _cross_table(result: Result) -> Table:
    names, cells = result["ranking"], {(cell["agent"], cell["opponent"]): cell for cell in result["results"]}

    def brief(cell: Result | None) -> str:
        if cell is None:
            return "-"
        value, (low, high) = plotted(cell)
        digits = 2 if result["cooperative"] else 1
        return f"{value:.{digits}f} ±{max(value - low, high - value):.{digits}f}"

    rows = [[f"{place}. {a}", *(brief(cells.get((a, b))) for b in names)] for place, a in enumerate(names, 1)]
    title = "Cross-play: mean score with" if result["cooperative"] else "Cross table: % of games won against"
    note = f"{result['games']:,} games a cell; ± is the longer arm of the 95% interval. {_even_play(result)}".strip()
    header = ["agent", *(str(place) for place in range(1, len(names) + 1))]
    return Table(f"{title} copies of the column's agent", header, rows, note)


def turn_order_table(result: Result) -> Table:
    places = _ORDINALS[: result["options"]["num_players"]]
    rows = [
        [entry["opponent"], *(headline(each) if each else "-" for each in entry["by_turn_order"])]
        for entry in result["results"]
    ]
    return Table("", [other_side(result), *(f"moving {place}" for place in places)], rows)


def other_side(result: Result) -> str:
    return "partner" if result["cooperative"] else "opponent"


def measure(result: Result) -> str:
    return "mean score" if result["cooperative"] else "win rate"


def plotted(estimate: Result) -> tuple[float, list[float]]:
    """The win rate in percent, or a team's score, and its interval."""
    if estimate["win_rate"] is None:
        return estimate["mean_return"], estimate["ci95"]
    return 100 * estimate["win_rate"], [100 * end for end in estimate["win_rate_ci95"]]


def headline(estimate: Result) -> str:
    """The win rate, or a team's score, with its interval."""
    if estimate["win_rate"] is None:
        return figure(estimate["mean_return"], estimate["ci95"])
    return figure(estimate["win_rate"], estimate["win_rate_ci95"], ".1%")


def measure_headings(result: Result) -> list[str]:
    return ["mean score [95%]"] if result["cooperative"] else ["win rate [95%]", "mean return [95%]"]


def measure_cells(estimate: Result, mean: str = "mean_return") -> list[str]:
    """The cells under `measure_headings`. `mean` is the key of the estimate's mean return."""
    if estimate["win_rate"] is None:
        return [figure(estimate[mean], estimate["ci95"], ".3f")]
    return [headline(estimate), figure(estimate[mean], estimate["ci95"], "+.3f")]


def figure(value: float, interval: list[float] | None, style: str = ".2f") -> str:
    return f"{value:{style}} {span(interval, style)}" if interval else f"{value:{style}}"


def span(interval: list[float], style: str) -> str:
    return f"[{interval[0]:{style}}, {interval[1]:{style}}]"


def _agent_tables(result: Result, name: str, entries: list[Result]) -> list[Table]:
    measures = measure_headings(result)
    raw = [[entry["opponent"], f"{entry['games']:,}", *measure_cells(entry)] for entry in entries]
    note = " ".join(filter(None, [_even_play(result), *_history(result["agents"][name])]))
    tables = [Table(name, [other_side(result), "games", *measures], raw, note)]
    if entries[0]["corrected"]:
        rows = [[each["opponent"], _worth(each["corrected"]), *measure_cells(each["corrected"])] for each in entries]
        title = f"{name}, corrected for luck (values: {entries[0]['corrected']['values']})"
        note = "Worth: how many raw games, each with its own dice, would be as precise."
        tables.append(Table(title, [other_side(result), "worth", *measures], rows, note))
    return tables


def _history(about: Result) -> list[str]:
    """Say what a reader must know about an agent before trusting its figures."""
    parent, judge = ((about.get("lineage", {}).get(role) or {}).get("name") for role in ("parent", "judge"))
    facts = {
        "It sees each action's successor, so it is not model-free.": about.get("successors"),
        "It started from {}.": parent,
        "It trained against {}.": about.get("trained_against"),
        "It imitated {}.": about.get("imitated"),
        "Its trades were judged by {}.": judge,
        "It learnt under other options: {}.": [*about.get("trained_options", ())],
        "It learnt on other rewards, {}; these are the game's own.": about.get("trained_reward"),
        "These weights were changed: {}.": about.get("changed_weights"),
    }
    return [sentence.format(value_in_words(value)) for sentence, value in facts.items() if value]


def _differences(result: Result) -> Table:
    rows = []
    for entry in result["results"]:
        estimates = [each for each in (entry["difference"], entry["difference"]["corrected"]) if each]
        rows.append([entry["opponent"], *(figure(e["mean_return"], e["ci95"], "+.3f") for e in estimates)])
    header = [other_side(result), "difference [95%]", "corrected [95%]"][: len(rows[0])]
    note = "Both played the same seats with the same dice. An interval that holds 0 does not tell them apart."
    return Table(f"Mean return of {result['agent']} less that of {result['against']}", header, rows, note)


def _worth(estimate: Result) -> str:
    if estimate["worth_games"] is None:
        return "no variance" if estimate["standard_error"] == 0 else "-"
    return f"{estimate['worth_games']:,.0f}"


def _even_play(result: Result) -> str:
    return "" if result["cooperative"] else f"Even play would win {1 / result['options']['num_players']:.1%}."
