"""Functions with parameters, which state conditions. Those that take `Whole` also take arrays."""

from nextterm.classics.primitives import Whole, factor, gcd, isqrt, largest, prefixes


def factors_in_class(n: Whole, residue: int, modulus: int) -> Whole:
    return sum(e * (p % modulus == residue) for p, e in factor(n))


def form_represents(n: Whole, a: int, b: int, c: int) -> Whole:
    """Whether n = a*x^2 + b*x*y + c*y^2 with x, y >= 0, for a positive definite form."""
    found = n < 0
    for y in range(isqrt(4 * a * most(n) // (4 * a * c - b * b)) + 1):
        square = 4 * a * n + (b * b - 4 * a * c) * y * y
        root = isqrt(abs(square))
        for x in (root - b * y, -root - b * y):
            found = found | (root * root == square) & (x >= 0) & (x % (2 * a) == 0)
    return 1 * found


def most(n: Whole) -> int:
    return n if isinstance(n, int) else int(n.max())


def sum_of_powers(n: int, count: int, exponent: int) -> int:
    """Whether n is a sum of `count` positive powers."""
    sums = 1  # a set of numbers, as bits
    for _ in range(count):
        shorter, sums, base = sums, 0, 1
        while base**exponent <= n:
            sums, base = sums | shorter << base**exponent, base + 1
        sums &= (2 << n) - 1
    return sums >> n


def kronecker(n: int, d: int) -> int:
    """The Kronecker symbol (d/n)."""
    sign = 1
    while n % 2 == 0:
        n, sign = n // 2, sign * [0, 1, 0, -1, 0, -1, 0, 1][d % 8]
    while d := d % n:
        while d % 2 == 0:
            d, sign = d // 2, -sign if n % 8 in (3, 5) else sign
        d, n, sign = n, d, -sign if d % 4 == n % 4 == 3 else sign
    return sign if n == 1 else 0


def is_power_residue(n: int, c: int, k: int) -> int:
    """For a prime n, whether x^k = c has a solution modulo n."""
    return int(pow(c, (n - 1) // gcd(k, n - 1), n) < 2)


def residual_index(n: int, c: int) -> int:
    """For a prime n, (n-1)/(the order of c modulo n): 1 for a primitive root, and 0 if n divides c."""
    if pow(c, n - 1, n) != 1:
        return 0
    order = n - 1
    for p, _ in factor(order):
        while order % p == 0 and pow(c, order // p, n) == 1:
            order //= p
    return (n - 1) // order


def smallest_digit(n: Whole, base: int) -> Whole:
    return (base - 1 - largest([(base - 1 - q % base) * (q > 0) for q in prefixes(n, base)])) * (n > 0)


def digits_among(n: Whole, allowed: int) -> Whole:
    """How many decimal digits of n occur in `allowed`."""
    return sum((q % 10 == int(digit)) & (q > 0) for q in prefixes(n, 10) for digit in str(allowed))


def spelled_with(n: Whole, allowed: int) -> Whole:
    """The n-th positive number that has only these decimal digits, which are given in falling order."""
    base, has_zero = len(str(allowed)), allowed % 10 == 0
    value, place = 0 * n, 1
    while most(n) > 0:
        position = n - (n > 0) * (not has_zero)
        value = value + allowed // 10 ** (position % base) % 10 * place * (n > 0)
        n, place = position // base, place * 10
    return value
