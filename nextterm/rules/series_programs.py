"""Standalone programs that solve an equation for a generating function, one coefficient at a time."""

PYTHON = """\
{imports}terms = [{initial}]


def derivative(series):
    return [i * c for i, c in enumerate(series)][1:]


def at_power(series, k):
    return [0 if j else c for c in series for j in range(k)]


def product(length, *factors):
    result = [1] + [0] * (length - 1)
    for factor in factors:
        result = [sum(c * result[i - j] for j, c in enumerate(factor[: i + 1])) for i in range(length)]
    return result


def residual(known, length):
    A = {series}
    summands = [
{summands}
    ]
    return [sum(column) for column in zip(*summands)]


def a(index):
    while len(terms) <= {index}:
        # The first coefficient of the residual that depends on the next term does so linearly.
        n = {next_power}
        without, with_one = (residual([*terms, term], n + min({delay}, n - 2)) for term in (0, 1))
        terms.append(next(u // (u - v) for u, v in zip(without, with_one) if u != v))
    return terms[{index}]
"""

PARI = """\
terms = [{initial}];
residual(known, len) =
{{
  my(x = 'x, A = sum(i = 1, #known, {coefficient}) + O(x^(len + 2)));
  {summands} + O(x^len);
}}
a(index) =
{{
  while(#terms <= {index},
    my(n = {next_power}, len = n + min({delay}, n - 2), without = residual(terms, len));
    my(slope = residual(concat(terms, 1), len) - without, place = valuation(slope, 'x));
    terms = concat(terms, -polcoef(without, place)/polcoef(slope, place)));
  terms[{index}+1];
}}
"""
