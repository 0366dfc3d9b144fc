"""The `stormenv` command. Each module here with a `command` function is the subcommand of that name.

A command imports what it runs inside its function, so that `--help` is quick.
"""

import importlib
import pkgutil
from collections.abc import Sequence

import typer

from stormagents.cli.ending import ending_plainly

app = typer.Typer(
    help="Train, evaluate and play agents for royale, chasers and riders.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _commands() -> None:
    pass


for _module in pkgutil.iter_modules(__path__):
    if _command := getattr(importlib.import_module(f"{__name__}.{_module.name}"), "command", None):
        app.command(_module.name)(ending_plainly()(_command))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command."""
    app(arguments, prog_name="stormenv")
