"""Language models as players, through `from_text`."""

import contextlib
import json
import re
import threading
from pathlib import Path

import pytest

import stormagents
import stormenv
from stormagents.text.replies import read_move
from stormagents.text.transcript import Transcript
from stormenv.core.replay import Replay
from stormenv.io import InputError


def last_legal(prompt):
    return "Answer: " + re.findall(r"^- (\S+) \(", prompt.partition("Legal moves")[2], re.MULTILINE)[-1]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def move_in(reply, game):
    action = read_move(reply, stormenv.Batch(game, 1).state(0))
    return None if action is None else game.action_names[action]


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("data", "data"),
        ("  **Drive: Closer**.\r\n", "drive:closer"),
        ("I could pass or track.\n\nAnswer: `drive away`", "drive:away"),
        ("Answer: pass\nNo, wait.\n**Final answer:**\n\ntrack", "track"),
        ("Points matter. Therefore, the answer is **data**.", "data"),
        ('```json\n{"why": "better than pass", "move": "data"}\n```', "data"),
        ('{"action": "track", "why": "it is safe"}', "track"),
        ("<answer>data</answer>", "data"),
        ("<think>Answer: pass</think>I will track.", "track"),
        ("Do not pass. I choose drive:closer.", "drive:closer"),
        ("Answer: track (it is safer than data)", "track"),
        ("Answer: data\n\nIt does not cost anything.", "data"),
        ("Neither pass nor data helps.\n- track", "track"),
        ("Answer: closer", "drive:closer"),
    ],
)
def test_a_clear_choice_is_read_however_it_is_dressed(mini, reply, move):
    assert move_in(reply, mini) == move


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Do not pass",
        "I won't pass.",
        "I will not play track, which scores nothing.",
        "If that fails, I will pass.",
        "The worst move is pass.",
        "A wrong answer: pass",
        "Moves to avoid:\n- pass",
        "Let me list them.\n- data\n- pass",
        "pass: this would waste the turn",
        "pass?",
        "pass or data",
        "Answer: anything but pass",
        "Answer: pass is a mistake",
        "Answer: pass (or data)",
        "Answer: pass?",
        "Answer: pass. No, wait.",
        "Answer: pass\nOn second thought, data scores more.",
        "I like data.\nAnswer: fix:antenna",
        "Looking at each in turn, drive:away would",
        "The database passes.",
        "<think>Answer: data",
    ],
)
def test_a_mention_or_a_doubt_is_no_choice(mini, reply):
    assert move_in(reply, mini) is None


def test_every_legal_name_is_read_as_itself(brief):
    batch, agent = stormenv.Batch(stormenv.load("royale"), 4), stormagents.load("random", "royale")
    for _ in range(60):
        for state in batch.states:
            for action in state.legal_actions():
                name = brief.action_names[action]
                replies = (name, f"Move: {name}", f"My move ends here.\nAnswer: {name}.")
                assert [read_move(reply, state) for reply in replies] == [action] * 3
        batch.step(agent.act_batch(batch, range(4)))


def test_it_plays_the_moves_that_it_names_and_hears_the_real_game(mini):
    agent = stormagents.from_text(last_legal, mini, transcript="t.jsonl", recent_moves=1000)
    same = stormagents.from_function(lambda _, mask: mask.nonzero()[0][-1], mini)
    result = stormagents.evaluate(agent, opponents="greedy", games=2, replays="kept")
    expected = stormagents.evaluate(same, opponents="greedy", games=2)["results"][0]
    assert result["results"][0] | {"replays": {}} == expected and result["agents"]["text"]["random_moves"] == 0

    prompt = [line["prompt"] for line in lines("t.jsonl") if line.get("seat") == 0][-1]
    replay = Replay.loads(sorted(Path("kept").iterdir())[0].read_text())
    told = prompt.partition("oldest first:\n")[2].partition("\n\n")[0].splitlines()
    states = replay.states()
    assert len(told) > 3 and all(map(str.startswith, told, map(stormenv.State.tell, states, replay.moves)))
    assert states[len(told)].describe() in prompt and "You are player 0" in prompt and "Gather data" in prompt


def test_it_asks_again_after_a_reply_that_chose_no_move(mini):
    stubborn = stormagents.from_text(lambda prompt: last_legal(prompt) if "last reply" in prompt else "Hm.", mini)
    for _ in range(2):
        counts = stormagents.evaluate(stubborn, opponents="self", games=2)["agents"]["text"]
        assert counts["replies"] == 2 * counts["decisions"] == 2 * counts["unreadable_replies"] > 0


def test_a_model_that_chooses_no_move_stops_the_job_and_is_asked_afresh_next_time(mini):
    with pytest.raises(OSError, match="chose no legal move in 3 replies"):
        stormagents.evaluate(stormagents.from_text(lambda _: "", mini, transcript="t.jsonl"), games=2)
    result = stormagents.evaluate(stormagents.from_text(last_legal, mini, transcript="t.jsonl"), games=2)
    assert result["agents"]["text"]["reused_replies"] == result["agents"]["text"]["unreadable_replies"] == 0


