"""Functions of a number's digits. Those that take `Whole` also take arrays."""

from itertools import groupby
from math import prod

from nextterm.classics.primitives import Whole, largest, prefixes
from nextterm.classics.registry import classic


@classic(7953, 0, "sumdigits(n)")
def digit_sum(n: Whole, base: int = 10) -> Whole:
    return sum(q % base for q in prefixes(n, base))


@classic(55642, 0, "max(1, #digits(n))")
def digit_length(n: Whole, base: int = 10) -> Whole:
    return sum(q > 0 for q in prefixes(n, base)) + (n == 0)


@classic(7954, 0, "if(n, vecprod(digits(n)))")
def digit_product(n: Whole, base: int = 10) -> Whole:
    return prod(q % base + (q == 0) for q in prefixes(n, base)) * (n > 0)


@classic(4086, 0, "fromdigits(Vecrev(digits(n)))")
def reverse(n: Whole, base: int = 10) -> Whole:
    result = 0
    for q in prefixes(n, base):
        result = result * (1 + (base - 1) * (q > 0)) + q % base
    return result


@classic(54055, 0, "if(n, vecmax(digits(n)))")
def largest_digit(n: Whole, base: int = 10) -> Whole:
    return largest([q % base for q in prefixes(n, base)])


@classic(30, 0, "if(n, digits(n)[1])")
def first_digit(n: Whole, base: int = 10) -> Whole:
    return sum(q * (q < base) for q in prefixes(n, base))


@classic(3132, 0, "norml2(digits(n))")
def digit_square_sum(n: Whole) -> Whole:
    return sum((q % 10) ** 2 for q in prefixes(n, 10))


@classic(55012, 0, "vecsum([d^3 | d <- digits(n)])")
def digit_cube_sum(n: Whole) -> Whole:
    return sum((q % 10) ** 3 for q in prefixes(n, 10))


@classic(10888, 0, "if(n, (n-1)%9 + 1)")
def digital_root(n: Whole) -> Whole:
    return ((n - 1) % 9 + 1) * (n > 0)


def digit_count(n: Whole, base: int, digit: int) -> Whole:
    return sum((q % base == digit) & (q > 0) for q in prefixes(n, base))


def digit_pair_count(n: Whole, base: int, first: int, second: int) -> Whole:
    return sum((q % base**2 == first * base + second) & (q >= base) for q in prefixes(n, base))


def distinct_digits(n: Whole, base: int) -> Whole:
    seen = 0
    for q in prefixes(n, base):
        seen = seen | (q > 0) << q % base
    return digit_sum(seen, 2)


