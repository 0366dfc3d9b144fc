"""From a config as a user wrote it to one that is checked, complete and ready to run."""

import copy
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from stormagents.agent import Agent, MixedAgent
from stormagents.api import specs
from stormagents.baselines import scripts_for
from stormagents.cluster import own_cores
from stormagents.ppo.buffer import columns
from stormagents.training.config import CONFIG_FORMAT, PAST, SELF, Config, own_word
from stormenv import Batch, Game
from stormenv.core import registry
from stormenv.core.options import read_rules
from stormenv.io import Document, InputError, Key, parse_yaml, read_yaml, shown, suggest, validate

if TYPE_CHECKING:
    from stormagents.ppo.trainer import Setup

MOST_ROLLOUT_BYTES = 4 * 2**30

Source = str | os.PathLike[str] | Mapping[str, Any]
Result = TypeVar("Result")


def shipped_configs() -> dict[str, Path]:
    """In a wheel they lie in the package, and in a checkout at its top."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_config(source: Source, settings: Sequence[str] = ()) -> Document:
    """A dict, a file or the name of a shipped config, with each `key.path=value` of `settings` applied."""
    if isinstance(source, Mapping):
        document, beside = Document(copy.deepcopy(dict(source))), Path()
    else:
        path = _find_config(Path(source).expanduser())
        document, beside = read_yaml(path), path.parent
    document.take_format(CONFIG_FORMAT)
    _expand_rules(document, beside)
    for setting in settings:
        name, equals, value = setting.partition("=")
        key = tuple(part.strip() for part in name.split("."))
        if not equals or not all(key):
            raise InputError(f"--set takes key.path=value, not {shown(setting)}")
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
        document.put(("rules",), _blaming(document, ("rules",), lambda: read_rules(path)))
    elif rules is None:
        document.data["rules"] = {}


def prepare(document: Document, *, fresh: bool = True) -> "Setup":
    """Check all that can be checked before a run folder exists, and fill in each automatic value."""
    config = validate(Config, document)
    _blaming(document, ("imports",), lambda: registry.import_games(config.imports))
    definition = _blaming(document, ("game",), lambda: registry.find_definition(config.game))
    options = validate(definition.options, document.part("rules"))
    game = _blaming(document, ("observation",), lambda: Game(definition, options, config.observation))

    def at_table_of(count: int) -> Game:
        changed = validate(definition.options, Document(game.options_dict() | {"num_players": count}))
        return Game(definition, changed, config.observation)

    tables = _blaming(document, ("players",), lambda: [at_table_of(count) for count in config.players or ()]) or [game]
    _check_sizes(document, config, game, len(tables))
    if not config.shaping.is_zero and definition.potential is None:
        raise document.error(("shaping",), f"{game.id} has no potential to shape with")

    judges = tuple(map(own_word, config.evaluation.opponents or _default_judges(game)))
    wanted: dict[str, Key] = {spec: ("evaluation", "opponents") for spec in judges if spec != SELF}
    wanted |= {spec: ("opponents", spec) for spec in config.opponents if spec not in (SELF, PAST)}
    agents = {spec: _load(document, key, spec, game) for spec, key in wanted.items()}

    # Torch takes seconds to import, so the likelier mistakes are caught above.
    from stormagents.nets.networks import build_network
    from stormagents.ppo.trainer import Setup

    _blaming(document, ("policy", "kind"), lambda: build_network(game, config.policy))
    device = _blaming(document, ("device",), lambda: _device(config.device))
    resolved = {
        "game": game.id,
        "rules": game.options_dict(),
        "observation": game.encoding.name,
        "device": device,
        "threads": config.threads or own_cores(),
        "precision": _precision(device) if config.precision == "auto" else config.precision,
        "reward_scale": config.reward_scale or _reward_scale(game),
        "evaluation": config.evaluation.model_copy(update={"opponents": judges}),
    }
    first = _blaming(document, ("init_from",), lambda: _first_weights(config, game)) if fresh else None
    return Setup(config.model_copy(update=resolved), game, tables, agents, _teacher(document, config, game), first)


def _blaming(document: Document, key: Key, work: Callable[[], Result]) -> Result:
    try:
        return work()
    except InputError as error:
        raise document.error(key, str(error).removeprefix(f"{key[-1]}: ")) from None


def _load(document: Document, key: Key, spec: str, game: Game) -> Agent:
    return _blaming(document, key, lambda: specs.load(spec, game))


def _default_judges(game: Game) -> list[str]:
    return [SELF] if game.cooperative else [name.removesuffix("-v0") for name in scripts_for(game)]


def _check_sizes(document: Document, config: Config, game: Game, tables: int) -> None:
    if config.ppo.n_envs < tables:
        raise document.error(("ppo", "n_envs"), "there must be at least one game for each of `players`")
    each = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in columns(game).values())
    if (needed := each * config.buffer_size) > MOST_ROLLOUT_BYTES:
        message = f"a rollout would take {needed / 2**30:.1f} GiB, over the limit of {MOST_ROLLOUT_BYTES >> 30}"
        raise document.error(("ppo", "n_steps"), f"{message}; lower n_steps or n_envs")


def _teacher(document: Document, config: Config, game: Game) -> MixedAgent | None:
    if config.imitation.weight.is_zero:
        return None
    teacher = _load(document, ("imitation", "teacher"), config.imitation.teacher, game)
    if not isinstance(teacher, MixedAgent):
        raise document.error(("imitation", "teacher"), "it must be a scripted player, `optimal` or a checkpoint")
    return teacher


def _first_weights(config: Config, game: Game) -> dict[str, Any] | None:
    if config.init_from is None:
        return None
    checkpoint = specs.checkpoint_of(config.init_from, game)
    if checkpoint is None:
        raise InputError(f"there is no checkpoint or run folder {shown(config.init_from)}")
    theirs = (checkpoint.facts.encoding, checkpoint.facts.architecture)
    if theirs == (game.encoding.name, config.policy):
        return checkpoint.network(game, trust=True).state_dict()
    from stormagents.nets.widening import can_widen, widened

    if theirs[1] != config.policy or not can_widen(checkpoint, game):
        raise InputError(f"it needs `observation: {theirs[0]}` and `policy: {theirs[1].model_dump(mode='json')}`")
    return widened(checkpoint, game)


def _device(name: str) -> str:
    import torch

    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    gpus = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    kind, _, index = name.partition(":")
    if int(index or 0) >= gpus[kind]:
        raise InputError(f"torch finds no {name} device on this machine")
    return name


def _precision(device: str) -> str:
    """bfloat16 on a CPU that has instructions for it, where it is several times faster."""
    import torch

    native = device == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bfloat16" if native else "float32"


def _reward_scale(game: Game) -> float:
    """Competitive returns lie within 1 already. A team's score is brought near that by the best of random play."""
    if not game.cooperative:
        return 1.0
    batch, agent = Batch(game, 256, autoreset=False, purpose="scale"), specs.load("random", game)
    largest = 1.0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        largest = max(largest, float(np.abs(batch.step(agent.act_batch(batch, rows), rows).rewards).max()))
    return 2.0 ** -round(math.log2(largest))
