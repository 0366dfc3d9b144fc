"""Type-check the manual's Python blocks, as a reader who copied them would: `python docs/check_types.py`."""

import os
import re
import sys
import tempfile
from pathlib import Path

from mypy import api

ROOT = Path(__file__).resolve().parents[1]
_AS_A_SCRIPT = "\n# mypy: allow-untyped-defs, check-untyped-defs, allow-redefinition\n"


def program(page: Path) -> str:
    """The page with all but its Python made blank, so that lines keep their numbers."""
    pieces = re.split(r"(?<=```python\n)(.*?)(?=```)", page.read_text("utf-8"), flags=re.DOTALL)
    return "".join(piece if index % 2 else "\n" * piece.count("\n") for index, piece in enumerate(pieces))


def main() -> int:
    os.chdir(ROOT)
    os.environ["MYPYPATH"] = "examples"
    with tempfile.TemporaryDirectory() as folder:
        pages = [Path("README.md"), *Path("docs").rglob("*.md")]
        files = {Path(folder, f"page_{number}.py"): page for number, page in enumerate(pages)}
        for file, page in files.items():
            file.write_text(program(page) + _AS_A_SCRIPT, "utf-8")
        report, errors, status = api.run([*map(str, files)])
    for file, page in files.items():
        report = report.replace(str(file), str(page))
    print(report + errors, end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
