"""From a config as a user wrote it to one that is checked, complete and ready to run."""

import copy
import dataclasses
import os
import pkgutil
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from stormagents.api import specs
from stormagents.baselines import default_opponents
from stormagents.imports import REFERENCE, find_attribute, importable
from stormagents.ppo.config import TaughtConfig
from stormagents.sb3.config import Sb3Config
from stormagents.td.config import TdConfig
from stormagents.training.config import CONFIG_FORMAT, SELF, PolicyConfig, RunConfig, own_word
from stormagents.training.learner import Learner, Setup, blaming
from stormagents.training.pinning import as_released, pinned
from stormagents.training.rewards import reward_function
from stormagents.training.run_folder import RunFolder
from stormagents.training.varying import checked_lists, variants
from stormenv import Game
from stormenv.core import registry
from stormenv.core.options import read_rules
from stormenv.io import (
    Document,
    InputError,
    SettingError,
    Settings,
    parse_yaml,
    read_yaml,
    require,
    short_repr,
    suggest,
    validate,
)

ALGORITHMS: dict[str, tuple[type[RunConfig], str]] = {
    "ppo": (TaughtConfig, "stormagents.ppo.teachers:TaughtPPO"),
    "td": (TdConfig, "stormagents.td.learner:TdLearner"),
    "sb3": (Sb3Config, "stormagents.sb3.learner:Sb3Learner"),
}
"""Each one's config, and its `Learner`, which is imported only once the config has passed."""

_OTHER_TOOLS_KEYS = {
    **dict.fromkeys(("n_timesteps", "total_timesteps", "timesteps"), "total_steps"),
    **dict.fromkeys(("env", "env_id"), "game"),
    **dict.fromkeys(("policy_kwargs", "net_arch"), "policy.hidden"),
    **dict.fromkeys(("normalize", "norm_reward"), "reward_scale"),
    "algo": "algorithm",
    "env_kwargs": "rules",
    "eval_freq": "evaluation.every",
    "n_eval_episodes": "evaluation.games",
    "save_freq": "checkpoint_every",
}

Source = str | os.PathLike[str] | Mapping[str, Any]


def shipped_configs() -> dict[str, Path]:
    """In a wheel they lie in the package, and in a checkout at its top."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_config(source: Source, settings: Sequence[str] = ()) -> Document:
    """A dict, a file or the name of a shipped config, with each `key.path=value` of `settings` applied."""
    if isinstance(source, Mapping):
        document, beside, is_of_a_run = Document(copy.deepcopy(dict(source))), Path(), False
    else:
        path = _find_config(Path(source).expanduser())
        document, beside, run = read_yaml(path), path.parent, RunFolder(path.parent)
        is_of_a_run = path == run.config and (run.versions.exists() or run.resume.exists())
    document.take_format(CONFIG_FORMAT)
    if is_of_a_run:
        document.data = as_released(document.data)
    _expand_rules(document, beside)
    for setting in settings:
        name, equals, value = setting.partition("=")
        key = tuple(part.strip() for part in name.split("."))
        if not equals or not all(key):
            raise InputError(f"--set takes key.path=value, not {short_repr(setting)}")
        document.put(key, parse_yaml(value, f"--set {name.strip()[:80]}", numbered=False))
        _expand_rules(document, Path())
    return document


def _find_config(path: Path) -> Path:
    if os.path.exists(path) or path.parent not in (Path(), Path("configs")):  # noqa: PTH110
        return path
    shipped = shipped_configs()
    if (name := path.name.lower().removesuffix(".yaml")) not in shipped:
        raise InputError(f"there is no file or shipped config called {path}; {suggest(name, shipped)}")
    return shipped[name]


def _expand_rules(document: Document, beside: Path) -> None:
    """A rules file is looked for beside the config, then from the current folder."""
    rules = document.data.get("rules")
    if isinstance(rules, str | os.PathLike):
        path = beside / rules if os.path.exists(beside / rules) else Path(rules)  # noqa: PTH110
        try:
            document.put(("rules",), read_rules(path))
        except InputError as error:
            raise document.error(("rules",), str(error).removeprefix("rules: ")) from None
    elif rules is None:
        document.data["rules"] = {}


def algorithm_of(document: Document) -> tuple[type[RunConfig], str]:
    """Its entry in `ALGORITHMS`, or the like for a user's own. The keys of other algorithms are refused."""
    name = str(document.data.get("algorithm", "ppo")).strip()
    if re.fullmatch(REFERENCE, name):
        entry = _users_learner(document, name).Config, name
    elif (name := name.lower()) in ALGORITHMS:
        entry = ALGORITHMS[name]
    else:
        raise document.error(("algorithm",), f"{short_repr(name)} is not an algorithm; {suggest(name, ALGORITHMS)}")
    for other, (model, _) in ALGORITHMS.items():
        for key in document.data:
            if key in model.model_fields and key not in entry[0].model_fields:
                raise document.error((key,), f"this is a key of `algorithm: {other}`, and {name} does not take it")
    document.data["algorithm"] = name
    return entry


def _users_learner(document: Document, name: str) -> type[Learner]:
    try:
        learner = find_attribute(name)
        require(isinstance(learner, type) and issubclass(learner, Learner), f"{name} is no stormagents.Learner")
        require(not learner.__abstractmethods__, f"{name} lacks {', '.join(sorted(learner.__abstractmethods__))}")
        require(issubclass(learner.Config, RunConfig), f"{name}.Config must extend the Config of its base class")
    except InputError as error:
        raise document.error(("algorithm",), str(error)) from None
    return learner


