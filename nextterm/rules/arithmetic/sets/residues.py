"""Conditions on residues, and on strings of digits."""

import math
from collections.abc import Iterator

import numpy as np

from nextterm.classics import digits
from nextterm.rules.arithmetic.expressions import Among, Call, Expression, N, Not, apply
from nextterm.rules.arithmetic.functions import in_base
from nextterm.rules.arithmetic.sets.screens import Sample, Screen

MODULI = np.array([*range(2, 101), 104, 105, 112, 120, 125, 128, 132, 140, 144, 168, 210, 240, 256])[:, None]
_BASES = np.arange(2, 11)[:, None, None]
_PLACES = _BASES ** np.arange(16)


def residue_screen(members: np.ndarray) -> Screen:
    rows = np.arange(len(MODULI))[:, None]
    taken = np.zeros((len(MODULI), MODULI.max()), dtype=bool)
    taken[rows, members.astype(np.int64) % MODULI] = True
    moduli, counts = MODULI[:, 0], taken.sum(axis=1)
    fewer = np.minimum(counts, moduli - counts)
    costs = 2 + np.log2(moduli) + fewer * np.log2(math.e * moduli / np.maximum(fewer, 1))

    def condition(index: int) -> Expression:
        modulus = int(moduli[index])
        mostly = 2 * counts[index] > modulus
        among = Among(N % modulus, tuple(np.flatnonzero(taken[index, :modulus] != mostly).tolist()))
        return Not(among) if mostly else among

    # With nearly as many residues as members, the next member would have a new one.
    costs[(fewer == 0) | (2.5 * counts > len(members) + 3)] = np.inf
    return Screen(costs, lambda others: taken[rows, others.numbers.astype(np.int64) % MODULI], condition)


def _pair_counts(numbers: np.ndarray) -> np.ndarray:
    """[100*(base - 2) + two digits read in that base, number]: how often they occur, in the last 17 digits."""
    prefixes = numbers.astype(np.int64)[:, None] // _PLACES
    codes = (100 * (_BASES - 2) + prefixes % _BASES**2) * len(numbers) + np.arange(len(numbers))[:, None]
    counted = np.asarray(codes[prefixes >= _BASES], np.int64)
    return np.bincount(counted, minlength=900 * len(numbers)).reshape(900, -1)


def digit_pair_screens(sample: Sample) -> Iterator[Screen]:
    """Two digits that occur side by side in every member, and that its neighbours may lack."""
    counts = _pair_counts(sample.numbers)
    least, same = counts.min(axis=1), counts.min(axis=1) == counts.max(axis=1)
    rows = np.flatnonzero((least > 0) | (same & (np.arange(900) < 4)))  # in binary, absence tells too

    def count(index: int, argument: Expression) -> Expression:
        base, pair = divmod(int(rows[index]) + 200, 100)
        return Call(in_base(digits.digit_pair_count, base, *divmod(pair, base)), argument)

    if not len(rows):
        return
    costs, wanted = np.full(len(rows), 12.0), least[rows, None]
    for sign, test, valid in (("=", np.equal, same[rows]), (">=", np.greater_equal, ~same[rows])):
        yield Screen(
            np.where(valid, costs, np.inf),
            lambda others, test=test: test(_pair_counts(others.numbers)[rows], wanted),  # type: ignore[misc]
            lambda index, sign=sign: apply(sign, count(index, N), int(wanted[index, 0])),  # type: ignore[misc]
        )
    if (rows >= 100).any():
        for step in (-1, 1):
            yield Screen(
                np.where(_pair_counts(sample.numbers + step)[rows].any(axis=1), np.inf, 4),
                lambda others, step=step: _pair_counts(others.numbers + step)[rows] == 0,  # type: ignore[misc]
                lambda index, step=step: apply("=", count(index, N + step), 0),  # type: ignore[misc]
            )
