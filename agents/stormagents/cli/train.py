"""`stormenv train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common

SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as ppo.n_epochs=4.")
]


def command(
    config: Annotated[str | None, typer.Option(metavar="FILE", help="A YAML config, or a shipped one's name.")] = None,
    resume: Annotated[Path | None, typer.Option(metavar="DIR", help="Continue the run in this folder.")] = None,
    settings: SetOption = None,
    more_settings: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: a new runs/<config>-<time>]")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    trust: common.Trust = False,
) -> None:
    """Train an agent by self-play."""
    from stormagents.api import train as training
    from stormenv.io import InputError

    if more_settings and not settings:
        raise InputError(f"unexpected {more_settings[0]!r}; name a config with --config, and change keys with --set")
    changes = [*(settings or ()), *(more_settings or ())]
    if config is not None and resume is None:
        folder = training.train(config, out, settings=changes, quiet=quiet, trust=trust)
    elif resume is not None and config is None and out is None:
        folder = training.resume(resume, settings=changes, quiet=quiet, trust=trust)
    else:
        raise InputError("give either --config (and perhaps --out) for a new run, or --resume DIR")
    if not quiet:
        name = shlex.quote(str(folder))
        print(f"Finished. Next: `stormenv evaluate {name}`, or for the curves, `tensorboard --logdir {name}`.")
