"""Solves an equation for a generating function, one coefficient at a time, here and in exported programs.

Each product of series keeps its coefficients, so a further term costs one convolution for each product.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import comb, perm
from typing import Any

Step = tuple[Any, ...]
Product = tuple[tuple[int, int], ...]  # of factors, each a derivative of A and the power of x to take it at


def steps_of(parts: Mapping[Product, Sequence[int]]) -> list[Step]:
    """The sum of products, each times a polynomial in x, by Horner's scheme so as to multiply few series.

    >>> steps_of({((0, 1),): [-1], ((0, 1), (0, 1)): [0, 1]})
    [('one',), ('A', 0, 1), ('sum', [(1, 1, 1)]), ('product', 1, 2), ('sum', [(-1, 0, 1), (1, 0, 3)])]
    """
    steps: list[Step] = [("one",)]

    def place_of(*step: Any) -> int:
        steps.extend([step] * (step not in steps))
        return steps.index(step)

    def total(parts: Mapping[Product, Sequence[int]]) -> int:
        summands = [
            (factor, exponent, place_of("A", *product[0]) if product else 0)
            for product, weight in parts.items()
            for exponent, factor in enumerate(weight)
            if factor and len(product) < 2
        ]
        for first in dict.fromkeys(product[0] for product in parts if len(product) > 1):
            rests = {product[1:]: parts[product] for product in parts if product[1:] and product[0] == first}
            summands.append((1, 0, place_of("product", place_of("A", *first), total(rests))))
        return place_of("sum", summands)

    total(parts)
    return steps


def solution(
    steps: list[Step], known: Sequence[Any], exponential: bool, binomial: Callable[..., Any] = comb
) -> Iterator[Any]:
    """The terms after `known`, while the equation determines them as integers.

    Each step defines a series from earlier ones, and the last series is zero. A step is the series 1; a derivative of
    A, taken at a power of x; a product; or a sum of series, each times a number and a power of x.
    """
    order = max(step[1] for step in steps if step[0] == "A")
    most_delay = 8
    edge = order + most_delay + 1
    terms, series, middles = list(known), [list(known[:0]) for _ in steps], {}

    def convolution(left: int, right: int, k: int, low: int, high: int) -> Any:
        total, weight, u, v = 0, binomial(k, low) if exponential else 1, series[left], series[right]
        for m in range(low, high):
            total += weight * u[m] * v[k - m] if exponential else u[m] * v[k - m]
            weight = weight * (k - m) // (m + 1) if exponential else 1
        return total

    def coefficient(step: Step, k: int) -> Any:
        """Of x^k, or of x^k/k! in an exponential series."""
        match step:
            case ("A", derivative, power):
                n = k // power + derivative
                return 0 if k % power or n >= len(terms) else terms[n] * (exponential or perm(n, derivative))
            case ("sum", summands):
                return sum(c * perm(k, e * exponential) * series[i][k - e] for c, e, i in summands if e <= k)
            case ("product", left, right) if k < 2 * edge:
                return convolution(left, right, k, 0, k + 1)
            case ("product", left, right):
                if (step, k) not in middles:
                    middles[step, k] = convolution(left, right, k, edge, k + 1 - edge)
                ends = convolution(left, right, k, 0, edge) + convolution(left, right, k, k + 1 - edge, k + 1)
                return middles[step, k] + ends
        return int(k == 0)

    def residual(term: int, length: int) -> list[Any]:
        """If `term` came next. The middle of a convolution does not depend on it."""
        terms.append(term)
        for step, values in zip(steps, series):
            del values[max(len(terms) - 2 - order, 0) :]
            values.extend(coefficient(step, k) for k in range(len(values), length))
        terms.pop()
        return series[-1][:length]

    def next_term(ahead: int) -> tuple[Any, int]:
        """The first coefficient of the residual that depends on the next term does so linearly."""
        n = len(terms)
        for length in range(max(n + ahead, 1), n + min(most_delay, n - 2) + 1):
            without, with_one = residual(0, length), residual(1, length)
            for k in range(max(n - order, 0), length):
                if slope := with_one[k] - without[k]:
                    term, rest = divmod(-without[k], slope)
                    return None if rest or any(without[:k]) else term, length - n
        return None, ahead

    term, ahead = next_term(1 - order)
    while term is not None:
        yield term
        terms.append(term)
        term, ahead = next_term(ahead)


PYTHON = """\
# {equation}
steps = {steps}
terms = {known}
further = solution(steps, terms[:], exponential={exponential})


def a(index):
    while len(terms) <= {index}:
        terms.append(next(further))
    return terms[{index}]"""

PARI = """\
\\\\ {equation}
\\\\ Each step defines a series from earlier ones, and the last is zero. rows[k+1] holds their coefficients of x^k.
steps = {steps};
terms = List({known});
rows = List();
middles = Map();
ahead = -1;
convolution(left, right, k, low, high) =
{{
  my(weight = if({exponential}, binomial(k, low), 1));
  sum(m = low, high - 1,
    if({exponential} && m > low, weight = weight*(k - m + 1)\\m);
    weight*rows[m+1][left+1]*rows[k-m+1][right+1]);
}}
coefficient(place, k) =
{{
  my(s = steps[place], n, middle);
  if(s[1] == "A", n = k\\s[3] + s[2];
    return(if(k%s[3] || n >= #terms, 0, terms[n+1]*if({exponential}, 1, binomial(n, s[2])*s[2]!))));
  if(s[1] == "sum", return(sum(i = 1, #s[2], my([c, e, j] = s[2][i]);
    if(e <= k, c*if({exponential}, binomial(k, e)*e!, 1)*rows[k-e+1][j+1]))));
  if(s[1] == "one", return(k == 0));
  if(k < 22, return(convolution(s[2], s[3], k, 0, k + 1)));
  if(!mapisdefined(middles, [place, k], &middle),
    middle = convolution(s[2], s[3], k, 11, k - 10); mapput(~middles, [place, k], middle));
  middle + convolution(s[2], s[3], k, 0, 11) + convolution(s[2], s[3], k, k - 10, k + 1);
}}
residual(term, len) =
{{
  my(low = max(#terms - 2, 0));
  while(#rows >= max(low, 1), listpop(~rows));
  listput(~terms, term);
  for(k = #rows, len - 1,
    listput(~rows, vector(#steps));
    for(place = 1, #steps, rows[k+1][place] = coefficient(place, k)));
  listpop(~terms);
  vector(len - low, i, rows[low+i][#steps]);
}}
a(index) =
{{
  while(#terms <= {index},
    my(without = residual(0, #terms + ahead), slope = residual(1, #terms + ahead) - without);
    my(places = select(c -> c != 0, slope, 1));
    if(#places, listput(~terms, -without[places[1]]/slope[places[1]]),
      if(ahead++ > 8, error("the equation determines no further term"))));
  terms[{index}+1];
}}
"""
