"""The functions that exported programs may call, written in LODA's operations and in each other.

Those that `nextterm.classics` has too carry the same names and parameters. They divide by trial, so a large
argument ends in the limit on steps.
"""

import ast
from functools import cache

_PRIME_FACTORS = "for p in range(2, n + 1) if n % p == 0 if isprime(p)"
_DIGITS = "for i in range(digit_length(n, base))"

DEFINITIONS = {
    "negative": "x: mul(x, -1)",
    "is_zero": "x: equ(x, 0)",
    "less": "x, y: leq(x + 1, y)",
    "greater": "x, y: geq(x - 1, y)",
    "modulo": "x, y: mod(mod(x, y) + y, y)",
    "floor_quotient": "x, y: div(x - x % y, y)",
    "ceil_quotient": "x, y: -(-x // y)",
    "round_quotient": "x, y: (2*x + y) // (2*y)",
    "abs": "x: gcd(x, 0)",
    "sign": "x: max(min(x, 1), -1)",
    "lcm": "x, y: abs(x / max(gcd(x, y), 1) * y)",
    "bitand": "x, y: ban(x, y)",
    "bitor": "x, y: bor(x, y)",
    "bitxor": "x, y: bxo(x, y)",
    "binomial": "n, k: bin(n, k)",
    "factorial": "n: fac(1, n)",
    "sqrtint": "n: nrt(n, 2)",
    "issquare": "n: nrt(max(n, 0), 2)**2 == n",
    # Primes and divisors
    "trial_divisor": "n: nth((d for d in count(2) if bor(equ(mod(n, d), 0), d*d > n)), 0)",
    "isprime": "n: ban(n >= 2, trial_divisor(n)**2 > n)",
    "prime": "n: nth((k for k in count(2) if isprime(k)), n - 1)",
    "primepi": "n: sum(isprime(k) for k in range(2, n + 1))",
    "next_prime": "n: nth((k for k in count(n + 1) if isprime(k)), 0)",
    "lpf": "n: n if n == 1 or isprime(n) else trial_divisor(n)",
    "gpf": f"n: max(1, largest(p {_PRIME_FACTORS}))",
    "omega": f"n: sum(1 {_PRIME_FACTORS})",
    "bigomega": f"n: sum(lex(n, p) {_PRIME_FACTORS})",
    "sopf": f"n: sum(p {_PRIME_FACTORS})",
    "sopfr": f"n: sum(p * lex(n, p) {_PRIME_FACTORS})",
    "rad": f"n: prod(p {_PRIME_FACTORS})",
    "mu": f"n: prod(-(lex(n, p) == 1) {_PRIME_FACTORS})",
    "liouville": "n: (-1)**bigomega(n)",
    "phi": "n: sum(gcd(n, k) == 1 for k in range(n))",
    "cototient": "n: n - phi(n)",
    "divisor_power_sum": (
        "n, e: sum(d**e + (d*d < n) * div(n, d)**e for d in range(1, sqrtint(n) + 1) if mod(n, d) == 0)"
    ),
    "tau": "n: divisor_power_sum(n, 0)",
    "sigma": "n: divisor_power_sum(n, 1)",
    "sigma_2": "n: divisor_power_sum(n, 2)",
    "aliquot_sum": "n: sigma(n) - n",
    "valuation_2": "n: lex(n, 2)",
    "valuation_3": "n: lex(n, 3)",
    "odd_part": "n: dir(n, 2)",
    # Digits
    "digit_at": "n, base, i: mod(div(n, base**i), base)",
    "digit_sum": "n, base=10: dgs(n, base)",
    "digital_root": "n: dgr(n, 10)",
    "digit_length": "n, base=10: log(max(n, 1), base) + 1",
    "digit_product": f"n, base=10: prod(digit_at(n, base, i) {_DIGITS})",
    "largest_digit": f"n, base=10: largest(digit_at(n, base, i) {_DIGITS})",
    "first_digit": "n, base=10: div(n, base**log(max(n, 1), base))",
    "reverse": f"n, base=10: sum(digit_at(n, base, i) * base**(digit_length(n, base) - 1 - i) {_DIGITS})",
    "binary_weight": "n: dgs(n, 2)",
    "binary_reverse": "n: reverse(n, 2)",
    "gray_code": "n: bxo(n, div(n, 2))",
}


@cache
def definition(name: str) -> ast.Lambda | None:
    if name not in DEFINITIONS:
        return None
    function = ast.parse(f"lambda {DEFINITIONS[name]}", mode="eval").body
    assert isinstance(function, ast.Lambda)
    return function
