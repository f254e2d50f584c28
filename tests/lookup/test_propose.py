import math
import random
from itertools import accumulate, chain
from operator import mul

import pytest

from nextterm import transforms as t
from nextterm.checkpoint import Checkpoint
from nextterm.lookup import Known
from nextterm.lookup.search import FEATURES
from nextterm.lookup.views import KINDS
from nextterm.methods.lookup import load
from nextterm.pretrained import bundled

GIVEN = 24
DISGUISES = {
    "itself": lambda s: s,
    "from the middle": lambda s: s[7:],
    "after other terms": lambda s: (5, 0, 9, *s),
    "affine": lambda s: [7 - 3 * x for x in s],
    "huge affine": lambda s: [10**5000 * x + 1 for x in s],
    "sums": accumulate,
    "differences": lambda s: t.Differences().apply(s),
    "products": lambda s: accumulate(s, mul),
    "alternating": lambda s: [(-1) ** n * x for n, x in enumerate(s)],
    "base 2": lambda s: [int(f"{x:b}") for x in s],
    "primes": lambda s: t.NthPrime().apply(s),
    "squares": lambda s: [x * x for x in s],
    "times n": lambda s: [n * x for n, x in enumerate(s, 1)],
    "plus n": lambda s: [n + x for n, x in enumerate(s)],
    "times n!": lambda s: [math.factorial(n) * x for n, x in enumerate(s)],
    "times 2^n": lambda s: [x << n for n, x in enumerate(s)],
    "plus 2^n": lambda s: [x + 2**n for n, x in enumerate(s)],
    "with zeros": lambda s: chain.from_iterable((x, 0) for x in s),
    "divisor sums": lambda s: t.DivisorSums().apply(s),
    "euler": lambda s: (1, *t.Euler().apply(s)),
    "binomial": lambda s: t.Binomial().apply(s),
}


def best(method, terms):
    return method.propose([tuple(terms)])[0][0]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_sequence_is_continued_and_its_source_named(disguise, knowing, noise):
    source = noise()
    terms = list(DISGUISES[disguise](source))
    found = best(knowing(Known("A123456", source, "a(n) = b(n)^2.")), terms[:GIVEN])
    assert found.value == terms[GIVEN]
    assert found.rule.extend(8) == terms[GIVEN : GIVEN + 8]
    assert found.rule.describe().endswith("A123456 (a(n) = b(n)^2; https://oeis.org/A123456)")


def test_a_rule_stops_where_its_source_does(knowing, noise):
    source = noise()
    found = best(knowing(Known("train row 3", source)), source[5:20])
    assert found.rule.extend(1000) == list(source[20:])
    assert found.rule.describe(1) == (
        "a(n) = s(n+5) for all 15 terms, where s(1), s(2), ... are the terms of train row 3"
    )
    assert (found.family, found.evidence["match_length"]) == ("exact", 15)


def test_a_section_is_found(knowing, noise):
    source = noise()
    mixed = list(chain.from_iterable(zip(source, noise())))
    assert best(knowing(Known("half", source)), mixed[:30]).value == source[15]


def test_signs_without_a_pattern_are_passed_over_on_either_side(knowing, noise):
    sizes, other_sizes, signs = noise(), noise(), [1 if x % 2 else -1 for x in noise()]
    method = knowing(Known("sizes", sizes), Known("signed", tuple(map(mul, other_sizes, signs))))
    assert abs(best(method, list(map(mul, sizes, signs))[:GIVEN]).value) == sizes[GIVEN]
    assert best(method, other_sizes[:GIVEN]).value == other_sizes[GIVEN]


@pytest.mark.parametrize("line", ["column", "diagonal", "row sums"])
def test_a_line_of_a_triangle_is_found(line, knowing, noise):
    rows = [noise(length) for length in range(1, 14)]
    source, beyond = {
        "column": ([row[2] for row in rows[2:]], 2),
        "diagonal": ([row[-2] for row in rows[1:]], 9),
        "row sums": (list(map(sum, rows)), 10),
    }[line]
    given = [*chain.from_iterable(rows[:10]), *rows[10][:beyond]]
    found = best(knowing(Known("line", tuple(source))), given)
    assert (found.value, found.family) == (rows[10][beyond], "triangle")


def test_a_column_of_a_known_triangle_is_found(knowing, noise):
    rows = [[1] + [1000 * row**2 + x for x in noise(row, 999)] for row in range(16)]
    column = [row[2] for row in rows[2:]]
    found = best(knowing(Known("table", tuple(chain.from_iterable(rows)))), column[:11])
    assert found.value == column[11]
    assert "column 3 of the triangle table" in found.rule.describe()


