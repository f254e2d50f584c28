"""Functions of the primes and of a number's factors. Those that take `Whole` also take arrays."""

from math import prod

from nextterm.classics.primitives import (
    PRIMES_IN_SIEVE,
    SIEVE_LIMIT,
    Whole,
    count_primes,
    factor,
    gcd,
    is_prime,
    isqrt,
    largest,
    nth_prime,
)
from nextterm.classics.registry import classic


def _over_factors(fold: str, value: str) -> str:
    return f"my(f=factor(n)); {fold}(i=1, #f~, my(p=f[i,1], e=f[i,2]); {value})"


def divisors(n: int) -> list[int]:
    found = [1]
    for p, e in factor(n):
        found = [d * p**k for d in found for k in range(e + 1)]
    return sorted(found)


@classic(40, 1, "prime(n)", reach=PRIMES_IN_SIEVE)
def prime(n: Whole) -> Whole:
    return nth_prime(n)


@classic(720, 1, "primepi(n)", reach=SIEVE_LIMIT - 1)
def primepi(n: Whole) -> Whole:
    return count_primes(n)


@classic(10051, 1, "isprime(n)")
def isprime(n: int) -> int:
    return int(is_prime(n))


@classic(1223, 1, "prime(n+1) - prime(n)", reach=PRIMES_IN_SIEVE - 1)
def prime_gap(n: Whole) -> Whole:
    return nth_prime(n + 1) - nth_prime(n)


@classic(151800, 0, "nextprime(n+1)", reach=1 << 256)
def next_prime(n: Whole) -> Whole:
    if not isinstance(n, int):
        return nth_prime(count_primes(n) + 1)
    return next(k for k in range(n + 1, 2 * n + 3) if is_prime(k))


@classic(151799, 3, "precprime(n-1)", reach=1 << 256)
def previous_prime(n: Whole) -> Whole:
    if not isinstance(n, int):
        return nth_prime(count_primes(n - 1))
    return next(k for k in range(n - 1, 1, -1) if is_prime(k))


@classic(5, 1, "numdiv(n)")
def tau(n: Whole) -> Whole:
    return prod(e + 1 for _, e in factor(n))


