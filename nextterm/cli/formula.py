"""`nextterm formula`: the formula that turns inputs into outputs."""

import json
import math
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from nextterm.cli._paths import INPUT_FILE
from nextterm.core import InputError, Number
from nextterm.files import STANDARD_STREAM, refuse_overwriting
from nextterm.formula import Formula, find_formula
from nextterm.formula.examples import Point, read_points
from nextterm.formula.operations import OPERATIONS
from nextterm.formula.table import read_table

_LONG = 10**12


def _parse(text: str, option: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        raise InputError(
            f"{option} is not JSON; write a list such as [1, 2, 3] or [[1, 2], [3, 4]]"
        ) from None


def _plainest(value: Number | float | None) -> Number | float | None:
    """A fraction as a decimal, if that is exact."""
    is_short = isinstance(value, Fraction) and abs(value) < _LONG and Fraction(repr(float(value))) == value
    return float(value) if value and is_short else value


def _in_json(value: Number | float | None) -> str | float | None:
    """Readers of JSON round long numbers, so those are strings."""
    if isinstance(value, Fraction) and abs(value) < _LONG:
        return float(value)
    return str(value) if isinstance(value, int | Fraction) else value


def _entry(formula: Formula, points: list[Point] | None, with_steps: bool) -> dict[str, Any]:
    error = formula.error if math.isfinite(formula.error) else None
    entry: dict[str, Any] = {"formula": formula.formula, "exact": formula.exact, "error": error}
    if points is not None:
        values = [_plainest(formula(*point)) for point in points]
        entry["values"] = list(map(_in_json, values))
    if with_steps:
        entry["steps"] = formula.steps
    if formula.warning:
        entry["warning"] = formula.warning
    return entry


def _show(formula: Formula, points: list[Point], with_steps: bool) -> None:
    click.echo(f"{formula}" if formula.exact else f"{formula}  # root mean square error {formula.error:.4g}")
    for step in formula.steps if with_steps else ():
        click.echo(f"    {step}")
    for point in points:
        where = ", ".join(f"{name} = {value}" for name, value in zip(formula.variables, point))
        click.echo(
            f"    at {where}: {'undefined' if (value := _plainest(formula(*point))) is None else value}"
        )


@click.command(context_settings={"show_default": True})
@click.argument("file", required=False, type=INPUT_FILE)
@click.option("-i", "--inputs", metavar="JSON", help="A list of numbers, or of lists of numbers.")
@click.option("-o", "--outputs", metavar="JSON", help="A list of numbers, one for each input.")
@click.option("--at", metavar="JSON", help="More inputs, at which to evaluate each formula.")
@click.option("--seconds", type=float, default=5.0, help="The longest that the search may take.")
@click.option(
    "--ops", metavar="LIST", help=f"The operations to use, by sign or name: {', '.join(OPERATIONS)}."
)
@click.option("--max-size", default=60, help="The most operations, variables and constants in a formula.")
@click.option("--all", "thorough", is_flag=True, help="Use all the time, and list longer formulas too.")
@click.option("--steps", "with_steps", is_flag=True, help="Also write each formula as a chain of steps.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    file: Path | None,
    inputs: str | None,
    outputs: str | None,
    at: str | None,
    with_steps: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the formula that turns inputs into outputs.

    Give them with -i and -o, or as a CSV FILE whose last column holds the outputs.
    """
    refuse_overwriting([STANDARD_STREAM], [file])
    if file and inputs is None and outputs is None:
        given, results, names = read_table(file)
    elif not file and inputs is not None and outputs is not None:
        given, results, names = _parse(inputs, "-i"), _parse(outputs, "-o"), None
    else:
        raise InputError("give both -i and -o, or else a CSV file")
    known, points = read_points(given), None
    if at is not None and known:
        asked = _parse(at, "--at")
        points = read_points(asked if isinstance(asked, list) else [asked], "--at point", len(known[0]))
    formulas = find_formula(known, results, names=names, **settings)
    if not formulas[0].exact:
        click.echo("nextterm: no formula that fits was found; this is the closest", err=True)
    if formulas[0].warning:
        click.echo(f"nextterm: warning: {formulas[0].warning}", err=True)
    if as_json:
        click.echo(json.dumps({"formulas": [_entry(each, points, with_steps) for each in formulas]}))
    else:
        for formula in formulas:
            _show(formula, points or [], with_steps)
