"""Classics in which each term is built from the earlier ones."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate, count, groupby, islice
from math import comb, gcd
from operator import mul

from nextterm.classics.digits import SAID_IN_PARI
from nextterm.classics.divisors import divisors, mu, odd_divisor_sum, phi, sigma, sigma_2, sopf, tau
from nextterm.classics.registry import classic

_ROOTED_TREES = "my(t=vector(n, i, 1)); for(i=2, n, t[i]=sum(k=1, i-1, sumdiv(k, d, d*t[d])*t[i-k])/(i-1)); "


def _nested_in_pari(start: int, step: str) -> str:
    return f"my(t=vector(n, i, 1)); for(i={start}, n, t[i]={step}); t[n]"


def euler_product(weight: Callable[[int], int]) -> Iterator[int]:
    """The series f with f(0) = 1 and x*f'/f = Sum weight(k)*x^k."""
    terms, weights = [1], []
    for n in count(1):
        yield terms[-1]
        weights.append(weight(n))
        terms.append(sum(map(mul, weights, reversed(terms))) // n)


def binomial_recurrence(weight: Callable[[int, int], int]) -> Iterator[int]:
    """a(0) = 1 and a(n) = Sum_{k<n} weight(n, k)*a(k)."""
    terms = [1]
    for n in count(1):
        yield terms[-1]
        terms.append(sum(weight(n, k) * term for k, term in enumerate(terms)))


def lagged_sum(terms: list[int], lags: list[int]) -> Iterator[int]:
    while True:
        yield terms[0]
        terms = [*terms[1:], sum(terms[-lag] for lag in lags)]


@classic(41, 0, "numbpart(n)", reach=10_000)
def partitions() -> Iterator[int]:
    terms = [1]
    for n in count(1):
        yield terms[-1]
        total, k = 0, 1
        while (rest := n - k * (3 * k - 1) // 2) >= 0:
            pair = terms[rest] + (terms[rest - k] if rest >= k else 0)
            total, k = total + (pair if k % 2 else -pair), k + 1
        terms.append(total)


@classic(9, 0, "polcoef(prod(k=1, n, 1 + 'x^k, 1 + O('x^(n+1))), n)", reach=2_000)
def distinct_partitions() -> Iterator[int]:
    return euler_product(odd_divisor_sum)


@classic(
    219,
    0,
    "my(t=List([1]), s=vector(n, k, sigma(k, 2))); "
    "for(i=1, n, listput(~t, sum(k=1, i, s[k]*t[i+1-k])/i)); t[n+1]",
    reach=1_000,
)
def plane_partitions() -> Iterator[int]:
    return euler_product(sigma_2)


@classic(607, 0, "polcoef(1/prod(k=1, n, 1 - isprime(k)*'x^k, 1 + O('x^(n+1))), n)", reach=2_000)
def prime_partitions() -> Iterator[int]:
    return euler_product(sopf)


@classic(594, 1, "ramanujantau(n)", reach=2_000)
def ramanujan_tau() -> Iterator[int]:
    return euler_product(lambda k: -24 * sigma(k))


@classic(110, 0, "sum(k=0, n, stirling(n, k, 2))", reach=1_000)
def bell() -> Iterator[int]:
    row = [1]
    while True:
        yield row[0]
        row = list(accumulate(row, initial=row[-1]))


@classic(670, 0, "sum(k=0, n, k!*stirling(n, k, 2))", reach=300)
def fubini() -> Iterator[int]:
    return binomial_recurrence(comb)


@classic(111, 0, "abs(if(n%2, (4^(n+1) - 2^(n+1))*bernfrac(n+1)/(n+1), eulerfrac(n)))", reach=1_000)
def zigzag() -> Iterator[int]:
    row = [1]
    while True:
        yield row[-1]
        row = list(accumulate(reversed(row), initial=0))


@classic(364, 0, "abs(eulerfrac(2*n))", reach=500)
def secant() -> Iterator[int]:
    return islice(zigzag(), 0, None, 2)


@classic(182, 1, "abs(bernfrac(2*n))*4^n*(4^n - 1)/(2*n)", reach=500)
def tangent() -> Iterator[int]:
    return islice(zigzag(), 1, None, 2)


def even_bernoulli() -> Iterator[Fraction]:
    yield Fraction(1)
    for n, term in enumerate(tangent(), 1):
        yield Fraction((-1) ** (n - 1) * 2 * n * term, 4**n * (4**n - 1))


@classic(367, 0, "numerator(bernfrac(2*n))", reach=500)
def bernoulli_numerator() -> Iterator[int]:
    return (number.numerator for number in even_bernoulli())


@classic(2445, 0, "denominator(bernfrac(2*n))", reach=500)
def bernoulli_denominator() -> Iterator[int]:
    return (number.denominator for number in even_bernoulli())


@classic(81, 0, _ROOTED_TREES + "if(n, t[n])", reach=500)
def rooted_trees() -> Iterator[int]:
    terms = [0]
    yield 0
    for term in euler_product(lambda k: sum(d * terms[d] for d in divisors(k))):
        terms.append(term)
        yield term


@classic(
    55, 0, _ROOTED_TREES + "if(n, t[n] - (sum(k=1, n-1, t[k]*t[n-k]) - if(n%2, 0, t[n/2]))/2, 1)", reach=500
)
def trees() -> Iterator[int]:
    rooted = []
    for n, term in enumerate(rooted_trees()):
        rooted.append(term)
        pairs = sum(map(mul, rooted, reversed(rooted))) - (0 if n % 2 else rooted[n // 2])
        yield term - pairs // 2 if n else 1


@classic(73, 0, "([0,1,0;0,0,1;1,1,1]^n)[1,3]", reach=10_000)
def tribonacci() -> Iterator[int]:
    return lagged_sum([0, 0, 1], [1, 2, 3])


@classic(931, 0, "([0,1,0;0,0,1;1,1,0]^n)[1,1]", reach=10_000)
def padovan() -> Iterator[int]:
    return lagged_sum([1, 0, 0], [2, 3])


@classic(1608, 0, "trace([0,1,0;0,0,1;1,1,0]^n)", reach=10_000)
def perrin() -> Iterator[int]:
    return lagged_sum([3, 0, 2], [2, 3])


@classic(58, 0, "my(s=2); for(i=1, n, s=s^2 - s + 1); s", reach=18)
def sylvester() -> Iterator[int]:
    return accumulate(count(), lambda term, _: term * term - term + 1, initial=2)


@classic(2321, 1, "sum(k=1, n, moebius(k))", reach=100_000)
def mertens() -> Iterator[int]:
    return accumulate(map(mu, count(1)))


@classic(2088, 0, "sum(k=1, n, eulerphi(k))", reach=100_000)
def totient_sum() -> Iterator[int]:
    return accumulate(map(phi, count(1)), initial=0)


@classic(6218, 0, "sum(k=1, n, n\\k)", reach=100_000)
def divisor_count_sum() -> Iterator[int]:
    return accumulate(map(tau, count(1)), initial=0)


@classic(5150, 1, f"my(said=(n -> {SAID_IN_PARI}), t=1); for(i=2, n, t=said(t)); t", reach=30)
def look_and_say() -> Iterator[int]:
    text = "1"
    while True:
        # In pieces, because int() refuses long text.
        pieces = [text[i : i + 1000] for i in range(0, len(text), 1000)]
        value = 0
        for piece in pieces:
            value = value * 10 ** len(piece) + int(piece)
        yield value
        text = "".join(f"{len(list(run))}{digit}" for digit, run in groupby(text))


@classic(
    5132,
    0,
    "my(t=0, seen=Map()); for(i=1, n, mapput(~seen, t, 1); "
    "t+=if(t > i && !mapisdefined(seen, t-i), -i, i)); t",
    reach=1_000_000,
)
def recaman() -> Iterator[int]:
    term, seen = 0, {0}
    for n in count(1):
        yield term
        term += -n if term > n and term - n not in seen else n
        seen.add(term)


@classic(
    181391,
    1,
    "my(t=0, last, seen=Map()); "
    "for(i=1, n-1, if(!mapisdefined(seen, t, &last), last=i); mapput(~seen, t, i); t=i-last); t",
    reach=1_000_000,
)
def van_eck() -> Iterator[int]:
    term, seen_at = 0, {0: 1}
    for n in count(1):
        yield term
        seen_at[term], term = n, n - seen_at.get(term, n)


@classic(
    2,
    1,
    "my(t=List([1,2,2]), i=2); while(#t < n, i++; for(j=1, t[i], listput(~t, 2 - i%2))); t[n]",
    reach=1_000_000,
)
def kolakoski() -> Iterator[int]:
    terms = [1, 2, 2]
    for n in count():
        if n >= 2:
            terms += [1 + n % 2] * terms[n]
        yield terms[n]


def nested(start: list[int], step: Callable[[list[int], int], int]) -> Iterator[int]:
    """a(1), a(2), ... where step(a, n) gives a(n)."""
    terms = [0, *start]
    for n in count(1):
        if n == len(terms):
            terms.append(step(terms, n))
        yield terms[n]


@classic(1462, 1, _nested_in_pari(2, "1 + t[i - t[t[i-1]]]"), reach=1_000_000)
def golomb() -> Iterator[int]:
    return nested([1], lambda a, n: 1 + a[n - a[a[n - 1]]])


@classic(5185, 1, _nested_in_pari(3, "t[i - t[i-1]] + t[i - t[i-2]]"), reach=1_000_000)
def hofstadter_q() -> Iterator[int]:
    return nested([1, 1], lambda a, n: a[n - a[n - 1]] + a[n - a[n - 2]])


@classic(4001, 1, _nested_in_pari(3, "t[t[i-1]] + t[i - t[i-1]]"), reach=1_000_000)
def hofstadter_conway() -> Iterator[int]:
    return nested([1, 1], lambda a, n: a[a[n - 1]] + a[n - a[n - 1]])


@classic(
    64413,
    1,
    "my(t=min(n, 2), seen=Map()); "
    "for(i=3, n, mapput(~seen, t, 1); my(k=2); until(gcd(k, t) > 1 && !mapisdefined(seen, k), k++); t=k); t",
    reach=2_000,
)
def ekg() -> Iterator[int]:
    term, unused = 2, list(range(3, 20))
    yield 1
    while True:
        yield term
        unused += range(unused[-1] + 1, 3 * term + 20)
        term = next(k for k in unused if gcd(k, term) > 1)
        unused.remove(term)


@classic(7376, 0, "if(n, concat([digits(k) | k <- [1..n]])[n])", reach=1_000_000)
def champernowne() -> Iterator[int]:
    return (int(digit) for k in count() for digit in str(k))


@classic(796, 1, "localprec(n + 100); floor(Pi*10^(n-1))%10", reach=2_000)
def pi_digits() -> Iterator[int]:
    q, r, t = 1, 180, 60  # Gibbons's spigot
    for i in count(2):
        u, digit = 3 * (3 * i + 1) * (3 * i + 2), (q * (27 * i - 12) + 5 * r) // (5 * t)
        yield digit
        q, r, t = 10 * q * i * (2 * i - 1), 10 * u * (q * (5 * i - 2) + r - digit * t), t * u