def divisor_power_sum(n: Whole, k: int) -> Whole:
    return prod(p ** (k * e) + (p ** (k * e) - 1) // (p**k - 1) for p, e in factor(n))


@classic(203, 1, "sigma(n)")
def sigma(n: Whole) -> Whole:
    return divisor_power_sum(n, 1)


@classic(1157, 1, "sigma(n, 2)")
def sigma_2(n: Whole) -> Whole:
    return divisor_power_sum(n, 2)


@classic(1158, 1, "sigma(n, 3)")
def sigma_3(n: Whole) -> Whole:
    return divisor_power_sum(n, 3)


@classic(1159, 1, "sigma(n, 4)")
def sigma_4(n: int) -> int:
    return divisor_power_sum(n, 4)


@classic(1160, 1, "sigma(n, 5)")
def sigma_5(n: int) -> int:
    return divisor_power_sum(n, 5)


@classic(1065, 1, "sigma(n) - n")
def aliquot_sum(n: Whole) -> Whole:
    return sigma(n) - n


@classic(10, 1, "eulerphi(n)")
def phi(n: Whole) -> Whole:
    return prod(p**e - p**e // p for p, e in factor(n))


@classic(51953, 1, "n - eulerphi(n)")
def cototient(n: Whole) -> Whole:
    return n - phi(n)


@classic(7434, 1, "sumdiv(n, d, d^2*moebius(n/d))")
def jordan_2(n: Whole) -> Whole:
    return phi(n) * psi(n)


@classic(1615, 1, _over_factors("prod", "p^e + p^(e-1)"))
def psi(n: Whole) -> Whole:
    return prod(p**e + p**e // p for p, e in factor(n))


@classic(2322, 1, "lcm(znstar(n)[2])")
def carmichael_lambda(n: Whole) -> Whole:
    result = 1
    for p, e in factor(n):
        order = (p**e - p**e // p) // (1 + ((p == 2) & (e > 2)))
        result = result * order // gcd(result, order)
    return result


@classic(8683, 1, "moebius(n)")
def mu(n: Whole) -> Whole:
    return prod((e < 2) * (-1) ** e for _, e in factor(n))


@classic(8836, 1, "(-1)^bigomega(n)")
def liouville(n: Whole) -> Whole:
    return (-1) ** bigomega(n)


@classic(1221, 1, "omega(n)")
def omega(n: Whole) -> Whole:
    return sum(e > 0 for _, e in factor(n))


@classic(1222, 1, "bigomega(n)")
def bigomega(n: Whole) -> Whole:
    return sum(e for _, e in factor(n))


@classic(8472, 1, _over_factors("sum", "p"))
def sopf(n: Whole) -> Whole:
    return sum(p * (e > 0) for p, e in factor(n))


@classic(1414, 1, _over_factors("sum", "p*e"))
def sopfr(n: Whole) -> Whole:
    return sum(p * e for p, e in factor(n))


@classic(56239, 1, _over_factors("sum", "primepi(p)*e"))
def prime_index_sum(n: Whole) -> Whole:
    return sum(count_primes(p) * e for p, e in factor(n))


@classic(3415, 0, "if(n, " + _over_factors("sum", "n*e/p") + ")")
def derivative(n: Whole) -> Whole:
    return sum(n * e // p for p, e in factor(n))


@classic(6530, 1, "if(n > 1, vecmax(factor(n)[,1]), 1)")
def gpf(n: Whole) -> Whole:
    return largest([p * (e > 0) for p, e in factor(n)]) + (n == 1)


@classic(20639, 1, "if(n > 1, factor(n)[1,1], 1)")
def lpf(n: Whole) -> Whole:
    return prod(p ** (1 * (e > 0)) for p, e in factor(n)[:1])


@classic(32742, 1, "if(n > 1, n/factor(n)[1,1], 1)")
def largest_proper_divisor(n: Whole) -> Whole:
    return n // lpf(n)


@classic(51903, 1, "if(n > 1, vecmax(factor(n)[,2]))")
def largest_exponent(n: Whole) -> Whole:
    return largest([e for _, e in factor(n)])


@classic(5361, 1, _over_factors("prod", "e"))
def exponent_product(n: Whole) -> Whole:
    return prod(e + (e == 0) for _, e in factor(n))


@classic(52409, 1, "gcd(factor(n)[,2])")
def exponent_gcd(n: Whole) -> Whole:
    result = 0
    for _, e in factor(n):
        result = gcd(result, e)
    return result


@classic(7947, 1, _over_factors("prod", "p"))
def rad(n: Whole) -> Whole:
    return prod(p ** (1 * (e > 0)) for p, e in factor(n))


@classic(7913, 1, "core(n)")
def core(n: Whole) -> Whole:
    return prod(p ** (e % 2) for p, e in factor(n))


@classic(188, 1, "core(n, 1)[2]")
def square_part_root(n: Whole) -> Whole:
    return prod(p ** (e // 2) for p, e in factor(n))


@classic(34448, 1, _over_factors("prod", "p^e + 1"))
def unitary_sigma(n: Whole) -> Whole:
    return prod(p**e + (e > 0) for p, e in factor(n))


@classic(47994, 1, _over_factors("prod", "p^e - 1"))
def unitary_phi(n: Whole) -> Whole:
    return prod(p**e - (e > 0) for p, e in factor(n))


@classic(3961, 1, _over_factors("prod", "nextprime(p+1)^e"))
def prime_shift(n: Whole) -> Whole:
    return prod(next_prime(p) ** e for p, e in factor(n))


@classic(7425, 1, "sumdiv(n, d, numdiv(d))")
def tau_3(n: Whole) -> Whole:
    return prod((e + 1) * (e + 2) // 2 for _, e in factor(n))


@classic(18804, 1, "sumdiv(n, d, d*eulerphi(n/d))")
def gcd_sum(n: Whole) -> Whole:
    return prod(p**e + e * (p**e - p**e // p) for p, e in factor(n))


@classic(7814, 1, "valuation(n, 2)")
def valuation_2(n: Whole) -> Whole:
    return sum(e * (p == 2) for p, e in factor(n & -n))


@classic(7949, 1, "valuation(n, 3)")
def valuation_3(n: Whole) -> Whole:
    return sum(e * (p == 3) for p, e in factor(n))


@classic(265, 1, "n >> valuation(n, 2)")
def odd_part(n: Whole) -> Whole:
    return n // (n & -n)


@classic(6519, 1, "2^valuation(n, 2)")
def even_part(n: Whole) -> Whole:
    return n & -n


@classic(1227, 1, "sumdiv(n, d, d%2)")
def odd_divisor_count(n: Whole) -> Whole:
    return tau(odd_part(n))


@classic(593, 1, "sumdiv(n, d, d*(d%2))")
def odd_divisor_sum(n: Whole) -> Whole:
    return sigma(odd_part(n))


@classic(2654, 1, "sumdiv(n, d, kronecker(-4, d))")
def gaussian_ideals(n: Whole) -> Whole:
    return prod(1 + e * (p % 4 == 1) - e % 2 * (p % 4 == 3) for p, e in factor(n))


@classic(2324, 1, "sumdiv(n, d, kronecker(-3, d))")
def eisenstein_ideals(n: Whole) -> Whole:
    return prod(1 + e * (p % 3 == 1) - e % 2 * (p % 3 == 2) for p, e in factor(n))


@classic(196, 0, "sqrtint(n)")
def sqrtint(n: Whole) -> Whole:
    return isqrt(n)


@classic(10052, 0, "issquare(n)")
def issquare(n: Whole) -> Whole:
    return 1 * (isqrt(n) ** 2 == n)


@classic(7955, 1, "vecprod(divisors(n))", reach=1 << 24)
def divisor_product(n: int) -> int:
    return prod(divisors(n))


@classic(33676, 1, "my(d=divisors(n)); d[(#d+1)\\2]", reach=1 << 40)
def middle_divisor(n: int) -> int:
    return max(d for d in divisors(n) if d * d <= n)


@classic(46523, 1, "my(e=vecsort(factor(n)[,2], , 4)); prod(i=1, #e, prime(i)^e[i])")
def least_of_signature(n: int) -> int:
    exponents = sorted((e for _, e in factor(n)), reverse=True)
    return prod(nth_prime(i) ** e for i, e in enumerate(exponents, 1))


@classic(2034, 1, "my(k=1); while(k!%n, k++); k", reach=100_000)
def kempner(n: int) -> int:
    k = 1
    while (n := n // gcd(n, k)) > 1:
        k += 1
    return k
