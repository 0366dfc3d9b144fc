"""The `stormenv` command. Each module here with a `command` function is the subcommand of that name.

A command imports what it runs inside its function, so that `--help` is quick.
"""

import importlib
import pkgutil
from collections.abc import Sequence

from stormagents.cli.ending import exit_silently, reporting_errors
from stormagents.signals import on_stop_signals

with on_stop_signals(exit_silently):  # these imports take long enough for a Ctrl-C to land in them
    import typer

    app = typer.Typer(
        help="Train, evaluate and play agents for royale, chasers and riders.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for _module in pkgutil.iter_modules(__path__):
        _names = vars(importlib.import_module(f"{__name__}.{_module.name}"))
        if "command" in _names:
            app.command(_module.name, cls=_names.get("Command"))(reporting_errors()(_names["command"]))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command."""
    with on_stop_signals(exit_silently):
        app(arguments, prog_name="stormenv")
