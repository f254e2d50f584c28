"""Classics with a closed form: powers, factorials, binomial sums."""

from fractions import Fraction
from math import comb, isqrt, lcm, perm, prod

from nextterm.classics.divisors import divisors, mu, phi
from nextterm.classics.primitives import nth_prime
from nextterm.classics.registry import classic


def second_order(n: int, first: int, second: int, p: int, q: int) -> int:
    """Term n of a(k) = p*a(k-1) + q*a(k-2), from x^n modulo x^2 - p*x - q."""
    low, high = 1, 0
    for bit in bin(n)[2:]:
        low, high = low * low + q * high * high, 2 * low * high + p * high * high
        if bit == "1":
            low, high = q * high, low + p * high
    return low * first + high * second


def harmonic(n: int) -> Fraction:
    common = lcm(*range(1, n + 1))
    return Fraction(sum(common // k for k in range(1, n + 1)), common)


@classic(27, 1, "n")
def naturals(n: int) -> int:
    return n


@classic(290, 0, "n^2")
def square(n: int) -> int:
    return n**2


@classic(578, 0, "n^3")
def cube(n: int) -> int:
    return n**3


@classic(217, 0, "n*(n+1)/2")
def triangular(n: int) -> int:
    return n * (n + 1) // 2


@classic(326, 0, "n*(3*n-1)/2")
def pentagonal(n: int) -> int:
    return n * (3 * n - 1) // 2


@classic(292, 0, "binomial(n+2, 3)")
def tetrahedral(n: int) -> int:
    return comb(n + 2, 3)


@classic(330, 0, "n*(n+1)*(2*n+1)/6")
def square_pyramidal(n: int) -> int:
    return n * (n + 1) * (2 * n + 1) // 6


@classic(79, 0, "2^n", reach=100_000)
def power_of_2(n: int) -> int:
    return 2**n


@classic(244, 0, "3^n", reach=50_000)
def power_of_3(n: int) -> int:
    return 3**n


@classic(225, 0, "2^n - 1", reach=100_000)
def mersenne(n: int) -> int:
    return 2**n - 1


@classic(2275, 0, "(10^n - 1)/9", reach=30_000)
def repunit(n: int) -> int:
    return (10**n - 1) // 9


@classic(215, 0, "2^2^n + 1", reach=18)
def fermat(n: int) -> int:
    return 2**2**n + 1


@classic(312, 0, "n^n", reach=5000)
def self_power(n: int) -> int:
    return n**n


@classic(272, 0, "if(n, n^(n-2), 1)", reach=5000)
def labelled_trees(n: int) -> int:
    return n ** max(n - 2, 0)


@classic(6125, 0, "2^binomial(n, 2)", reach=500)
def labelled_graphs(n: int) -> int:
    return 2 ** comb(n, 2)


@classic(45, 0, "fibonacci(n)", reach=20_000)
def fibonacci(n: int) -> int:
    return second_order(n, 0, 1, 1, 1)


@classic(32, 0, "fibonacci(n+1) + fibonacci(n-1)", reach=20_000)
def lucas(n: int) -> int:
    return second_order(n, 2, 1, 1, 1)


@classic(129, 0, "([2,1;1,0]^n)[2,1]", reach=20_000)
def pell(n: int) -> int:
    return second_order(n, 0, 1, 2, 1)


@classic(1045, 0, "(2^n - (-1)^n)/3", reach=100_000)
def jacobsthal(n: int) -> int:
    return (2**n + 1) // 3


@classic(142, 0, "n!", reach=10_000)
def factorial(n: int) -> int:
    return perm(n)


@classic(6882, 0, "prod(k=0, (n-1)\\2, n - 2*k)", reach=5000)
def double_factorial(n: int) -> int:
    return prod(range(n, 0, -2))


@classic(1147, 0, "prod(k=1, n, 2*k - 1)", reach=5000)
def odd_factorial(n: int) -> int:
    return prod(range(1, 2 * n, 2))


@classic(178, 0, "prod(k=1, n, k!)", reach=200)
def superfactorial(n: int) -> int:
    return prod(perm(k) for k in range(n + 1))


@classic(2109, 0, "prod(k=1, n, k^k)", reach=200)
def hyperfactorial(n: int) -> int:
    return prod(k**k for k in range(n + 1))


@classic(3422, 0, "sum(k=0, n-1, k!)", reach=500)
def left_factorial(n: int) -> int:
    return sum(perm(k) for k in range(n))


@classic(522, 0, "my(t=1); for(i=1, n, t=i*t + 1); t", reach=500)
def arrangements(n: int) -> int:
    return sum(perm(n, k) for k in range(n + 1))


@classic(166, 0, "my(t=1); for(i=1, n, t=i*t + (-1)^i); t", reach=500)
def derangements(n: int) -> int:
    return sum((-1) ** k * perm(n, n - k) for k in range(n + 1))


@classic(85, 0, "sum(k=0, n\\2, n!/(n-2*k)!/k!/2^k)", reach=500)
def involutions(n: int) -> int:
    return sum(comb(n, 2 * k) * odd_factorial(k) for k in range(n // 2 + 1))


@classic(2110, 0, "vecprod(primes(n))", reach=2000)
def primorial(n: int) -> int:
    return prod(nth_prime(k) for k in range(1, n + 1))


@classic(7504, 0, "vecsum(primes(n))", reach=2000)
def prime_sum(n: int) -> int:
    return sum(nth_prime(k) for k in range(1, n + 1))


@classic(3418, 0, "lcm([1..n])", reach=2000)
def lcm_up_to(n: int) -> int:
    return lcm(*range(1, n + 1))


@classic(984, 0, "binomial(2*n, n)", reach=5000)
def central_binomial(n: int) -> int:
    return comb(2 * n, n)


@classic(1405, 0, "binomial(n, n\\2)", reach=5000)
def middle_binomial(n: int) -> int:
    return comb(n, n // 2)


@classic(108, 0, "binomial(2*n, n)/(n+1)", reach=5000)
def catalan(n: int) -> int:
    return comb(2 * n, n) // (n + 1)


@classic(1764, 0, "binomial(3*n, n)/(2*n+1)", reach=3000)
def ternary_trees(n: int) -> int:
    return comb(3 * n, n) // (2 * n + 1)


@classic(1006, 0, "sum(k=0, n\\2, binomial(n, 2*k)*binomial(2*k, k)/(k+1))", reach=500)
def motzkin(n: int) -> int:
    return sum(comb(n, 2 * k) * catalan(k) for k in range(n // 2 + 1))


@classic(6318, 0, "sum(k=0, n, binomial(n+k, 2*k)*binomial(2*k, k)/(k+1))", reach=300)
def schroeder(n: int) -> int:
    return sum(comb(n + k, 2 * k) * catalan(k) for k in range(n + 1))


@classic(1850, 0, "sum(k=0, n, binomial(n, k)*binomial(n+k, k))", reach=300)
def delannoy(n: int) -> int:
    return sum(comb(n, k) * comb(n + k, k) for k in range(n + 1))


@classic(2426, 0, "my(p=0, q=1); for(i=1, n, [p, q]=[q, ((2*i-1)*q + 3*(i-1)*p)/i]); q", reach=500)
def central_trinomial(n: int) -> int:
    return sum(comb(n, 2 * k) * comb(2 * k, k) for k in range(n // 2 + 1))


@classic(172, 0, "sum(k=0, n, binomial(n, k)^3)", reach=300)
def franel(n: int) -> int:
    return sum(comb(n, k) ** 3 for k in range(n + 1))


@classic(5259, 0, "sum(k=0, n, (binomial(n, k)*binomial(n+k, k))^2)", reach=300)
def apery(n: int) -> int:
    return sum((comb(n, k) * comb(n + k, k)) ** 2 for k in range(n + 1))


@classic(31, 0, "if(n, sumdiv(n, d, eulerphi(d)*2^(n/d))/n, 1)", reach=20_000)
def necklaces(n: int) -> int:
    return sum(phi(d) * 2 ** (n // d) for d in divisors(n)) // n if n else 1


@classic(1037, 0, "if(n, sumdiv(n, d, moebius(d)*2^(n/d))/n, 1)", reach=20_000)
def lyndon_words(n: int) -> int:
    return sum(mu(d) * 2 ** (n // d) for d in divisors(n)) // n if n else 1


@classic(1008, 1, "numerator(sum(k=1, n, 1/k))", reach=1000)
def harmonic_numerator(n: int) -> int:
    return harmonic(n).numerator


@classic(2805, 1, "denominator(sum(k=1, n, 1/k))", reach=1000)
def harmonic_denominator(n: int) -> int:
    return harmonic(n).denominator


@classic(201, 1, "(n + sqrtint(5*n^2))\\2")
def lower_wythoff(n: int) -> int:
    return (n + isqrt(5 * n * n)) // 2


@classic(1950, 1, "(3*n + sqrtint(5*n^2))\\2")
def upper_wythoff(n: int) -> int:
    return lower_wythoff(n) + n


@classic(3849, 0, "2 - (n + 2 + sqrtint(5*(n+2)^2))\\2 + (n + 1 + sqrtint(5*(n+1)^2))\\2")
def fibonacci_word(n: int) -> int:
    return 2 - lower_wythoff(n + 2) + lower_wythoff(n + 1)


@classic(2024, 1, "(sqrtint(8*n) + 1)\\2")
def n_appears_n_times(n: int) -> int:
    return (isqrt(8 * n) + 1) // 2


@classic(2260, 1, "n - binomial((sqrtint(8*n) + 1)\\2, 2)")
def counting_up_again(n: int) -> int:
    return n - comb(n_appears_n_times(n), 2)


@classic(7318, 0, "my(r=(sqrtint(8*n+1) - 1)\\2); binomial(r, n - r*(r+1)/2)", reach=1_000_000)
def pascal(n: int) -> int:
    return comb(n_appears_n_times(n + 1) - 1, counting_up_again(n + 1) - 1)


@classic(7908, 1, "fromdigits(concat([digits(k) | k <- [1..n]]))", reach=1000)
def concatenated_naturals(n: int) -> int:
    return int("".join(str(k) for k in range(1, n + 1)))
