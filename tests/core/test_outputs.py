"""Safe writing, and the check of outputs before any work."""

import os
from pathlib import Path

import pytest

from stormenv.io import InputError, check_outputs, open_atomically, write_atomically


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("kept").write_text("work")
    Path("link").symlink_to("kept")
    Path("loop").symlink_to("loop")
    Path("hard").hardlink_to("kept")
    Path("folder").mkdir()


@pytest.mark.parametrize("spelling", ["kept", "./kept", "folder/../kept", "new/../kept", "~/kept", "link", "hard"])
def test_an_output_is_never_an_input_or_another_output(spelling):
    with pytest.raises(InputError, match="--json would overwrite kept, which is an input"):
        check_outputs({"--json": spelling}, ["kept"])
    with pytest.raises(InputError, match="--json would overwrite kept, which --csv writes"):
        check_outputs({"--csv": "kept", "--json": spelling})


@pytest.mark.parametrize("path", ["folder", "new/", "", "kept/inside", "loop", "x" * 300, "a\0b"])
def test_an_output_that_cannot_be_written_is_refused(path):
    with pytest.raises(InputError, match="--json: cannot write"):
        check_outputs({"--json": path})


def test_one_path_cannot_be_both_a_file_and_a_folder():
    with pytest.raises(InputError, match="--csv needs as a folder"):
        check_outputs({"--json": "new", "--csv": "new/games.csv"})
    with pytest.raises(InputError, match="--replays: cannot write kept"):
        check_outputs({}, folders={"--replays": "kept"})


def test_checking_good_outputs_creates_nothing():
    before = sorted(Path().iterdir())
    outputs = {"a": "new/deep/a", "b": "link", "c": os.devnull, "d": os.devnull, "e": None}
    check_outputs(outputs, ["folder", "missing", None], folders={"f": "new"})
    assert sorted(Path().iterdir()) == before


def test_a_link_is_written_through_and_the_file_keeps_its_mode():
    Path("kept").chmod(0o600)
    write_atomically("link", "né\r\n")
    assert Path("link").is_symlink() and Path("kept").read_bytes() == "né\r\n".encode()
    assert Path("kept").stat().st_mode & 0o777 == 0o600


def test_a_block_that_fails_leaves_the_old_file_and_nothing_else():
    before = sorted(Path().iterdir())
    with pytest.raises(FileNotFoundError, match="'elsewhere'"), open_atomically("kept") as file:
        file.write(b"half")
        Path("elsewhere").read_text()
    assert Path("kept").read_text() == "work" and sorted(Path().iterdir()) == before


def test_the_standard_output_is_written_in_order(capfd):
    print("before")
    write_atomically("/dev/stdout", "the file\n")
    print("after")
    assert capfd.readouterr().out == "before\nthe file\nafter\n"