def digit_rises(n: Whole, base: int) -> Whole:
    return sum((q // base % base < q % base) & (q >= base) for q in prefixes(n, base))


def digit_falls(n: Whole, base: int) -> Whole:
    return sum(q // base % base > q % base for q in prefixes(n, base))


def digit_runs(n: Whole, base: int) -> Whole:
    return digit_rises(n, base) + digit_falls(n, base) + (n > 0)


def digit_variation(n: Whole, base: int) -> Whole:
    return sum(abs(q // base % base - q % base) * (q >= base) for q in prefixes(n, base))


def alternating_digit_sum(n: Whole, base: int) -> Whole:
    return sum((-1) ** i * (q % base) for i, q in enumerate(prefixes(n, base)))


def rebase(n: Whole, base: int, new_base: int) -> Whole:
    return sum(q % base * new_base**i for i, q in enumerate(prefixes(n, base)))


@classic(120, 0, "hammingweight(n)")
def binary_weight(n: Whole) -> Whole:
    return digit_sum(n, 2)


@classic(70939, 0, "max(1, #binary(n))")
def binary_length(n: Whole) -> Whole:
    return digit_length(n, 2)


@classic(23416, 0, "max(1, #binary(n)) - hammingweight(n)")
def binary_zeros(n: Whole) -> Whole:
    return digit_length(n, 2) - digit_sum(n, 2)


@classic(30101, 0, "fromdigits(Vecrev(binary(n)), 2)")
def binary_reverse(n: Whole) -> Whole:
    return reverse(n, 2)


@classic(7088, 0, "fromdigits(binary(n))")
def in_binary(n: Whole) -> Whole:
    return rebase(n, 2, 10)


@classic(7089, 0, "fromdigits(digits(n, 3))")
def in_ternary(n: Whole) -> Whole:
    return rebase(n, 3, 10)


@classic(7090, 0, "fromdigits(digits(n, 4))")
def in_base_4(n: Whole) -> Whole:
    return rebase(n, 4, 10)


@classic(7091, 0, "fromdigits(digits(n, 5))")
def in_base_5(n: Whole) -> Whole:
    return rebase(n, 5, 10)


@classic(7092, 0, "fromdigits(digits(n, 6))")
def in_base_6(n: Whole) -> Whole:
    return rebase(n, 6, 10)


@classic(7093, 0, "fromdigits(digits(n, 7))")
def in_base_7(n: Whole) -> Whole:
    return rebase(n, 7, 10)


@classic(7094, 0, "fromdigits(digits(n, 8))")
def in_base_8(n: Whole) -> Whole:
    return rebase(n, 8, 10)


@classic(7095, 0, "fromdigits(digits(n, 9))")
def in_base_9(n: Whole) -> Whole:
    return rebase(n, 9, 10)


@classic(695, 0, "fromdigits(binary(n), 4)")
def moser_de_bruijn(n: Whole) -> Whole:
    return rebase(n, 2, 4)


@classic(3188, 0, "bitxor(n, n>>1)")
def gray_code(n: Whole) -> Whole:
    return n ^ (n >> 1)


@classic(53644, 0, "if(n, 2^logint(n, 2))")
def top_bit(n: Whole) -> Whole:
    return 2 ** digit_length(n, 2) // 2 * (n > 0)


@classic(10060, 0, "hammingweight(n)%2")
def thue_morse(n: Whole) -> Whole:
    return digit_sum(n, 2) % 2


@classic(20985, 0, "(-1)^hammingweight(bitand(n, n>>1))")
def rudin_shapiro(n: Whole) -> Whole:
    return (-1) ** digit_sum(n & (n >> 1), 2)


@classic(1316, 0, "2^hammingweight(n)")
def gould(n: Whole) -> Whole:
    return 2 ** digit_sum(n, 2)


@classic(14577, 0, "kronecker(-1, n+1) > 0")
def paperfolding(n: int) -> int:
    return int((n + 1) // ((n + 1) & -(n + 1)) % 4 == 1)


@classic(2487, 0, "my(a=1, b=0); while(n, if(n%2, b+=a, a+=b); n\\=2); b")
def stern(n: Whole) -> Whole:
    a, b = 1, 0
    for q in prefixes(n, 2):
        a, b = a + b * (1 - q % 2), b + a * (q % 2)
    return b


@classic(4185, 0, "fromdigits(vecsort(digits(n)))")
def digits_ascending(n: int) -> int:
    return int("".join(sorted(str(n))))


@classic(4186, 0, "fromdigits(vecsort(digits(n), , 4))")
def digits_descending(n: int) -> int:
    return int("".join(sorted(str(n), reverse=True)))


SAID_IN_PARI = (
    'my(d=Vec(Str(n)), s="", run=0); '
    "for(i=1, #d, run++; if(i == #d || d[i] != d[i+1], s=Str(s, run, d[i]); run=0)); eval(s)"
)


@classic(45918, 0, SAID_IN_PARI)
def said_aloud(n: int) -> int:
    return int("".join(f"{len(list(run))}{digit}" for digit, run in groupby(str(n))))


@classic(7895, 0, "my(c=0, k); while(n, k=2; while(fibonacci(k+1) <= n, k++); n-=fibonacci(k); c++); c")
def zeckendorf_weight(n: int) -> int:
    small, large, parts = 1, 2, 0
    while large <= n:
        small, large = large, small + large
    while n:
        if small <= n:
            n, parts = n - small, parts + 1
        small, large = large - small, small
    return parts


@classic(6577, 1, "my(c=0); while(n > 1, n=if(n%2, 3*n+1, n/2); c++); c", reach=1 << 256)
def collatz_steps(n: int) -> int:
    steps = 0
    while n > 1:
        n, steps = collatz(n), steps + 1
    return steps


@classic(6370, 0, "if(n%2, 3*n+1, n/2)")
def collatz(n: Whole) -> Whole:
    return n // 2 + n % 2 * (3 * n + 1 - n // 2)
