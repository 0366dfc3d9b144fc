"""Fill in the generated tables of docs/games/*.md from the games' own declarations: `python docs/generate_tables.py`.

A page asks for a table with `<!-- table: GAME KIND -->` and, on a later line, `<!-- end -->`. KIND is `actions`,
`outcomes` or an encoding, such as `vector` or `grid`. Options may follow it, as in `preset=duel`.
"""

import argparse
import math
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import stormenv
from stormenv.core.blocks import Axis, Layout, Span
from stormenv.core.encoding import VECTOR, Encoding
from stormenv.io import InputError, read_text, write_atomically

PAGES = Path(__file__).parent / "games"
_OPENING = re.compile(r"<!--\s*table:")
_TABLE = re.compile(r"(<!-- table: ([^\n]*?) -->)(?:(?!<!--\s*table:).)*?(<!-- end -->)", re.DOTALL)
_MOST_LABELS_LISTED = 16
_MOST_BYTES = 2**20


def filled(page: str) -> str:
    """The page with every table that it asks for up to date."""
    text, count = _TABLE.subn(lambda found: f"{found[1]}\n\n{table(found[2])}\n\n{found[3]}", page)
    if count != len(_OPENING.findall(page)):
        raise InputError("each `<!-- table: GAME KIND -->` needs its own `<!-- end -->`")
    return text


def table(request: str) -> str:
    words = request.split()
    if len(words) < 2 or not all("=" in word for word in words[2:]):
        raise InputError(f"expected `GAME KIND [option=value ...]`, not `{request}`")
    game = stormenv.load(words[0], **dict(word.split("=", 1) for word in words[2:]))
    if words[1] in ("actions", "outcomes"):
        layout = getattr(game, words[1])
        rows = [(_numbers(span.start, span.stop), *_meaning(span)) for span in layout.spans]
        parts = [f"There are {layout.size} {words[1]}.", _markdown(("id", "name", "meaning"), rows)]
    else:
        encoding = game.encoding_named(words[1])
        layout = encoding.layout
        parts = _grid(encoding) if encoding.board_planes else _vector(encoding)
    return "\n\n".join(parts + _legend(layout))


def _vector(encoding: Encoding) -> list[str]:
    """Of an encoding that extends `vector`, only what it adds."""
    spans = [
        s for s in encoding.layout.spans if encoding.name == VECTOR or VECTOR not in (s.block.encodings or [VECTOR])
    ]
    rows = [(_numbers(span.start, span.stop), *_meaning(span)) for span in spans]
    return [f"`{encoding.name}` has shape `{encoding.shape}`.", _markdown(("index", "feature", "value"), rows)]


def _grid(encoding: Encoding) -> list[str]:
    plane = math.prod(encoding.shape[1:])
    planes, packed = [], []
    for span in encoding.layout.spans:
        if span.stop <= encoding.board_planes * plane:
            planes.append((_numbers(span.start // plane, span.stop // plane), *_meaning(span)))
        else:
            packed.append((_numbers(span.start, span.stop), *_meaning(span)))
    parts = [
        f"`{encoding.name}` has shape `{encoding.shape}`: planes, rows and columns.",
        _markdown(("plane", "feature", "value"), planes),
    ]
    if packed:
        parts += [
            f"From plane {encoding.board_planes} on, the planes are not maps of the board. They hold the other features"
            " end to end, then zeros.",
            "<details><summary>Where those features lie in the flattened array</summary>",
            _markdown(("index", "feature", "value"), packed),
            "</details>",
        ]
    return parts


def _legend(layout: Layout) -> list[str]:
    axes = {
        name: axis
        for span in layout.spans
        for name, axis in zip(re.findall(r"\{\w+\}", span.block.pattern), span.axes, strict=True)
    }
    ranges = "; ".join(f"`{name}` is {_labels(axis)}" for name, axis in axes.items())
    order = " The last part of a name runs fastest." if any(len(span.axes) > 1 for span in layout.spans) else ""
    return [f"{ranges}.{order}"] if axes else []


def _labels(axis: Axis) -> str:
    """An axis's labels in order, with each long run that counts in even steps cut short."""
    runs: list[list[str]] = []
    for label in axis.labels:
        if runs and _continues(runs[-1], label):
            runs[-1].append(label)
        else:
            runs.append([label])
    shown = [label for run in runs for label in (run if len(run) <= 4 else [*run[:2], "...", run[-1]])]
    if axis.board and len(shown) > _MOST_LABELS_LISTED:
        shown = [*axis.labels[:2], "...", axis.labels[-1]]
    return ", ".join(label if label == "..." else f"`{label}`" for label in shown)


def _continues(run: Sequence[str], label: str) -> bool:
    parts = [re.fullmatch(r"(\D*)(\d+)", each) for each in (*run[-2:], label)]
    numbers = [int(part[2]) for part in parts if part]
    if len(numbers) < len(parts) or len({part[1] for part in parts if part}) > 1:
        return False
    return len(numbers) == 2 or numbers[2] - numbers[1] == numbers[1] - numbers[0]


def _meaning(span: Span) -> tuple[str, str]:
    return f"`{span.block.pattern}`", span.block.description


def _numbers(start: int, stop: int) -> str:
    return "none" if stop == start else str(start) if stop == start + 1 else f"{start}-{stop - 1}"


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, every page in docs/games")
    status = 0
    for page in parser.parse_args(arguments).pages or sorted(PAGES.glob("*.md")):
        try:
            old = read_text(page, _MOST_BYTES)
            if (new := filled(old)) != old:
                write_atomically(page, new)
                print(f"updated {page}")
        except InputError as error:
            print(f"{page}: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