def test_random_moves_are_played_for_it_on_request_and_counted(mini):
    agent = stormagents.from_text(lambda _: "Hm.", mini, on_failure="random")
    counts = (result := stormagents.evaluate(agent, opponents="self", games=2))["agents"]["text"]
    assert counts["replies"] == 3 * counts["random_moves"] > 0 and "(100.0%)" in result._repr_html_()


def test_games_are_played_concurrently(mini):
    together, batch = threading.Barrier(4, timeout=20), stormenv.Batch(mini, 4)
    agent = stormagents.from_text(lambda _: f"I came {together.wait()}.\ndata", mini, concurrency=4)
    assert agent.act_batch(batch, range(4)).tolist() == [mini.action_names.index("data")] * 4


def evaluate_paying(game, most=10**6, stop=RuntimeError, seed=0, **settings):
    """The number of requests, and the result, or None if the model failed after `most` of them."""
    paid = []

    def model(prompt):
        if len(paid) >= most:
            raise stop
        paid.append(prompt)
        return last_legal(prompt)

    agent, result = stormagents.from_text(model, game, **{"transcript": "t.jsonl"} | settings), None
    with contextlib.suppress(KeyboardInterrupt, OSError):
        result = stormagents.evaluate(agent, opponents=["greedy", "random"], games=4, seed=seed)
    return len(paid), result


@pytest.mark.parametrize(("concurrency", "stop"), [(1, KeyboardInterrupt), (4, RuntimeError)])
def test_an_interrupted_job_pays_for_no_reply_twice_though_another_job_came_between(mini, concurrency, stop):
    cost, whole = evaluate_paying(mini, transcript=None)
    first, nothing = evaluate_paying(mini, 10, stop, concurrency=concurrency)
    with Path("t.jsonl").open("a") as file:
        file.write('{"format": 2, "key": "cut sh')
    assert evaluate_paying(mini, seed=1)[1]["agents"]["text"]["reused_replies"] == 0
    second, resumed = evaluate_paying(mini, concurrency=concurrency)
    assert nothing is None and first + second == cost > first and resumed["results"] == whole["results"]
    assert resumed["agents"]["text"]["reused_replies"] == first


def test_a_finished_jobs_replies_are_reused_only_on_request(mini):
    cost, first = evaluate_paying(mini)
    assert evaluate_paying(mini)[0] == cost and first["agents"]["text"]["reused_replies"] == 0
    paid, replayed = evaluate_paying(mini, reuse="all")
    assert paid == 0 and replayed["results"] == first["results"]
    evaluate_paying(mini, 5)
    assert evaluate_paying(mini, reuse="none")[0] == cost


def test_outside_a_job_the_model_is_always_asked(mini):
    for move in ("data", "track"):
        agent = stormagents.from_text(lambda _, move=move: move, mini, transcript="t.jsonl")
        assert mini.action_names[agent.act(stormenv.Batch(mini, 1).state(0))] == move


@pytest.mark.parametrize(
    ("encoding", "between", "style"),
    [
        ("utf-16", "\r\n", {}),
        ("utf-8-sig", "\n\n", {"sort_keys": True, "separators": (",", ":")}),
        ("utf-8", "\n", {"indent": 2, "ensure_ascii": False}),
    ],
)
def test_a_transcript_that_was_saved_again_is_read_and_extended(mini, encoding, between, style):
    cost, _ = evaluate_paying(mini, transcript=None)
    evaluate_paying(mini, 5)
    text = between.join(["", *(json.dumps(line, **style) for line in lines("t.jsonl"))])
    Path("t.jsonl").write_bytes(text.encode(encoding))
    evaluate_paying(mini, 5)
    assert evaluate_paying(mini)[0] == cost - 10


def test_a_line_may_be_cut_anywhere_but_a_damaged_one_is_named():
    line = json.dumps({"format": 2, "key": "k", "in_job": True, "prompt": "é {a} }", "move": None, "reply": "}"})
    for length in range(len(line)):
        Path("t.jsonl").write_text(f"{line[:length]}\n{line}\n{line[:length]}")
        assert Transcript("t.jsonl").replies == {"k": "}"}
    Path("t.jsonl").write_text(f"{line}\n{line[:-1]},}}\n")
    with pytest.raises(InputError, match="line 2, is not JSON"):
        Transcript("t.jsonl")


def test_a_users_module_called_chat_keeps_its_name(mini, monkeypatch):
    Path("chat.py").write_text("import stormagents\ndef make(game, seed): return stormagents.load('greedy', game)")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert stormagents.load("chat:make", mini).name == "greedy-v0"
    with pytest.raises(InputError, match="no default address"):
        stormagents.load("chat:other", mini)


def test_a_transcript_harms_no_other_file_and_none_harms_it(mini):
    Path("notes.txt").write_text("mine")
    Path("new.jsonl").write_text('{"format": 3}\n')
    Path("result.json").write_text('{"format": 1, "results": []}\n')
    for name in ("notes.txt", "result.json", "new.jsonl"):
        with pytest.raises(InputError, match="newer format" if name == "new.jsonl" else "not a transcript"):
            stormagents.from_text(last_legal, mini, transcript=name)
    with pytest.raises(InputError, match="would overwrite"):
        stormagents.evaluate(stormagents.from_text(last_legal, mini, transcript="t.jsonl"), json="t.jsonl")
