import base64
import csv
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import stormagents
from stormagents.api.tournament import tournament

BRIEF = "--game royale --players 3 --set max_hp=3"


def written(path="out.json"):
    return json.loads(Path(path).read_text())


def test_several_opponents_follow_one_flag_and_the_json_has_the_fixed_keys(run):
    printed = run(f"evaluate GREEDY --opponents random greedy {BRIEF} --games 10 --seed 4 --json out.json")
    result = written()
    assert (result["format"], result["agent"], result["game"], result["seed"]) == (1, "GREEDY", "royale-v0", 4)
    assert result["options"]["num_players"] == 3
    assert result["agents"]["GREEDY"]["name"] == "greedy-v0"
    assert [(entry["opponent"], entry["games"]) for entry in result["results"]] == [("random", 12), ("greedy", 12)]
    assert [seat["games"] for seat in result["results"][0]["by_seat"]] == [4, 4, 4]
    assert f"{result['results'][0]['win_rate']:.1%}" in printed


@pytest.mark.parametrize("agents", ["evaluate greedy --against random", "tournament random greedy"])
def test_the_recorded_command_repeats_the_result(agents, run):
    Path("my rules.yaml").write_text("max_hp: 3\nloot_deck: {scope: 1, bush: 2}\n")
    run(f"{agents} --rules 'my rules.yaml' --games 8 --seed 7 --json out.json")
    run(written()["command"].removeprefix("stormenv") + " --json again.json")
    assert written("again.json") == written()


def test_exact_adds_the_grade(run):
    printed = run("evaluate random --game chasers --set preset=mini --games 2 --exact --json out.json --report r.html")
    assert written()["exact"]["expected_score"] == pytest.approx(3.095317998)
    assert "3.095317998" in printed
    assert "3.095318" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evaluate heuristc", "did you mean 'heuristic'"),
        ("evaluate random greedy", "--opponents"),
        ("evaluate random --players 9", "num_players"),
        ("evaluate random --set max_hp", "KEY=VALUE"),
        ("evaluate random --rules none.yaml", "none.yaml"),
        ("evaluate random --json .", "is a folder"),
        ("evaluate random --exact", "royale"),
        ("tournament random random", "two or more"),
        ("tournament random greedy --checkpoints 3", "run folder"),
    ],
)
def test_bad_input_exits_with_one_message(line, words, run):
    assert words in run(line, status=2)
    assert not list(Path().iterdir())


def test_a_checkpoint_brings_its_game_and_flags_change_it(runs, run):
    agent = shlex.quote(runs[0])
    run(f"evaluate {agent} --opponents random --games 2 --json out.json")
    assert (written()["options"]["num_players"], written()["options"]["max_hp"]) == (2, 3)
    assert len(written()["agents"][runs[0]]["sha256"]) == 64
    run(f"evaluate {agent} --opponents random --games 2 --players 3 --deterministic --json out.json")
    assert (written()["options"]["num_players"], written()["options"]["max_hp"]) == (3, 3)
    assert re.search("royale.*chasers|chasers.*royale", run(f"evaluate {agent} --game chasers", status=2))
    best = shlex.quote(f"{runs[0]}/best.safetensors")
    assert "would overwrite" in run(f"evaluate {best} --json {best}", status=2)


def test_a_network_and_its_critic_give_one_result_for_any_workers(runs):
    one, two = (stormagents.evaluate(runs[0], None, ["random"], 40, luck="critic", workers=n) for n in (1, 2))
    assert one == two
    assert one["results"][0]["corrected"]["mean_return"] != one["results"][0]["mean_return"]


def test_a_runs_report_shows_its_training_and_links_replays_that_exist(runs):
    result = stormagents.evaluate(runs[0], None, ["random"], 16, report="out/r.html", replays="a b", max_replays=0)
    page = Path("out/r.html").read_text("utf-8")
    assert [point["step"] for point in result["training"]][-2:] == [128, 256]
    assert "against training steps" in page
    links = re.findall('href="(.*?)"', page)
    assert len(links) == 2
    assert all(Path("out", link.replace("%20", " ")).is_file() for link in links)
    assert "http" not in re.sub('"data:.*?"', "", page).replace("http-equiv", "")