def _point_to_our_keys(document: Document, model: type[RunConfig]) -> None:
    """Refuse a key that is in the wrong section, or that goes by its name in RL Zoo, with the right one."""
    fields = model.model_fields
    sections = {
        name: type(field.default).model_fields for name, field in fields.items() if isinstance(field.default, Settings)
    }
    ours = {key: f"{name}.{key}" for name in reversed(sections) for key in sections[name]}
    ours |= {key: key for key in fields} | _OTHER_TOOLS_KEYS
    for name, value in document.data.items():
        inner = value if isinstance(value, dict) else {}
        if name not in fields and "n_timesteps" in inner:
            raise document.error((name,), "put the keys at the top, and name the game with `game`")
        if name == "policy" and isinstance(value, str):
            raise document.error((name,), "write it as `policy: {kind: mlp}`, or leave it out for the default network")
        strays = [(name, key) for key in inner if key not in sections.get(name, inner)] if name in fields else [(name,)]
        for key in strays:
            if key[-1] in ours:
                raise document.error(key, f"unknown key; did you mean {ours[key[-1]]!r}?")


def prepare(document: Document, *, fresh: bool = True, trust: bool = False) -> Setup:
    """Check all that can be checked before a run folder exists, and fill in each automatic value."""
    try:
        return _prepare(document, fresh, trust)
    except SettingError as fault:
        raise document.error(fault.key, str(fault)) from None


def _prepare(document: Document, fresh: bool, trust: bool) -> Setup:
    if fresh:
        document = Document(_with_importable_names(document.data), document.origins)
    model, learner_name = algorithm_of(document)
    _point_to_our_keys(document, model)
    config = validate(model, document)
    if fresh:
        _refuse_unloadable_code(config)
    with blaming("imports"):
        registry.import_games(config.imports)
    with blaming("game"):
        definition = registry.find_definition(config.game)
    options = validate(definition.options, document.part("rules"))
    with blaming("observation"):
        function = re.fullmatch(REFERENCE, config.observation.strip())
        game = Game(definition, options, "vector" if function else config.observation)
    config = config.model_copy(update={"vary": checked_lists(config, game)})
    games = variants(config, game)

    with blaming("reward"):
        reward_function(config.reward, game)
    for place, reference in enumerate(config.callbacks):
        with blaming("callbacks", place):
            find_attribute(reference)

    config = validate(model, Document(pinned(config.model_dump(mode="json"), lambda name: _newest(name, game))))
    defaults = [SELF] if game.cooperative else default_opponents(game)
    opponents = tuple(map(own_word, config.evaluation.opponents or defaults))
    config = config.model_copy(update={"evaluation": config.evaluation.model_copy(update={"opponents": opponents})})
    agents, first = {}, None
    for spec, key in config.agent_specs().items():
        with blaming(*key):
            agents[spec] = specs.load(spec, game, trust=trust)
    with blaming("init_from"):
        if fresh and config.init_from is not None and not (first := specs.checkpoint_of(config.init_from, game)):
            raise InputError(f"there is no checkpoint or run folder {short_repr(config.init_from)}")

    # Torch takes seconds to import, so the likelier mistakes are caught above.
    from stormagents.training import devices

    with blaming("device"):
        resolved: dict[str, Any] = {"device": devices.available(config.device)}
    resolved |= {
        "game": game.id,
        "rules": game.options_dict(),
        "observation": function[0] if function else game.encoding.name,
    }
    setup = Setup(config.model_copy(update=resolved), pkgutil.resolve_name(learner_name), game, games, agents, first)
    if fresh and (name := str(config.init_from).strip().lower()) in ("ppo", "expert"):
        with blaming("init_from"):
            setup = _from_the_newest_that_fits(setup, name)
    return dataclasses.replace(setup, config=setup.learner.prepare(setup))


def _with_importable_names(data: Any) -> Any:
    if isinstance(data, dict):
        return {_with_importable_names(key): _with_importable_names(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_with_importable_names, data))
    return importable(data) if isinstance(data, str) else data


def _refuse_unloadable_code(config: RunConfig) -> None:
    """A checkpoint names its network and its observation function, and whoever loads it must import them."""
    kind = config.policy.kind if isinstance(config, PolicyConfig) else ""
    for key, name in ((("observation",), config.observation), (("policy", "kind"), kind)):
        if name.strip().startswith("__main__:"):
            advice = "move it to a module (with %%writefile in a notebook), or train under `if __name__ == '__main__':`"
            raise SettingError(key, f"no other process could import {name} to load the checkpoints; {advice}")


def _newest(name: str, game: Game) -> str:
    """Where none fits the name stays, and is refused at its key when it is loaded."""
    return next(specs.bundled_versions(name, game))[0] if specs.has_bundled(game, name) else name


def _from_the_newest_that_fits(setup: Setup, name: str) -> Setup:
    """Where none does it is the newest, and the learner says what that needs."""
    starts = [
        dataclasses.replace(setup, config=setup.config.model_copy(update={"init_from": version}), init_from=checkpoint)
        for version, checkpoint in specs.bundled_versions(name, setup.game)
    ]
    return next(filter(setup.learner.can_start_from, starts), starts[0])
