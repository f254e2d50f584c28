"""The order of the search, and when it stops."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from nextterm.core import InputError
from nextterm.formula.bank import BLOCK, Bank
from nextterm.formula.examples import Examples, Rounding
from nextterm.formula.expression import BITS_A_SIZE, Expression
from nextterm.formula.findings import RIVAL_BITS, Findings, Formula
from nextterm.formula.implicit import solved_equations
from nextterm.formula.operations import OPERATIONS, Functions, choose_operations
from nextterm.formula.screening import Lead, Screen, misfits, polynomial_bases
from nextterm.long_integers import any_digits

BANK_ROWS = 300_000
LARGE_BANK_ROWS = 2_000_000
LONG_SEARCH = 30.0  # seconds from which the large bank and RnnWalker are worth their time
ENUMERATION_SHARE = 0.8
UNSTORED_SIZES = 2  # beyond the last size in the bank
LARGEST_SIZE = 200
ANCESTORS = 100
EQUATIONS_AT_SIZE = 6


def _leads(screen: Screen, findings: Findings, size: int) -> Iterator[list[Lead]]:
    """All screenings of the bank as it stands, the cheapest first."""
    bank, frames, examples = screen.bank, screen.outer_frames(), findings.examples
    all_screens = examples.screens()

    def screens() -> list[Rounding]:
        return all_screens[: findings.roundings_sought]

    if examples.are_whole and OPERATIONS["mod"] in bank.operations:
        for expression in screen.remainders(examples.targets[examples.screened]):
            findings.offer_as_it_is(expression)
    for frame in frames:
        yield from (screen.alone(frame, bounds) for bounds in screens())
    polynomials = polynomial_bases(examples.variables)
    if size == 1:
        yield from (screen.sums((), bounds, polynomials[:8], bank.count) for bounds in screens())
    if size < 3:
        return
    for frame in frames:
        for bounds in screens():
            yield from screen.paired(frame, bounds, min(bank.count, BLOCK // (1 if not frame else 3)))
    if size in (4, 5):
        singles = [(bank.expression(row),) for row in range(min(bank.count_up_to(size - 1), 150))]
        for frame in frames[:2]:
            bases = singles + polynomials if size == 5 else singles
            yield from (screen.sums(frame, bounds, bases, min(bank.count, 3000)) for bounds in screens())
    if size >= 6:
        for frame in screen.deeper_frames():
            for bounds in screens():
                yield screen.alone(frame, bounds)
                yield from screen.paired(frame, bounds, min(bank.count, 400))


def _enumerate(bank: Bank, findings: Findings, is_late: Callable[[], bool], thorough: bool) -> bool:
    """Goes through the sizes, and tells whether a simpler formula than the best is no longer to be expected."""
    examples, unstored = findings.examples, 0
    bounds = examples.screens()[-1]
    for size in range(1, min(findings.max_size * 3, 100)):
        before = findings.least_bits
        for block in bank.matches(size, bounds.low, bounds.high):
            for expression in block:
                findings.offer_as_it_is(expression)
            if is_late():
                return False
        if size == EQUATIONS_AT_SIZE and (thorough or not findings.is_supported(before)):
            for solutions in solved_equations(examples):
                for expression in solutions:
                    findings.offer_as_it_is(expression)
        if bank.is_full:
            unstored += 1
        else:
            bank.grow(size, is_late)
            for leads in _leads(Screen(bank), findings, size):
                for lead in leads:
                    findings.follow(lead)
                if is_late():
                    return False
                if not thorough and size >= 6 and findings.is_supported(2 * findings.least_bits):
                    return True
        best = findings.least_bits
        # The longer the best formula is, the further a simpler one is sought.
        is_steady = findings.is_supported(best) and best == before and (best <= 5 * size or size >= 6)
        settled = best <= BITS_A_SIZE * size or is_steady
        if settled and size >= 3 and not thorough:
            return True
        if unstored == UNSTORED_SIZES:
            break
    return False


def _nearest(bank: Bank, examples: Examples) -> list[Expression]:
    """The expressions of which a*g + b is closest to the outputs, for their size."""
    targets = examples.targets[examples.screened]
    room = np.ptp(targets) or 1.0
    errors = misfits(bank.values[: 3 * BLOCK], targets - room, targets + room)
    merits = len(targets) / 2 * np.log2(errors + 1e-24) + 2 * BITS_A_SIZE * bank.sizes[: len(errors)]
    return [*examples.variables, *(bank.expression(row) for row in np.argsort(merits)[:ANCESTORS].tolist())]


@any_digits
def find_formula(
    inputs: Iterable[Any],
    outputs: Iterable[Any],
    *,
    seconds: float = 5.0,
    ops: str | Iterable[str] | None = None,
    functions: Functions = (),
    max_size: int = 60,
    names: Sequence[str] | None = None,
    thorough: bool = False,
    seed: int = 0,
) -> list[Formula]:
    """The distinct formulas that fit, simplest first; or, if none does, the closest one.

    An input is a number or a list of numbers. `ops` chooses among the built-in operations, and `functions`
    adds the caller's own. `max_size` counts operations, variables and constants. The search ends once the
    examples support a formula, unless it is `thorough`, and at the latest after `seconds`.
    """
    started = time.monotonic()
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be a positive number, not {seconds}")
    if not 1 <= max_size <= LARGEST_SIZE:
        raise InputError(f"the greatest size must be from 1 to {LARGEST_SIZE}, not {max_size}")

    def is_late(share: float = ENUMERATION_SHARE) -> bool:
        return time.monotonic() - started > share * seconds

    with np.errstate(all="ignore"):
        examples, operations = Examples(inputs, outputs, names), choose_operations(ops, functions)
        findings = Findings(examples, operations, max_size, math.inf if thorough else RIVAL_BITS)
        findings.follow(Lead((), ()))
        capacity = LARGE_BANK_ROWS if seconds >= LONG_SEARCH else BANK_ROWS
        bank = Bank(examples.variables, examples.columns[:, examples.screened], operations, capacity)
        if not _enumerate(bank, findings, is_late, thorough) and (
            thorough or findings.least_bits == math.inf
        ):
            from nextterm.formula.evolution import Evolution

            ancestors = _nearest(bank, examples)
            for ancestor in [1, *ancestors[: len(examples.variables) + 10]]:
                findings.approximate(ancestor)
            for _ in Evolution(findings, ancestors, seed, learning=seconds >= LONG_SEARCH).generations():
                if is_late(0.97) or (findings.is_supported(findings.least_bits) and not thorough):
                    break
        return findings.formulas()