def test_a_report_shows_the_worst_loss_and_no_raw_name_or_value(brief):
    stormagents.evaluate("random", brief, ["greedy"], 8, report="r.html")
    page = re.sub('"data:.*?"', "", Path("r.html").read_text("utf-8")).partition("<body>")[2]
    loss = page.partition("random with greedy: worst loss")[2]
    assert "(greedy) wins" in loss and "The last position" in loss and "goes first" in loss
    assert "Drop: Start on that space." in page and "rare weapon 2, epic weapon 2" in page
    assert not re.search(r"[{}]|None|\[&#39;", page) and not Path("replays").exists()


def test_names_stay_text_in_the_table_the_csv_and_the_report(runs, run):
    name = "=[red]<script>$\\a$'.safetensors"
    shutil.copy(f"{runs[0]}/best.safetensors", name)
    printed = run(shlex.join(["evaluate", name, "--opponents", name, "--games=2", "--csv=g.csv", "--report=r.html"]))
    page = Path("r.html").read_text("utf-8")
    charts = "".join(base64.b64decode(each).decode() for each in re.findall('base64,(.*?)"', page))
    assert printed.count(name) == 2
    assert next(csv.DictReader(Path("g.csv").read_text().splitlines()))["agent"] == f"'{name}"
    assert "<script" not in page + charts
    assert "&lt;script&gt;$\\a$" in page and "&lt;script&gt;$\\a$" in charts


@pytest.mark.parametrize(("game", "method"), [("duel", "Bradley-Terry"), ("brief", "Plackett-Luce")])
def test_a_tournament_is_the_same_in_any_order_and_agrees_with_evaluate(game, method, request):
    game = request.getfixturevalue(game)
    result = tournament(["random", "heuristic", "greedy"], game, 120)
    assert result == tournament(["greedy", "random", "heuristic"], game, 120, workers=2)
    assert (result["method"]["ratings"], result["ranking"][-1]) == (method, "random")
    cell = next(cell for cell in result["results"] if (cell["agent"], cell["opponent"]) == ("random", "greedy"))
    assert cell["ci95"] == pytest.approx(stormagents.evaluate("random", game, ["greedy"], 120)["results"][0]["ci95"])


def test_partners_get_a_cross_play_table_and_no_ratings(run):
    printed = run("tournament random greedy --game chasers --set preset=mini --games 60 --json out.json --csv g.csv")
    assert [cell["agent"][0] + cell["opponent"][0] for cell in written()["results"]] == ["gg", "gr", "rg", "rr"]
    assert written()["ratings"] is None
    assert "Cross-play" in printed
    assert len(Path("g.csv").read_text().splitlines()) == 1 + 4 * 60


def test_a_lone_run_enters_its_checkpoints(runs):
    result = tournament(runs[0], games=4, report="r.html")
    assert {"128", "256"} <= {Path(name).stem for name in result["ranking"]}
    assert "against training steps" in Path("r.html").read_text("utf-8")


def test_runs_of_one_config_get_a_mean_with_students_interval(runs, run):
    run(shlex.join(["tournament", *runs, "random", "--games=400", "--json=out.json"]))
    ((summary,),) = (group["results"] for group in written()["runs"])
    first, second = (cell["mean_return"] for cell in written()["results"] if cell["opponent"] == "random")
    assert summary["mean_return"] == pytest.approx((first + second) / 2) and first != second
    assert summary["ci95"][1] - summary["ci95"][0] >= min(12.7 * abs(first - second), 1)


@pytest.mark.slow
@pytest.mark.parametrize("agents", ["evaluate greedy --opponents random", "tournament greedy random heuristic"])
def test_ranks_share_the_games_and_change_no_result(agents, run):
    line = f"{agents} {BRIEF} --games 99"
    run(f"{line} --json local.json --csv local.csv")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("command.py").write_text("from stormagents.cli import main\nmain()\n")
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    arguments = shlex.split(f"{torchrun} --local-addr 127.0.0.1 command.py {line} --json out.json --csv out.csv")
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run([sys.executable, *arguments], env=os.environ | loopback, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote") == 1
    assert written() == written("local.json")
    assert Path("out.csv").read_text() == Path("local.csv").read_text()
