"""Classics that list the numbers with some property, in order."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from nextterm.classics.digits import digit_square_sum, digit_sum, reverse
from nextterm.classics.divisors import bigomega, gaussian_ideals, issquare, mu, omega, sigma, tau
from nextterm.classics.primitives import is_prime, nth_prime
from nextterm.classics.registry import classic


def _listing(condition: str, start: int, offset: int = 1) -> str:
    return f"my(k={start - 1}); for(i={offset}, n, until({condition}, k++)); k"


def _smooth(primes: list[int]) -> str:
    return f"my(t=[1]); for(i=2, n, t=setunion(t[2..#t], t[1]*{primes})); t[1]"


def is_happy(n: int) -> bool:
    while n > 4:
        n = digit_square_sum(n)
    return n == 1


def products_of(factors: list[int]) -> Iterator[int]:
    waiting, last = [1], 0
    while True:
        if (least := heappop(waiting)) > last:
            yield (last := least)
            for factor in factors:
                heappush(waiting, least * factor)


@classic(2808, 1, _listing("bigomega(k) > 1", 4), reach=100_000)
def composite() -> Iterator[int]:
    return (k for k in count(4) if bigomega(k) > 1)


@classic(18252, 1, _listing("!isprime(k)", 1), reach=100_000)
def nonprime() -> Iterator[int]:
    return (k for k in count(1) if not is_prime(k))


@classic(1358, 1, _listing("bigomega(k) == 2", 1), reach=30_000)
def semiprime() -> Iterator[int]:
    return (k for k in count(1) if bigomega(k) == 2)


@classic(14612, 1, _listing("bigomega(k) == 3", 1), reach=30_000)
def three_almost_prime() -> Iterator[int]:
    return (k for k in count(1) if bigomega(k) == 3)


@classic(7304, 1, _listing("bigomega(k) == 3 && omega(k) == 3", 1), reach=20_000)
def sphenic() -> Iterator[int]:
    return (k for k in count(1) if bigomega(k) == omega(k) == 3)


@classic(5117, 1, _listing("issquarefree(k)", 1), reach=50_000)
def squarefree() -> Iterator[int]:
    return (k for k in count(1) if mu(k))


@classic(13929, 1, _listing("!issquarefree(k)", 1), reach=50_000)
def nonsquarefree() -> Iterator[int]:
    return (k for k in count(1) if not mu(k))


@classic(961, 1, _listing("omega(k) < 2", 1), reach=10_000)
def prime_power() -> Iterator[int]:
    return (k for k in count(1) if omega(k) < 2)


@classic(37, 1, _listing("!issquare(k)", 1), reach=100_000)
def nonsquare() -> Iterator[int]:
    return (k for k in count(1) if not issquare(k))


@classic(5101, 1, _listing("sigma(k) > 2*k", 1), reach=20_000)
def abundant() -> Iterator[int]:
    return (k for k in count(1) if sigma(k) > 2 * k)


@classic(5100, 1, _listing("sigma(k) < 2*k", 1), reach=50_000)
def deficient() -> Iterator[int]:
    return (k for k in count(1) if sigma(k) < 2 * k)


@classic(1481, 1, _listing("!k || sumdiv(k, d, kronecker(-4, d))", 0), reach=20_000)
def sum_of_two_squares() -> Iterator[int]:
    return (k for k in count(0) if k == 0 or gaussian_ideals(k))


@classic(1359, 1, _listing("isprime(k) && isprime(k+2)", 1), reach=3_000)
def lesser_twin_prime() -> Iterator[int]:
    return (k for k in count(1) if is_prime(k) and is_prime(k + 2))


@classic(1097, 1, _listing("isprime(k) && (isprime(k-2) || isprime(k+2))", 1), reach=6_000)
def twin_prime() -> Iterator[int]:
    return (k for k in count(1) if is_prime(k) and (is_prime(k - 2) or is_prime(k + 2)))


@classic(5384, 1, _listing("isprime(k) && isprime(2*k+1)", 1), reach=3_000)
def sophie_germain_prime() -> Iterator[int]:
    return (k for k in count(1) if is_prime(k) and is_prime(2 * k + 1))


@classic(
    6567,
    1,
    _listing("my(r=fromdigits(Vecrev(digits(k)))); isprime(k) && r != k && isprime(r)", 1),
    reach=3_000,
)
def emirp() -> Iterator[int]:
    return (k for k in count(1) if is_prime(k) and k != reverse(k) and is_prime(reverse(k)))


@classic(5349, 1, _listing("k%sumdigits(k) == 0", 1), reach=10_000)
def harshad() -> Iterator[int]:
    return (k for k in count(1) if k % digit_sum(k) == 0)


@classic(1969, 1, _listing("hammingweight(k)%2 == 0", 0), reach=100_000)
def evil() -> Iterator[int]:
    return (k for k in count(0) if k.bit_count() % 2 == 0)


@classic(69, 1, _listing("hammingweight(k)%2", 0), reach=100_000)
def odious() -> Iterator[int]:
    return (k for k in count(0) if k.bit_count() % 2)


@classic(3714, 0, _listing("!bitand(k, 2*k)", 0, 0), reach=10_000)
def fibbinary() -> Iterator[int]:
    return (k for k in count(0) if not k & 2 * k)


@classic(7770, 1, _listing("my(h=k); while(h > 4, h=norml2(digits(h))); h == 1", 1), reach=5_000)
def happy() -> Iterator[int]:
    return (k for k in count(1) if is_happy(k))


@classic(3586, 1, _smooth([2, 3]), reach=10_000)
def three_smooth() -> Iterator[int]:
    return products_of([2, 3])


@classic(51037, 1, _smooth([2, 3, 5]), reach=10_000)
def five_smooth() -> Iterator[int]:
    return products_of([2, 3, 5])


@classic(2473, 1, _smooth([2, 3, 5, 7]), reach=10_000)
def seven_smooth() -> Iterator[int]:
    return products_of([2, 3, 5, 7])


@classic(1597, 1, _listing("k == 1 || ispower(k)", 1), reach=10_000)
def perfect_power() -> Iterator[int]:
    for bits in count(0, 4):
        bases = range(1, 2 ** (bits // 2 + 2))
        powers = {b**e for b in bases for e in range(2, (bits + 4) // max(1, b.bit_length() - 1) + 1)}
        yield from sorted(k for k in powers if 2**bits <= k < 2 ** (bits + 4))


@classic(2113, 1, _listing("digits(k) == Vecrev(digits(k))", 0), reach=100_000)
def palindrome() -> Iterator[int]:
    yield 0
    for length in count(1):
        for half in map(str, range(10 ** ((length - 1) // 2), 10 ** ((length + 1) // 2))):
            yield int(half + half[::-1][length % 2 :])


@classic(2385, 1, _listing("isprime(k) && digits(k) == Vecrev(digits(k))", 1), reach=5_000)
def palindromic_prime() -> Iterator[int]:
    return filter(is_prime, palindrome())


@classic(43, 1, _listing("ispseudoprime(2^k - 1)", 1), reach=14)
def mersenne_exponent() -> Iterator[int]:
    return (p for p in count(2) if is_prime(p) and is_prime(2**p - 1))


@classic(668, 1, _listing("ispseudoprime(2^k - 1)", 1) + "; 2^k - 1", reach=14)
def mersenne_prime() -> Iterator[int]:
    return (2**p - 1 for p in mersenne_exponent())


@classic(396, 1, _listing("ispseudoprime(2^k - 1)", 1) + "; 2^(k-1)*(2^k - 1)", reach=14)
def perfect() -> Iterator[int]:
    return (m * (m + 1) // 2 for m in mersenne_prime())


@classic(
    2182,
    1,
    "my(k=1); for(i=2, n, my(most=numdiv(k), step=if(k < 60, 1, k < 55440, 60, 2520)); "
    "until(numdiv(k) > most, k+=step)); k",
    reach=70,
)
def highly_composite() -> Iterator[int]:
    record = 0
    for bits in count(0, 8):
        # Only numbers whose exponents never rise can set a record.
        found, waiting = [], [(1, 1, bits + 8)]
        while waiting:
            k, index, most = waiting.pop()
            found.append(k)
            larger = [(k * nth_prime(index) ** e, index + 1, e) for e in range(1, most + 1)]
            waiting += [entry for entry in larger if entry[0] < 2 ** (bits + 8)]
        for k in sorted(k for k in found if k >= 2**bits):
            if tau(k) > record:
                record = tau(k)
                yield k


@classic(
    959,
    1,
    "my(t=vector(n, i, 2*i - 1)); "
    "for(k=3, n, my(j=k); forstep(i=k\\3 + 1, 2, -1, j+=(j-1)\\(t[i]-1)); t[k]=2*j - 1); t[n]",
    reach=10_000,
)
def lucky() -> Iterator[int]:
    done = 0
    for bits in count(10, 2):
        left, position = list(range(1, 2**bits, 2)), 1
        while (step := left[position]) <= len(left):
            del left[step - 1 :: step]
            position += 1
        yield from left[done:]
        done = len(left)


@classic(
    2858,
    1,
    "my(t=[1, 2], k=2); while(#t < n, k++; if(#[u | u <- t, 2*u < k && setsearch(t, k-u)] == 1, "
    "t=concat(t, k))); t[n]",
    reach=1_000,
)
def ulam() -> Iterator[int]:
    members, once, twice, k = 0, 0, 0, 1  # sets of numbers, as bits
    while True:
        yield k
        sums = members << k
        members, once, twice = members | 1 << k, once | sums, twice | once & sums
        k = next(j for j in count(k + 1) if j == 2 or (once & ~twice) >> j & 1)
