"""Compares programs with the terms that their comments list."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from nextterm.core import InputError
from nextterm.formats.programs import ProgramFile
from nextterm.formats.terms import quoted
from nextterm.loda.kernel.codes import Status
from nextterm.loda.machine import Machine
from nextterm.loda.program import label
from nextterm.loda.syntax import parse

Outcome = Literal["ok", "wrong", "limit", "error"]


@dataclass(frozen=True)
class Verdict:
    number: int
    outcome: Outcome
    reason: str = ""

    def __str__(self) -> str:
        return f"{label(self.number)} {self.outcome}" + (f": {self.reason}" if self.reason else "")


def _check(file: ProgramFile, machine: Machine) -> tuple[Outcome, str]:
    try:
        program, listed = parse(file.text), file.listed_terms
    except InputError as error:
        return "error", str(error)
    if not listed:
        return "error", "no comment lists its terms"
    result = machine.evaluate(program, len(listed))
    for n, (computed, expected) in enumerate(zip(result.terms, listed), program.offset):
        if computed != expected:
            return "wrong", f"a({n}) is {quoted(str(computed))}, but {quoted(str(expected))} is listed"
    if result.status == Status.OK:
        return "ok", ""
    return "limit" if result.status.is_limit else "error", result.message


def check_programs(files: Iterable[ProgramFile], machine: Machine) -> Iterator[Verdict]:
    """A wrong term counts before a failure that follows it."""
    for file in files:
        yield Verdict(file.number, *_check(file, machine))
