"""The `stormenv` command. Each module here with a `command` function is the subcommand of that name.

A command imports what it runs inside its function, so that `--help` is quick.
"""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import typer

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
        app.command(_module.name)(_command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2 and one message."""
    try:
        app(arguments, prog_name="stormenv")
    except (ValueError, OSError, FloatingPointError) as error:
        from stormenv.io import InputError

        if not isinstance(error, InputError | OSError | FloatingPointError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