def test_a_function_of_a_known_sequence_is_found(knowing, noise):
    source, table = noise(80, 7), noise(8)
    terms = [table[x] for x in source]
    assert best(knowing(Known("classes", source)), terms[:60]).rule.extend(20) == terms[60:]


def test_more_sources_outvote_fewer(knowing, noise):
    start = noise(12)
    known = [Known(f"copy {n}", (*start, 77 if n else 78, *noise(5))) for n in range(5)]
    first, second = knowing(*known).propose([start])[0][:2]
    assert (first.value, second.value) == (77, 78)
    assert first.evidence["match_sources"] == pytest.approx(4)


def test_a_short_row_is_explained_by_the_first_typical_sequence_that_opens_with_it(knowing, noise):
    row, rest = (1, 2, 5, 14, 42), noise()
    inside = [Known(f"A0000{number}", (*noise(9, 2), *row, 132)) for number in range(10, 99)]
    opening = [Known(f"A000{number}", (*row, 132, rest[0], number)) for number in range(200, 300)]
    odd_one = Known("A000107", (*row, 132, 0))
    found = best(knowing(Known("A000108", (1, *row, 132, *rest)), odd_one, *inside, *opening), row)
    assert "the terms of A000108" in found.rule.describe()
    assert found.rule.extend(99) == [132, *rest]
    assert (found.evidence["match_openings"], found.evidence["match_rival_openings"]) == (102, 0)


def test_a_row_does_not_find_its_own_entry(knowing, noise):
    row = noise(12) * 3
    assert all("self" not in each.rule.describe() for each in knowing(Known("self", row)).propose([row])[0])


def test_terms_that_agree_only_as_machine_words_are_no_match(knowing, noise):
    source = noise(top=10**30)
    alike = tuple(x + 65521 * 65519 * y for x, y in zip(source, noise()))[:GIVEN]
    candidates = knowing(Known("source", source)).propose([alike])[0]
    assert all(each.evidence["match_length"] <= 2 for each in candidates)


def plain(candidates):
    return [(c.value, c.family, c.score, c.evidence, c.rule.describe()) for c in candidates]


def test_rows_are_independent_and_rules_start_with_their_value(knowing):
    generator = random.Random(2)

    def walk():
        top, length = generator.choice([1, 2, 5]), generator.randint(1, 70)
        steps = [generator.randint(generator.choice([-1, 0, 1]), top) for _ in range(length)]
        return tuple(generator.choice([steps, accumulate(steps)]))

    method = knowing(*(Known(f"=walk {number}", walk()) for number in range(400)))
    rows = [walk() for _ in range(120)]
    together = method.propose(rows)
    assert sum(map(len, together)) > 300
    for row, candidates in zip(rows, together):
        assert plain(candidates) == plain(method.propose([row])[0])
        assert [each.score for each in candidates] == sorted(
            (each.score for each in candidates), reverse=True
        )
        for each in candidates:
            assert each.rule.extend(1) == each.rule.extend(30)[:1] == [each.value]
            assert each.rule.describe().startswith(("a(n) = ", "with "))


@pytest.mark.parametrize(
    ("row", "following"),
    [
        ((7,), 8),
        ((0,) * 30, 0),
        ((0,) * 1_000_000, 0),
        ((*range(1_000_000), 5, 6, 7), 8),
        (tuple(10**5000 + n**3 for n in range(30)), 10**5000 + 30**3),
        (tuple(10**99_000 * n for n in range(30)), 10**99_000 * 30),
    ],
    ids=["one term", "zeros", "a million zeros", "a million terms", "5,000 digits", "99,000 digits"],
)
def test_extreme_rows(row, following, knowing):
    cubes = Known("cubes", tuple(10**5000 + n**3 for n in range(40)))
    method = knowing(cubes, Known("zeros", (0,) * 99), Known("count", tuple(range(99))), Known("one", (7,)))
    candidates = method.propose([row])[0]
    assert following in [each.value for each in candidates]
    assert all(math.isfinite(x) for each in candidates for x in (each.score, *each.evidence.values()))


def test_without_an_index_nothing_is_proposed():
    assert load("quick").propose([(1, 2, 3), (4,)]) == [[], []]


def test_the_weights_were_fitted_to_these_kinds_and_features():
    settings = Checkpoint.load(bundled("lookup")).description["settings"]
    assert settings == {"kinds": list(KINDS), "features": list(FEATURES)}


def test_a_famous_sequence_outvotes_its_imitations(knowing, noise):
    row, rest = (1, 2, 5, 14, 42), noise()
    imitations = [Known(f"A2000{number}", (*row, 132, rest[0] - 1, number)) for number in range(10, 40)]
    found = best(knowing(Known("A000108", (*row, 132, *rest)), *imitations), row)
    assert found.rule.extend(99) == [132, *rest]
