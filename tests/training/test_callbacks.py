import contextlib
import pickle
import signal
from pathlib import Path

import pytest

import stormagents
from stormenv.io import InputError
from tiny_runs import TINY, progress, weights

SHORT = TINY | {"total_steps": 1024, "callbacks": "training.hooks:Counter"}
TD = {"algorithm": "td", "td": {"n_envs": 32, "n_steps": 8}, "game": "chasers", "rules": {"preset": "mini"}}
TD |= {key: SHORT[key] for key in ("total_steps", "checkpoint_every", "threads", "callbacks")}
TD |= {"evaluation": {"games": 2}}


def callback(**methods):
    return type("Mine", (stormagents.Callback,), {name: staticmethod(each) for name, each in methods.items()})()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return stormagents.train(SHORT | {"callbacks": []}, tmp_path_factory.mktemp("whole"), quiet=True)


def test_a_callback_hears_each_event_in_order_and_changes_no_weight(whole, tmp_path):
    heard = []
    listener = callback(
        on_start=lambda run: heard.append(("start", run.step)),
        on_evaluation=lambda run, step, score: heard.append(("evaluation", run.agent().game.id)),
        on_curves=lambda run, step, curves: heard.append((step, curves.pop("mine/rounds"))),
        on_checkpoint=lambda run, step, path: heard.append((path.name, path.exists())),
        on_end=lambda run: heard.append(("end", (run.folder / "final.safetensors").exists())),
    )
    run = stormagents.train(SHORT, tmp_path, quiet=True, callbacks=[listener])
    assert heard[:5] == [("start", 0), (256, 1), ("evaluation", "royale-v0"), (512, 2), ("512.safetensors", True)]
    assert heard[-1] == ("end", True) and len(heard) == 10
    assert weights(run / "final.safetensors") == weights(whole / "final.safetensors")


@pytest.mark.parametrize("config", [SHORT, pytest.param(TD, marks=pytest.mark.slow)], ids=["ppo", "td"])
def test_a_stopped_run_has_its_final_checkpoint_and_resumes_with_its_state(config, tmp_path):
    stopper = callback(on_curves=lambda run, step, curves: step == 768 and run.stop())
    run = stormagents.train(config, tmp_path, quiet=True, callbacks=[stopper])
    assert weights(run / "final.safetensors") == weights(run / "checkpoints/768.safetensors")
    assert stormagents.resume(run, quiet=True).curves()["mine/rounds"] == {256: 1, 512: 2, 768: 3, 1024: 4}


@pytest.mark.parametrize(("event", "step"), [("on_curves", 256), ("on_checkpoint", 512), ("on_end", 1024)])
def test_one_that_raises_loses_no_work(event, step, whole, tmp_path):
    with pytest.raises(ZeroDivisionError, match=f"Mine.{event}"):
        stormagents.train(SHORT, tmp_path, quiet=True, callbacks=[callback(**{event: lambda *told: 1 / 0})])
    steps = []
    stormagents.resume(tmp_path, quiet=True, callbacks=[callback(on_start=lambda run: steps.append(run.step))])
    assert steps == [step] and weights(tmp_path / "final.safetensors") == weights(whole / "final.safetensors")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (lambda run: run.record("odd", float("nan")), "the curve odd must be one finite number, not nan"),
        (lambda run: run.record("odd", [1, 2]), "the curve odd must be one finite number"),
        (lambda run: run.state.update(folder=run.folder), "run.state must hold only JSON's types"),
        (lambda run: run.state.update(seen=[{1: 2}]), "the keys in run.state must be strings, not 1"),
        (lambda run: run.config["ppo"].update(learning_rate=0), "run.config cannot be edited"),
    ],
)
def test_a_bad_value_stops_the_run_and_names_the_hook(fault, told, tmp_path):
    with pytest.raises(InputError, match=f"Mine.on_curves: {told}"):
        stormagents.train(SHORT, tmp_path, quiet=True, callbacks=[callback(on_curves=lambda run, *told: fault(run))])
    assert (tmp_path / "resume.safetensors").exists()


@pytest.mark.parametrize(
    ("listed", "given", "told"),
    [
        (["training.hooks:Absent"], [], r"callbacks\[0\]: training.hooks has no 'Absent'"),
        (["training.hooks:same"], [], r"training.hooks:same\(\) raised TypeError"),
        ([], [print], "expected a stormagents.Callback"),
        ([], [callback(on_curve=print)], "did you mean 'on_curves'"),
        ([], [callback(_on_step=print)], "_on_step would never be called; the nearest event here is on_curves"),
    ],
)
def test_what_is_no_callback_is_refused_before_a_folder_exists(listed, given, told, tmp_path):
    with pytest.raises(InputError, match=told):
        stormagents.train(SHORT | {"callbacks": listed}, tmp_path / "run", callbacks=given)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("event", "outcome"),
    [
        (lambda run: run.stop(), "finished"),
        (lambda run: signal.raise_signal(signal.SIGINT), "interrupted"),
        (lambda run: 1 / 0, "failed"),
    ],
)
def test_every_callback_hears_how_the_run_ended(event, outcome, tmp_path):
    heard = []
    listener = callback(on_curves=lambda run, *told: event(run), on_end=lambda run: heard.append(run.outcome))
    with contextlib.suppress(KeyboardInterrupt, ZeroDivisionError):
        stormagents.train(SHORT, tmp_path, quiet=True, callbacks=[listener])
    assert heard == [outcome]


def test_a_curve_that_is_named_like_a_formula_stays_text_across_a_resume(tmp_path):
    listener = callback(on_curves=lambda run, *told: [run.record(name, 2) for name in ("=1+1", "'quoted")])
    stormagents.train(SHORT | {"total_steps": 256}, tmp_path, quiet=True, callbacks=[listener])
    run = stormagents.resume(tmp_path, settings=["total_steps=512"], quiet=True, callbacks=[listener])
    assert "'=1+1" in progress(run)[0] and "=1+1" not in progress(run)[0]
    assert run.curves()["=1+1"] == run.curves()["'quoted"] == {256: 2, 512: 2}


def test_a_run_is_a_path_that_shows_its_curves(whole):
    assert isinstance(whole, Path) and pickle.loads(pickle.dumps(whole)) == Path(str(whole))
    assert list(whole.curves()["eval/win_rate_vs_random"]) == [512, 1024]
    assert whole._repr_png_().startswith(b"\x89PNG") and (whole / "best.safetensors")._repr_png_() is None
