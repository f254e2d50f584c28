"""The `nextterm` command. Each subcommand is the `command` of the module of its name in this folder."""

import atexit
import copy
import gc
import importlib
import io
import os
import pkgutil
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from nextterm.core import InputError
from nextterm.long_integers import any_digits

_CLOSED_PIPE = 141  # what a shell reports for a tool that SIGPIPE has ended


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
        if is_question or args[:1] == ["predict"]:
            # One row gains nothing from more threads, and their spinning delays the process that helps a first one.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return super().parse_args(ctx, ["predict"] * is_question + args)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller has closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A letter that the terminal's code page lacks is shown as an escape, as on standard error.
        sys.stdout.reconfigure(errors="backslashreplace")


def _exit(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(f"nextterm: {message}", err=True)
    _exit(status)


def _guarded(command: click.Command) -> click.Command:
    """Click would take an EOFError for Ctrl-C, and give a closed pipe the status of a failure."""

    def invoke(ctx: click.Context) -> Any:
        try:
            status = command.invoke(ctx)
            sys.stdout.flush()
            return status
        except BrokenPipeError:
            _exit(_CLOSED_PIPE)
        except EOFError as error:
            raise InputError(f"a file is empty or cut short ({error})") from None

    guarded = copy.copy(command)
    guarded.invoke = invoke  # type: ignore[method-assign]
    return guarded


@any_digits
def run(command: click.Command, args: list[str] | None = None) -> None:
    """Runs a command so that bad input ends in one line and status 2."""
    _prepare_streams()
    try:
        status = _guarded(command).main(args, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), 2)
    except InputError as error:
        _fail(str(error), 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)
    except MemoryError:
        _fail("out of memory", 2)
    except click.Abort:
        _fail("interrupted", 130)
    if isinstance(status, int) and status:
        sys.exit(status)


def main(args: list[str] | None = None) -> None:
    if args is None:
        # Looking for garbage among the imports, and again on leaving, took a sixth of an easy question's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    summary = "Predicts the next term of an integer sequence and says why. Try: nextterm 1 1 2 5 14 42 132"
    run(click.version_option(package_name="nextterm")(LazyGroup("nextterm", help=summary)), args)
