"""The `nextterm` command. Each subcommand is the `command` of the module of its name in this folder."""

import importlib
import pkgutil
import sys
from typing import NoReturn

import click

from nextterm.core import InputError
from nextterm.long_integers import any_digits


class LazyGroup(click.Group):
    """Imports only the subcommand that is asked for, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Whatever is no command is a question, also when it comes through a pipe."""
        is_question = (
            args[0] not in (*self.list_commands(ctx), "--help", "--version")
            if args
            else not sys.stdin.isatty()
        )
        return super().parse_args(ctx, ["predict"] * is_question + args)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"nextterm: {message}", err=True)
    sys.exit(status)


@any_digits
def run(command: click.Command, args: list[str] | None = None) -> None:
    """Runs a command so that bad input ends in one line and status 2."""
    try:
        status = command.main(args, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), 2)
    except InputError as error:
        _fail(str(error), 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)
    except click.Abort:
        _fail("interrupted", 130)
    if isinstance(status, int) and status:
        sys.exit(status)


def main(args: list[str] | None = None) -> None:
    summary = "Predicts the next term of an integer sequence and says why. Try: nextterm 1 1 2 5 14 42 132"
    run(click.version_option(package_name="nextterm")(LazyGroup("nextterm", help=summary)), args)
