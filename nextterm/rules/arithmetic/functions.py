"""The functions that expressions may call, and one table of most of them on small numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import log2
from typing import Any

import numpy as np

from nextterm.classics import CLASSICS, Classic, OutOfReach, digits
from nextterm.classics.primitives import SIEVE_LIMIT, SIEVE_SIZES, prime_flags
from nextterm.rules.arithmetic import properties
from nextterm.rules.arithmetic.stored import stored

TABLE_SIZE = 1 << 16
_BY_NAME = {classic.name: classic for classic in CLASSICS.values()}
_WHEEL = 510510  # the product of the primes up to 17


class Undefined(OutOfReach):
    """There is no such value, at any cost."""


@dataclass(frozen=True)
class Function:
    """`definition(n, *parameters)`. `pari` is its body in PARI, with the same names for the parameters."""

    definition: Callable[..., Any]
    parameters: tuple[int, ...] = ()
    pari: str | None = None
    cost: float = 8.0  # bits that it takes to name it
    least: int = 0
    reach: int = 1 << 1024
    array_reach: int = 0  # below this, the definition takes arrays
    classic: Classic | None = None

    @property
    def name(self) -> str:
        return self.definition.__name__

    @property
    def is_stream(self) -> bool:
        return self.classic is not None and self.classic.is_stream

    def at(self, n: int) -> int:
        if self.name == "isprime":
            return self.definition(n)
        if n < self.least:
            raise Undefined(self.name)
        if n > self.reach:
            raise OutOfReach(self.name)
        return self.classic.term(n) if self.classic else int(self.definition(n, *self.parameters))

    def over(self, numbers: np.ndarray) -> np.ndarray:
        """Values at whole numbers held as floats, with NaN wherever only `at` can tell."""
        if self.name == "isprime":
            return _primality(numbers)
        column = _columns().get((self.definition, self.parameters))
        if column is not None and not (self.array_reach > TABLE_SIZE and (numbers >= TABLE_SIZE).any()):
            table = common_table() if column < len(common_functions()) else function_table()
            return table[table_rows(numbers), column].astype(float)
        known = (numbers >= self.least) & (numbers < self.array_reach)
        values = np.full(numbers.shape, np.nan)
        if known.any():
            values[known] = self.definition(numbers[known].astype(np.int64), *self.parameters)
        return values


@cache
def _coprime_to_wheel() -> np.ndarray:
    flags = np.ones(_WHEEL, dtype=bool)
    for p in (2, 3, 5, 7, 11, 13, 17):
        flags[::p] = False
    return flags


@stored
def whole_sieve() -> np.ndarray:
    return prime_flags(SIEVE_LIMIT)


def _primality(numbers: np.ndarray) -> np.ndarray:
    whole = np.fmax(numbers, 0).astype(np.int64)
    most = whole.max(initial=0)
    flags = prime_flags(most) if most < SIEVE_SIZES[-2] else whole_sieve()
    values = flags.take(whole, mode="clip").astype(float)
    if most >= SIEVE_LIMIT:
        beyond = whole >= SIEVE_LIMIT
        values[beyond] = np.where(_coprime_to_wheel()[whole[beyond] % _WHEEL], np.nan, 0)
    values[np.isnan(numbers)] = np.nan
    return values


def table_rows(numbers: np.ndarray) -> np.ndarray:
    """Rows of the table. Numbers outside it get its last row, which is all NaN."""
    return np.where((numbers >= 0) & (numbers < TABLE_SIZE), numbers, TABLE_SIZE).astype(np.intp)


_BEST_KNOWN = {"isprime": 2.0, "prime": 3.0}
_FAMILIAR = "prime primepi sigma phi tau omega bigomega digit_sum reverse gpf lpf mu binary_weight issquare"
DECIMAL = [
    "digit_sum",
    "digit_length",
    "digit_product",
    "reverse",
    "largest_digit",
    "first_digit",
    "digit_square_sum",
    "digit_cube_sum",
    "digital_root",
]
_ARRAY_REACH = dict.fromkeys(DECIMAL, 10**14) | {
    "binary_weight": 1 << 50,
    "binary_reverse": 1 << 50,
    "issquare": 1 << 50,
    "sqrtint": 1 << 50,
    "prime": 1_000_000,
    "primepi": SIEVE_LIMIT,
    "next_prime": SIEVE_LIMIT - 1000,
    "previous_prime": SIEVE_LIMIT,
}


@cache
def named(name: str) -> Function:
    """A classic as a function. The older its OEIS number, the better known it is taken to be."""
    classic = _BY_NAME[name]
    cost = 4.0 if name in _FAMILIAR.split() else 2 + 0.5 * log2(classic.number)
    least = 0 if name in ("primepi", "isprime") else classic.offset
    function = Function(classic.definition, (), classic.pari, cost, least, classic.reach, classic=classic)
    function = replace(function, array_reach=_ARRAY_REACH.get(name, 0))
    if name in _BEST_KNOWN:
        return replace(function, cost=_BEST_KNOWN[name])
    # The sequence starts at 1, but the count of primes is as good at 0.
    return replace(function, classic=None) if name == "primepi" else function


def _neighbours(test: str) -> str:
    return f"my(d=digits(n, base)); sum(i=2, #d, {test})"


_PARI: dict[Callable[..., Any], str] = {
    digits.digit_sum: "sumdigits(n, base)",
    digits.digit_length: "max(1, #digits(n, base))",
    digits.reverse: "fromdigits(Vecrev(digits(n, base)), base)",
    digits.largest_digit: "if(n, vecmax(digits(n, base)))",
    digits.first_digit: "if(n, digits(n, base)[1])",
    digits.digit_count: "#[d | d <- digits(n, base), d == digit]",
    digits.digit_pair_count: _neighbours("d[i-1] == first && d[i] == second"),
    digits.distinct_digits: "#Set(digits(n, base))",
    digits.digit_rises: _neighbours("d[i-1] < d[i]"),
    digits.digit_falls: _neighbours("d[i-1] > d[i]"),
    digits.digit_runs: _neighbours("d[i-1] != d[i]") + " + (n > 0)",
    digits.digit_variation: _neighbours("abs(d[i-1] - d[i])"),
    digits.alternating_digit_sum: "subst(Pol(digits(n, base)), 'x, -1)",
    digits.rebase: "fromdigits(digits(n, base), new_base)",
    properties.smallest_digit: "if(n, vecmin(digits(n, base)))",
    properties.digits_among: "#[d | d <- Vec(Str(n)), n && setsearch(Set(Vec(Str(allowed))), d)]",
    properties.factors_in_class: "my(f=factor(n)); sum(i=1, #f~, f[i,2]*(f[i,1]%modulus == residue))",
    properties.kronecker: "kronecker(d, n)",
    properties.is_power_residue: "lift(Mod(c, n)^((n-1)/gcd(k, n-1))) < 2",
    properties.residual_index: "if(n > 1 && Mod(c, n)^(n-1) == 1, (n-1)/znorder(Mod(c, n)))",
    properties.sum_of_powers: (
        "polcoef(sum(k=1, sqrtnint(n, exponent), 'x^k^exponent, O('x^(n+1)))^count, n) > 0"
    ),
    properties.form_represents: (
        "my(r); for(y=0, sqrtint(4*a*n\\(4*a*c - b^2)), if(issquare(4*a*n + (b^2 - 4*a*c)*y^2, &r), "
        "foreach([r - b*y, -r - b*y], x, if(x >= 0 && x%(2*a) == 0, return(1))))); 0"
    ),
    properties.spelled_with: (
        "my(d=Vecrev(digits(allowed)), v=[]); while(n, n-=d[1] > 0; v=concat(d[n%#d+1], v); n\\=#d); "
        "fromdigits(v)"
    ),
}


def with_parameters(definition: Callable[..., Any], *parameters: int, **limits: int) -> Function:
    cost = 6 + sum(0.5 + log2(abs(parameter) + 1) for parameter in parameters)
    return Function(definition, parameters, _PARI[definition], cost, **limits)  # type: ignore[arg-type]


def in_base(definition: Callable[..., Any], base: int, *parameters: int) -> Function:
    function = with_parameters(definition, base, *parameters, array_reach=10**14)
    return replace(function, cost=function.cost - 3) if base == 10 else function


@cache
def common_functions() -> tuple[Function, ...]:
    """The classics that are cheap at any index and whose definitions take arrays."""
    names = (
        f"{_FAMILIAR} {' '.join(DECIMAL)} prime_gap next_prime previous_prime sigma_2 aliquot_sum cototient psi "
        "carmichael_lambda liouville sopf sopfr prime_index_sum derivative largest_proper_divisor "
        "largest_exponent exponent_product exponent_gcd rad core square_part_root unitary_sigma unitary_phi "
        "prime_shift tau_3 gcd_sum valuation_2 valuation_3 odd_part even_part odd_divisor_count "
        "odd_divisor_sum gaussian_ideals eisenstein_ideals sqrtint binary_length binary_zeros binary_reverse "
        "gray_code top_bit stern collatz"
    )
    return tuple(map(named, dict.fromkeys(names.split())))


@cache
def tabled_functions() -> tuple[Function, ...]:
    """The columns of `function_table`. The common functions come first."""
    found = list(common_functions())
    for base in range(2, 11):
        found += [in_base(digits.digit_count, base, digit) for digit in range(base)]
        shapes = (digits.digit_runs, digits.digit_rises, digits.digit_falls, digits.alternating_digit_sum)
        found += [in_base(definition, base) for definition in shapes]
        if base > 2:
            found += [in_base(digits.distinct_digits, base), in_base(digits.digit_variation, base)]
        if 2 < base < 10:
            found += [
                in_base(each, base) for each in (digits.digit_sum, digits.reverse, digits.largest_digit)
            ]
    found.append(in_base(properties.smallest_digit, 10))
    for allowed in (97531, 7532):
        found.append(with_parameters(properties.digits_among, allowed, array_reach=10**14))
    for residue, modulus in ((1, 3), (2, 3), (1, 4), (3, 4)):
        found.append(with_parameters(properties.factors_in_class, residue, modulus, least=1))
    return tuple(found)


@cache
def _columns() -> dict[tuple[Callable[..., Any], tuple[int, ...]], int]:
    return {(each.definition, each.parameters): column for column, each in enumerate(tabled_functions())}


def _table_of(functions: Sequence[Function]) -> np.ndarray:
    """[n, function], with NaN where the value is undefined or too large for a float32 to hold exactly."""
    table = np.full((len(functions), TABLE_SIZE + 1), np.nan, dtype=np.float32)
    for values, function in zip(table, functions):
        exact = function.definition(np.arange(function.least, TABLE_SIZE), *function.parameters)
        values[function.least : TABLE_SIZE] = np.where(abs(exact) < 1 << 24, exact, np.nan)
    return table.T


@stored
def common_table() -> np.ndarray:
    """The first columns of `function_table`, which are all that most questions need."""
    return _table_of(common_functions())


@stored
def function_table() -> np.ndarray:
    return np.hstack([common_table(), _table_of(tabled_functions()[len(common_functions()) :])])
