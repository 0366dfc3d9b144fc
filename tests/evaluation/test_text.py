"""Language models as players, through `from_text`."""

import json
import re
import threading
from pathlib import Path

import pytest

import stormagents
import stormenv
from stormagents.text.replies import read_move
from stormenv.core.replay import Replay
from stormenv.io import InputError


def last_legal(prompt):
    return "Answer: " + re.findall(r"^- (\S+) \(", prompt.partition("Legal moves")[2], re.MULTILINE)[-1]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("data", "data"),
        ("  **Drive: Closer**.\r\n", "drive:closer"),
        ("I could pass or track.\n\nAnswer: `drive away`", "drive:away"),
        ("Answer: pass\nNo, wait.\n**Final answer:**\n\ntrack", "track"),
        ('```json\n{"why": "better than pass", "move": "data"}\n```', "data"),
        ("<think>Answer: pass</think>I will track.", "track"),
        ("track (it is safer than data)", "track"),
        ("Neither pass nor data helps.\n- track", "track"),
        ("Answer: closer", "drive:closer"),
        ("pass or data", None),
        ("I like data.\nAnswer: fix:antenna", None),
        ("The database passes.", None),
        ("<think>perhaps data", None),
        ("", None),
    ],
)
def test_replies_are_read_leniently_but_never_guessed(mini, reply, move):
    assert read_move(reply, stormenv.Batch(mini, 1).state(0)) == (move and mini.action_names.index(move))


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

    prompt = [line["prompt"] for line in lines("t.jsonl") if line["seat"] == 0][-1]
    replay = Replay.loads(sorted(Path("kept").iterdir())[0].read_text())
    told = prompt.partition("oldest first:\n")[2].partition("\n\n")[0].splitlines()
    states = replay.states()
    assert len(told) > 3 and all(map(str.startswith, told, map(stormenv.State.tell, states, replay.moves)))
    assert states[len(told)].describe() in prompt and "You are player 0" in prompt and "Gather data" in prompt


def test_it_asks_again_then_plays_at_random_and_says_how_often(mini):
    stubborn = stormagents.from_text(lambda prompt: last_legal(prompt) if "last reply" in prompt else "Hm.", mini)
    for _ in range(2):
        counts = stormagents.evaluate(stubborn, opponents="self", games=2)["agents"]["text"]
        assert counts["replies"] == 2 * counts["decisions"] == 2 * counts["unreadable_replies"] > 0
    result = stormagents.evaluate(stormagents.from_text(lambda _: "Hm.", mini), opponents="self", games=2)
    counts = result["agents"]["text"]
    assert counts["replies"] == 3 * counts["random_moves"] > 0 and "(100.0%)" in result._repr_html_()
    with pytest.raises(OSError, match="named no legal move"):
        stormagents.evaluate(stormagents.from_text(lambda _: "Hm.", mini, on_failure="stop"), games=2)


def test_games_are_played_concurrently(mini):
    together, batch = threading.Barrier(4, timeout=20), stormenv.Batch(mini, 4)
    agent = stormagents.from_text(lambda _: f"I came {together.wait()}.\ndata", mini, concurrency=4)
    assert agent.act_batch(batch, range(4)).tolist() == [mini.action_names.index("data")] * 4


@pytest.mark.parametrize(("concurrency", "stop"), [(1, KeyboardInterrupt), (4, RuntimeError)])
def test_an_interrupted_evaluation_pays_for_no_reply_twice(mini, concurrency, stop):
    def evaluate(most, transcript):
        def model(prompt):
            if len(paid) >= most:
                raise stop
            paid.append(prompt)
            return last_legal(prompt)

        agent = stormagents.from_text(model, mini, concurrency=concurrency, transcript=transcript)
        return stormagents.evaluate(agent, opponents="self", games=6)

    paid = []
    whole, cost = evaluate(10**6, None), len(paid)
    paid.clear()
    with pytest.raises((KeyboardInterrupt, OSError)):
        evaluate(10, "t.jsonl")
    kept = len(paid)
    with Path("t.jsonl").open("a") as file:
        file.write('{"format": 1, "key": "cut sh')
    resumed = evaluate(10**6, "t.jsonl")
    assert len(paid) == cost > kept and resumed["results"] == whole["results"]
    assert resumed["agents"]["text"]["reused_replies"] == kept
    assert evaluate(0, "t.jsonl")["results"] == whole["results"]


def test_a_users_module_called_chat_keeps_its_name(mini, monkeypatch):
    Path("chat.py").write_text("import stormagents\ndef make(game, seed): return stormagents.load('greedy', game)")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert stormagents.load("chat:make", mini).name == "greedy-v0"
    with pytest.raises(InputError, match="no default address"):
        stormagents.load("chat:other", mini)


def test_a_transcript_harms_no_other_file_and_none_harms_it(mini):
    Path("notes.txt").write_text("mine")
    Path("new.jsonl").write_text('{"format": 2}\n')
    for name, message in (("notes.txt", "not a transcript"), ("new.jsonl", "newer format")):
        with pytest.raises(InputError, match=message):
            stormagents.from_text(last_legal, mini, transcript=name)
    with pytest.raises(InputError, match="would overwrite"):
        stormagents.evaluate(stormagents.from_text(last_legal, mini, transcript="t.jsonl"), json="t.jsonl")
