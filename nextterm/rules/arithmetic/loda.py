"""Expressions as LODA programs, with the functions that LODA's own definitions lack."""

import ast
from collections.abc import Sequence

from nextterm.classics import CLASSICS
from nextterm.rules.programs import loda_program

_PRIME_FACTORS = "for p in range(2, n + 1) if n % p == 0 if isprime(p)"
_DIGITS = "for i in range(digit_length(n, {0}))"
_PAIRS = "for i in range(digit_length(n, {0}) - 1)"
_LEFT, _RIGHT = "digit_at(n, {0}, i + 1)", "digit_at(n, {0}, i)"


def _listed(condition: str, start: int = 1) -> str:
    return f"nth((k for k in count({start}) if {condition}), n - 1)"


def _euler_product(weight: str) -> tuple[str, list[int]]:
    return f"sum({weight}*a(n - k) for k in range(1, n + 1)) / n", [1]


def _in_base(base: int, new_base: int = 10) -> str:
    return f"sum(digit_at(n, {base}, i)*{new_base}^i {_DIGITS.format(base)})"


# An expression in n, perhaps with initial terms. {0}, {1} and so on are a function's parameters.
FUNCTIONS: dict[str, str | tuple[str, list[int]]] = {
    "naturals": "n",
    "square": "n^2",
    "cube": "n^3",
    "triangular": "n*(n + 1)/2",
    "pentagonal": "n*(3*n - 1)/2",
    "tetrahedral": "binomial(n + 2, 3)",
    "square_pyramidal": "n*(n + 1)*(2*n + 1)/6",
    "power_of_2": "2^n",
    "power_of_3": "3^n",
    "mersenne": "2^n - 1",
    "repunit": "(10^n - 1)/9",
    "jacobsthal": "(2^n + 1)//3",
    "fermat": "2^2^n + 1",
    "self_power": "n^n",
    "labelled_trees": "n^max(n - 2, 0)",
    "labelled_graphs": "2^binomial(n, 2)",
    "catalan": "binomial(2*n, n)/(n + 1)",
    "central_binomial": "binomial(2*n, n)",
    "middle_binomial": "binomial(n, n//2)",
    "superfactorial": "prod(factorial(k) for k in range(n + 1))",
    "hyperfactorial": "prod(k^k for k in range(n + 1))",
    "primorial": "prod(prime(k) for k in range(1, n + 1))",
    "prime_sum": "sum(prime(k) for k in range(1, n + 1))",
    "prime_gap": "prime(n + 1) - prime(n)",
    "previous_prime": "largest(k*isprime(k) for k in range(n))",
    "mertens": "sum(mu(k) for k in range(1, n + 1))",
    "totient_sum": "sum(phi(k) for k in range(1, n + 1))",
    "divisor_count_sum": "sum(n//k for k in range(1, n + 1))",
    "fubini": ("sum(binomial(n, k)*a(k) for k in range(n))", [1]),
    "bell": ("sum(binomial(n - 1, k)*a(k) for k in range(n))", [1]),
    "partitions": _euler_product("sigma(k)"),
    "distinct_partitions": _euler_product("sigma(odd_part(k))"),
    "plane_partitions": _euler_product("sigma_2(k)"),
    "prime_partitions": _euler_product("sopf(k)"),
    "fibonacci": ("a(n-1) + a(n-2)", [0, 1]),
    "lucas": ("a(n-1) + a(n-2)", [2, 1]),
    "pell": ("2*a(n-1) + a(n-2)", [0, 1]),
    "lcm_up_to": ("lcm(a(n-1), n)", [1]),
    "sylvester": ("a(n-1)^2 - a(n-1) + 1", [2]),
    "golomb": ("1 + a(n - a(a(n-1)))", [1]),
    "hofstadter_q": ("a(n - a(n-1)) + a(n - a(n-2))", [1, 1]),
    "hofstadter_conway": ("a(a(n-1)) + a(n - a(n-1))", [1, 1]),
    "stern": ("a(n//2) + n%2*a((n + 1)//2)", [0, 1]),
    "recaman": ("a(n-1) + (n if a(n-1) <= n or sum(a(k) == a(n-1) - n for k in range(n)) else -n)", [0]),
    "lower_wythoff": "(n + sqrtint(5*n^2))//2",
    "upper_wythoff": "(3*n + sqrtint(5*n^2))//2",
    "n_appears_n_times": "(sqrtint(8*n) + 1)//2",
    "collatz": "3*n + 1 if n%2 else n//2",
    "sigma_3": "divisor_power_sum(n, 3)",
    "sigma_4": "divisor_power_sum(n, 4)",
    "sigma_5": "divisor_power_sum(n, 5)",
    "odd_divisor_count": "tau(odd_part(n))",
    "odd_divisor_sum": "sigma(odd_part(n))",
    "even_part": "n/odd_part(n)",
    "largest_proper_divisor": "n/lpf(n)",
    "gcd_sum": "sum(gcd(n, k) for k in range(n))",
    "psi": f"prod((p + 1)*p^(lex(n, p) - 1) {_PRIME_FACTORS})",
    "core": f"prod(p^(lex(n, p)%2) {_PRIME_FACTORS})",
    "unitary_sigma": f"prod(p^lex(n, p) + 1 {_PRIME_FACTORS})",
    "derivative": f"sum(n*lex(n, p)/p {_PRIME_FACTORS})",
    "largest_exponent": f"largest(lex(n, p) {_PRIME_FACTORS})",
    "exponent_product": f"prod(lex(n, p) {_PRIME_FACTORS})",
    "factors_in_class": f"sum(lex(n, p)*(p%{{1}} == {{0}}) {_PRIME_FACTORS})",
    "thue_morse": "binary_weight(n)%2",
    "gould": "2^binary_weight(n)",
    "binary_length": "digit_length(n, 2)",
    "binary_zeros": "digit_length(n, 2) - binary_weight(n)",
    "in_binary": _in_base(2),
    "in_ternary": _in_base(3),
    **{f"in_base_{base}": _in_base(base) for base in range(4, 10)},
    "moser_de_bruijn": _in_base(2, 4),
    "digit_square_sum": f"sum({_RIGHT}^2 {_DIGITS})".format(10),
    "digit_cube_sum": f"sum({_RIGHT}^3 {_DIGITS})".format(10),
    "digit_count": f"(n > 0)*sum({_RIGHT} == {{1}} {_DIGITS})",
    "smallest_digit": f"{{0}} - largest({{0}} - {_RIGHT} {_DIGITS})",
    "alternating_digit_sum": f"sum((-1)^i*{_RIGHT} {_DIGITS})",
    "digit_pair_count": f"sum({_LEFT} == {{1}} and {_RIGHT} == {{2}} {_PAIRS})",
    "digit_rises": f"sum({_LEFT} < {_RIGHT} {_PAIRS})",
    "digit_falls": f"sum({_LEFT} > {_RIGHT} {_PAIRS})",
    "digit_runs": f"(n > 0) + sum({_LEFT} != {_RIGHT} {_PAIRS})",
    "digit_variation": f"sum(abs({_LEFT} - {_RIGHT}) {_PAIRS})",
    "composite": _listed("not isprime(k)", 4),
    "nonprime": _listed("not isprime(k)"),
    "semiprime": _listed("bigomega(k) == 2"),
    "three_almost_prime": _listed("bigomega(k) == 3"),
    "sphenic": _listed("bigomega(k) == 3 and omega(k) == 3"),
    "squarefree": _listed("mu(k) != 0"),
    "nonsquarefree": _listed("mu(k) == 0"),
    "prime_power": _listed("omega(k) < 2"),
    "nonsquare": _listed("not issquare(k)"),
    "abundant": _listed("sigma(k) > 2*k"),
    "deficient": _listed("sigma(k) < 2*k"),
    "lesser_twin_prime": _listed("isprime(k) and isprime(k + 2)"),
    "twin_prime": _listed("isprime(k) and (isprime(k - 2) or isprime(k + 2))"),
    "sophie_germain_prime": _listed("isprime(k) and isprime(2*k + 1)"),
    "emirp": _listed("isprime(k) and k != reverse(k) and isprime(reverse(k))"),
    "palindrome": _listed("k == reverse(k)", 0),
    "palindromic_prime": _listed("k == reverse(k) and isprime(k)"),
    "harshad": _listed("k%digit_sum(k) == 0"),
    "evil": _listed("binary_weight(k)%2 == 0", 0),
    "odious": _listed("binary_weight(k)%2 == 1"),
    "three_smooth": _listed("gpf(k) <= 3"),
    "five_smooth": _listed("gpf(k) <= 5"),
    "seven_smooth": _listed("gpf(k) <= 7"),
}
_OFFSETS = {classic.name: classic.offset for classic in CLASSICS.values()}


class _Calls(ast.NodeTransformer):
    """Writes a program for each call of one of FUNCTIONS, with its parameters filled in."""

    def __init__(self) -> None:
        self.programs: dict[str, str] = {}

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func).removesuffix("_at")
        if name not in FUNCTIONS:
            return node
        entry, parameters = FUNCTIONS[name], [ast.unparse(each) for each in node.args[1:]]
        expression, initial = (entry, []) if isinstance(entry, str) else entry
        filled = "_".join([name, *parameters])
        if text := loda_program(expression.format(*parameters), _OFFSETS.get(name, 0), initial):
            self.programs[filled] = text
        return ast.Call(ast.Name(filled), node.args[:1], [])


def in_loda(python_expression: str, offset: int, initial: Sequence[int] = ()) -> str | None:
    """None if the expression calls a function that has no LODA form."""
    from nextterm.loda.writing import from_python  # few questions need it, and it slows start-up

    calls = _Calls()
    tree = calls.visit(ast.parse(from_python(python_expression), mode="eval"))
    return loda_program(ast.unparse(tree), offset, initial, calls.programs)
