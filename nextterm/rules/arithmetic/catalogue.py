"""A catalogue of simple formulas in n, with fingerprints of their values by which the terms find them.

A formula has two fingerprints on each window of indices. The additive one is linear in the values and ignores
any added p*n + q. The multiplicative one is linear in their logarithms and ignores a constant factor. So the
fingerprint of a sum or a product of two formulas follows from theirs, and a search can meet in the middle.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice, takewhile
from operator import is_not
from typing import Any, NamedTuple

import numpy as np

from nextterm.classics import CLASSICS, OutOfReach
from nextterm.rules.arithmetic.convolution import Convolution
from nextterm.rules.arithmetic.expressions import Call, Expression, N, Number, Operation, apply, call
from nextterm.rules.arithmetic.functions import common_functions, named
from nextterm.rules.arithmetic.stored import stored

WINDOWS = (range(10, 34), range(6, 18), range(3, 10), range(2, 9), range(1, 7), range(1, 6))
MISSING = 0  # the fingerprint of what has none
LOG_SCALE = 2.0**40  # multiplicative fingerprints are stored as whole multiples of its inverse


@cache
def _weights(window: range) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(len(window))
    additive = np.diff(np.pad(random.integers(1 << 62, size=len(window) - 2), 2), 2)
    return additive, np.diff(np.pad(random.random(len(window) - 1), 1))


def fingerprints(residues: np.ndarray, logarithms: np.ndarray, window: range) -> np.ndarray:
    """[kind, ...] from values on the window: modulo 2^64, and as logarithms of their sizes."""
    additive, multiplicative = _weights(window)
    scaled = np.rint(logarithms @ multiplicative * LOG_SCALE)
    return np.array([residues @ additive, np.where(np.isnan(scaled), MISSING, scaled).astype(np.int64)])


def digest(values: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    residues = np.array([value % (1 << 64) for value in values], dtype=np.uint64).view(np.int64)
    return residues, np.array([math.log(abs(value)) if value else math.nan for value in values])


@cache
def _small() -> list[Expression]:
    """Functions of n with small values."""
    names = "isprime least_of_signature middle_divisor kempner composite semiprime squarefree triangular"
    functions = [*common_functions(), *map(named, names.split())]
    return [N, N + 1, N**2, *(Call(function, N) for function in functions)]


@cache
def _large() -> list[Expression]:
    names = "factorial fibonacci lucas catalan partitions primorial central_binomial bell self_power repunit"
    return [*(Number(base) ** N for base in (2, 3, 4, 10)), N**3, *map(call, names.split())]


@cache
def _plain_arguments() -> list[Expression]:
    linear = [N + 1, N - 1, N + 2, 2 * N, 2 * N + 1, 2 * N - 1, 3 * N, 3 * N + 1, 3 * N + 2, 4 * N, 4 * N + 1]
    return [N, *linear, N**2, N // 2, (N + 1) // 2, call("prime"), call("prime") + 1, call("prime") - 1]


@cache
def _arguments() -> list[Expression]:
    linear = [a * N + b for a in (3, 4, 5, 6, 8, 10) for b in (-1, 0, 1, 3)]
    squares = [
        N**2 + 1,
        N**2 - 1,
        N**2 + N,
        N**2 + N + 1,
        N**3 + 1,
        call("prime") ** 2,
        2 * call("prime") + 1,
    ]
    neighbours = [
        call("prime") + call("prime", N + 1),
        call("prime") + 2,
        call("prime") * call("prime", N + 1),
    ]
    beside = [each + step for each in _large()[:6] for step in (1, -1)]
    with_n = [apply(sign, N, each) for each in _small()[3:15] for sign in "+-*"]
    less_n = [call(name) - N for name in ("prime", "reverse")]
    found = [*_small(), *_large(), *linear, *squares, *neighbours, *beside, *with_n, *less_n]
    return [each for each in dict.fromkeys(found) if each not in _plain_arguments()]


@cache
def partners() -> list[Expression]:
    """What a formula of the catalogue may be added to or multiplied by."""
    moved = [N + 1, N - 1, 2 * N, call("prime")]
    nearby = [Call(function, argument) for function in common_functions()[:14] for argument in moved]
    return [Number(1), N - 1, N + 2, 2 * N + 1, 2 * N - 1, *_small(), *_large(), *nearby]


@dataclass(frozen=True)
class _Section:
    """The formulas make(left, right) for each pair. `on_arrays` gives their values from small values."""

    make: Callable[[Any, Expression], Expression]
    lefts: Sequence[Any]
    rights: Sequence[Expression]
    on_arrays: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None

    def __len__(self) -> int:
        return len(self.lefts) * len(self.rights)


def _convolve(left: np.ndarray, right: np.ndarray, over_divisors: bool) -> np.ndarray:
    total = np.zeros(np.broadcast_shapes(left.shape, right.shape), dtype=np.int64)
    for k in range(1, total.shape[-1] + 1):
        target = total[..., k - 1 :: k if over_divisors else 1]
        target += left[..., k - 1 : k] * right[..., : target.shape[-1]]
    return total


@cache
def _sections() -> list[_Section]:
    classics = [named(classic.name) for classic in CLASSICS.values()]
    cheap = [*common_functions(), named("isprime"), named("least_of_signature"), named("middle_divisor")]
    pairs = [*_small(), *map(Number, (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12))]
    pairs += [call(name, N + 1) for name in ("prime", "sigma", "phi", "tau")] + [
        call("fibonacci"),
        Number(2) ** N,
    ]
    operations: dict[str, Callable[..., Any]] = {
        "*": np.multiply,
        "+": np.add,
        "-": np.subtract,
        "//": np.floor_divide,
        "%": np.mod,
        "gcd": np.gcd,
        "lcm": np.lcm,
        "xor": np.bitwise_xor,
        "bitand": np.bitwise_and,
        "max": np.maximum,
        "min": np.minimum,
        "distance": lambda a, b: abs(a - b),
    }
    return [
        _Section(Call, classics, _plain_arguments()),
        _Section(Call, cheap, _arguments()),
        _Section(
            partial(apply, "%"),
            [call(each.name) for each in classics],
            [N, call("prime"), *map(Number, range(2, 11))],
        ),
        *(_Section(partial(apply, sign), pairs, pairs, compute) for sign, compute in operations.items()),
        _Section(lambda a, b: a / apply("gcd", a, b), pairs, pairs, lambda a, b: a // np.gcd(a, b)),
        *(
            _Section(
                partial(Convolution, over_divisors=flag), pairs, pairs, partial(_convolve, over_divisors=flag)
            )
            for flag in (True, False)
        ),
    ]


@lru_cache(maxsize=1 << 12)
def formula(index: int) -> Expression:
    for section in _sections():
        if index < len(section):
            left, right = divmod(index, len(section.rights))
            return section.make(section.lefts[left], section.rights[right])
        index -= len(section)
    raise IndexError(index)


class _Digests(NamedTuple):
    """[formula, n - 1], as `digest` gives them."""

    residues: np.ndarray
    logarithms: np.ndarray
    known: np.ndarray

    def on(self, window: range) -> np.ndarray:
        """[kind, formula]"""
        residues, logarithms, known = (each[:, window.start - 1 : window.stop - 1] for each in self)
        return fingerprints(residues, logarithms, window) * known.all(axis=1)


class _Values:
    """Those of formulas, for the longest window or for all the others. Many share an argument, or its values."""

    def __init__(self, for_longest: bool) -> None:
        self.for_longest, self.indices = for_longest, range(1, WINDOWS[0 if for_longest else 1].stop)
        self.of_part = cache(lambda part: [_or_none(part.at, n) for n in self.indices])
        self.of_function = cache(lambda function: cache(partial(_or_none, function.at)))

    def _each(self, expression: Expression, first: int = 0) -> Iterable[int | None]:
        match expression:
            case Call(function, argument):
                return map(self.of_function(function), self.of_part(argument)[first:])
            case Operation("%", left, right):
                pairs = zip(self.of_part(left)[first:], self.of_part(right)[first:])
                return (None if value is None or not modulus else value % modulus for value, modulus in pairs)
        return self.of_part(expression)[first:]

    def of(self, expression: Expression) -> list[int | None]:
        """None from the first value on that is out of reach, unless that is one of the first two."""
        each = iter(self._each(expression))
        values = [*islice(each, 2), *takewhile(partial(is_not, None), each)]
        return values + [None] * (len(self.indices) - len(values))

    def digests(self, expressions: Sequence[Expression]) -> _Digests:
        # Much work can lie between the first values and the end of a function's reach.
        table = [
            [None] * len(self.indices) if self.for_longest and None in self._each(each, -1) else self.of(each)
            for each in expressions
        ]
        residues, logarithms = digest([value or 0 for values in table for value in values])
        known = np.array([[value is not None for value in values] for values in table])
        return _Digests(residues.reshape(known.shape), logarithms.reshape(known.shape), known)


def _or_none(compute: Callable[[int], int], n: int | None) -> int | None:
    try:
        return None if n is None else compute(n)
    except OutOfReach:
        return None


@lru_cache(maxsize=1)
def _section_tables(for_longest: bool) -> list[tuple[_Digests, np.ndarray]]:
    """Each section's digests and costs."""
    exact, tables = _Values(for_longest), []
    for section in _sections():
        if section.on_arrays is None:
            formulas = [section.make(left, right) for left in section.lefts for right in section.rights]
            tables.append((exact.digests(formulas), np.array([each.cost for each in formulas])))
            continue
        operands = np.array([[value or 0 for value in exact.of(each)] for each in section.rights])
        with np.errstate(all="ignore"):
            values = section.on_arrays(operands[:, None], operands[None]).reshape(len(section), -1)
            logarithms = np.where(values == 0, np.nan, np.log(abs(values)))
        costs = np.array([each.cost for each in section.rights])
        costs = (costs[:, None] + costs).ravel() + section.make(N, N).cost - 2 * N.cost
        tables.append((_Digests(values, logarithms, np.broadcast_to(True, values.shape)), costs))
    return tables


@stored
def catalogue_fingerprints(window: int) -> np.ndarray:
    """[kind, 0] are sorted fingerprints on a window, and [kind, 1] the cheapest formulas that have them.

    The sign is dropped, so that a formula also stands for its negative or its reciprocal.
    """
    digests, costs = zip(*_section_tables(window == 0))
    tables = np.concatenate([each.on(WINDOWS[window]) for each in digests], axis=-1)
    by_cost = np.argsort(np.concatenate(costs), kind="stable")
    distinct = [np.unique(abs(table[by_cost]), return_index=True) for table in tables]
    found = np.full((2, 2, max(len(keys) for keys, _ in distinct) + 1), np.iinfo(np.int64).max)
    for table, (keys, firsts) in zip(found, distinct):
        table[:, : len(keys)] = keys, by_cost[firsts]
    return found


@stored
def partner_fingerprints(window: int) -> np.ndarray:
    return _Values(window == 0).digests(partners()).on(WINDOWS[window])
