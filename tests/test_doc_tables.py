import runpy
from pathlib import Path

import pytest

import stormenv
from stormenv.io import InputError

DOCS = Path(__file__).parents[1] / "docs"
SHIPPED_GAMES = sorted(path.parent.name for path in Path(stormenv.__file__).parent.glob("games/*/__init__.py"))
generator = runpy.run_path(str(DOCS / "generate_tables.py"))
filled, table, main = generator["filled"], generator["table"], generator["main"]


@pytest.mark.parametrize("name", SHIPPED_GAMES)
def test_a_games_page_has_all_its_tables_and_they_are_current(name):
    page = (DOCS / "games" / f"{name}.md").read_text(encoding="utf-8")
    newest = {encoding.split("-v")[0]: encoding.removesuffix("-v0") for encoding in stormenv.load(name).encoding_names}
    for kind in ("actions", "outcomes", *newest.values()):
        assert f"<!-- table: {name} {kind} " in page
    assert filled(page) == page, "run `python docs/generate_tables.py`"


def test_an_action_table_gives_the_ids_that_the_game_uses():
    names = stormenv.load("royale").action_names
    assert f"| {names.index('move')} | `move` |" in table("royale actions")
    assert f"| {names.index('shoot:+1')}-{names.index('shoot:+6')} | `shoot:{{rival}}` |" in table("royale actions")
    assert "`{location}` is `1`, `3`, ..., `31`" in table("royale actions")


def test_a_grid_table_numbers_the_planes():
    encoding = stormenv.load("royale", observation="grid").encoding
    assert f"| {encoding.layout.ids['stormed:0'] // 32} | `stormed:{{space}}` |" in table("royale grid")


def test_a_stale_table_is_replaced_and_the_prose_is_kept(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- table: royale outcomes -->\nstale\n<!-- end -->\nAfter\n")
    assert main([str(page)]) == 0
    text = page.read_text()
    assert text.startswith("Before\n") and text.endswith("\nAfter\n")
    assert "stale" not in text and "`roll:{pips}`" in text


def test_a_table_with_no_end_does_not_swallow_the_prose_after_it():
    with pytest.raises(InputError, match="needs its own"):
        filled("<!-- table: royale actions -->\nProse\n<!-- table: royale outcomes -->\n<!-- end -->\n")


@pytest.mark.parametrize("wanted", ["royale", "royale action", "royal actions", "royale actions max_hp=0"])
def test_a_bad_request_names_its_page_and_leaves_it_alone(wanted, tmp_path, capsys):
    page, text = tmp_path / "page.md", f"<!-- table: {wanted} -->\nold\n<!-- end -->\n"
    page.write_text(text)
    assert main([str(page)]) == 2
    assert str(page) in capsys.readouterr().err
    assert page.read_text() == text
