import copy
import json
import pickle
import random
from dataclasses import asdict
from fractions import Fraction
from itertools import accumulate
from math import comb, factorial
from pathlib import Path

import pytest

import nextterm as package
from nextterm.asking import slips
from nextterm.choices import Choice
from nextterm.core import Candidate
from nextterm.files import user_index
from nextterm.lookup import Known, build_index
from nextterm.ranking.matches import restored
from nextterm.ranking.ranker import Ranked
from nextterm.rules.engine import find_rules

NO_NETWORKS = "rules,lookup,formula"
FAULTS = list(
    map(json.loads, (Path(__file__).parents[1] / "cases" / "faults.jsonl").read_text().splitlines())
)
CASES = [
    case for case in FAULTS if not any(word in case["kind"] for word in ("residues", "layout", "refused"))
]
WITH_INDEX = [case for case in CASES if case.get("index")]
CATALAN = [comb(2 * n, n) // (n + 1) for n in range(20)]
FACTORIALS = [factorial(n) for n in range(24)]


def ask(terms, count=1, **options):
    return package.predict(terms, count=count, **{"methods": NO_NETWORKS, **options})


def check(case, **options):
    predictions = ask(case["input"], len(case["next"]), **options)
    assert not any(each.suspect for each in predictions)
    if predictions[0].to_json()["next"] != case["next"]:
        assert case.get("or_doubt")
        assert predictions[0].probability < 0.5
    return predictions[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"])
def test_cases(case):
    check(case, methods=None)


@pytest.mark.parametrize("case", WITH_INDEX, ids=lambda case: case["input"])
def test_imitations_in_the_index_do_not_displace_a_simple_rule(case):
    terms = (*map(int, case["input"].split(",")), int(case["next"][0]))
    alone = check(case)
    later = [Known(f"A0000{number}", (*terms, 999, number)) for number in range(10, 30)]
    at_once = [Known(f"A1000{number}", (*terms[:-1], 777, number)) for number in range(10, 15)]
    build_index(user_index(), later + at_once)
    best = check(case)
    assert (best.kind, best.explanation, best.known_as) == ("rule", alone.explanation, None)
    assert best.code("python")
    assert (best.parting.index, best.parting.other) == (len(terms), 999)


def test_a_plain_rule_keeps_the_probability_that_it_has_without_the_index():
    ranked, rules = [Ranked(41, 0.6), Ranked(46, 0.25)], find_rules((10, 19, 28, 37))
    assert restored(ranked, Ranked(46, 0.625), rules) == [(46, 0.625), (41, 0.3)]
    assert restored(ranked, Ranked(41, 0.7), rules) == ranked


def bounded_partitions(largest):
    counts = [1] + [0] * (largest + 2)
    for part in range(1, largest + 1):
        for n in range(part, len(counts)):
            counts[n] += counts[n - part]
    return counts


def bounded_compositions(largest):
    counts = [1]
    while len(counts) < largest + 3:
        counts.append(sum(counts[-largest:]))
    return counts


BOUNDED = [
    *map(bounded_partitions, (8, 11, 12, 16)),
    *map(bounded_compositions, (6, 9, 13)),
    [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 232, 375],
    [1, 1, 2, 4, 9, 21, 51, 127, 323, 835, 2187, 5787],
    [1, 1, 2, 6, 24, 120, 719, 5003],
    [1, 3, 9, 27, 81, 243, 729, 2184, 6528],
    [*(2**n for n in range(15)), -32768, 0],
]


@pytest.mark.parametrize("terms", BOUNDED, ids=lambda terms: str(terms[-2]))
def test_a_last_term_that_leaves_the_rule_is_no_typo(terms):
    best = check({"input": terms[:-1], "next": [str(terms[-1])], "or_doubt": True})
    assert (best.departure.position, best.departure.given) == (len(terms) - 1, (terms[-2],))


def test_a_departure_is_described_and_both_readings_are_offered(nextterm):
    out = nextterm(*CATALAN[:8], 1429, "--methods", NO_NETWORKS)[1]
    assert "follows a(n) = catalan(n), where catalan = A000108, up to a(7), and then is 1 less." in out
    assert "a(9) = 4846" in out
    assert "a(9) = 4862" in out
    assert "As if a(8) were 1430" in out
    assert "typo" not in out


def test_known_sequences_that_leave_a_parent_alike_leave_the_answer_in_doubt():
    terms = (*CATALAN[:8], 1429)
    build_index(user_index(), [Known(f"bound {n}", (*terms, 4846 + n, 16000)) for n in range(3)])
    best = ask(terms)[0]
    assert (best.probability < 0.5, best.departure.expected) == (True, (1430,))


def test_several_last_terms_that_leave_the_rule_are_described(nextterm):
    out = nextterm(*FACTORIALS[:8], 40319, 362815, "--methods", NO_NETWORKS)[1]
    assert "up to a(7), and then is 1 less, 65 less." in out


def test_the_code_of_a_mended_reading_keeps_the_given_term():
    terms = [*FACTORIALS[:8], 40319]
    mended = next(each for each in ask(terms) if each.next == [FACTORIALS[9]])
    exec(mended.code("python"), scope := {})
    assert [scope["a"](n) for n in range(10)] == [*terms, FACTORIALS[9]]


@pytest.mark.parametrize(("at", "typed"), [(5, 24), (7, 4229), (9, 4826), (11, 5876), (12, 280012)])
def test_a_slip_of_the_hand_is_a_typo(at, typed):
    best = ask([*CATALAN[:at], typed, *CATALAN[at + 1 : 13]])[0]
    assert (best.next, best.suspect.position, best.suspect.expected) == ([CATALAN[13]], at + 1, CATALAN[at])
    assert best.departure.slip_probability > 0.5


def test_slips_are_likelier_than_other_errors_of_their_size():
    chance = {typed: slips.slip_chance(typed, 4862, 10) for typed in (4872, 4826, 462, 48862, 4873, 517)}
    assert min(chance[typed] for typed in (4872, 4826, 462, 48862)) > 10 * max(chance[4873], chance[517])
    assert slips.slip_chance(7, -7, 10) > 100 * slips.slip_chance(-7777, 7777, 10)


@pytest.mark.parametrize("last", [40319, 40321, 40318])
def test_a_formula_is_charged_for_the_exception_that_it_absorbs(last):
    terms = (*FACTORIALS[1:8], last)
    assert all(each.score < 5 for each in find_rules(terms))
    assert package.predict_many([terms], methods=NO_NETWORKS)[0][0].probability < 0.5


def test_zero_equals_zero_is_not_spare():
    spaced = tuple(term for each in (2, 7, 23, 76, 251) for term in (each, 0))
    assert [each.evidence["spare"] for each in find_rules(spaced) if each.family == "linear"] == [1]
    best = ask("2,0,5/2,0,13/7,0,7/11,0,97/13,0,11/17,0,79/3,0,46/19,0,68/23,0")[0]
    assert (best.kind, best.probability < 0.3) == ("guess", True)


def test_a_known_sequence_that_the_terms_have_left_is_doubted():
    known = tuple(accumulate(random.Random(4).sample(range(1000), 16), lambda total, each: 3 * total + each))
    build_index(user_index(), [Known("A000055", known)])
    followed = next(each for each in ask([*known[:12], known[12] - 1]) if each.next == [known[13]])
    assert (followed.kind, followed.probability <= 0.2) == ("guess", True)
    assert "only the first 12 of 13 terms" in followed.explanation


def test_a_match_that_ignores_the_latest_terms_is_no_match():
    build_index(user_index(), [Known("A000142", tuple(FACTORIALS)), Known("column", tuple(FACTORIALS[::4]))])
    for length in (14, 16, 17):
        predictions = ask([term % (10**9 + 7) for term in FACTORIALS[:length]])
        assert all(each.kind != "match" and each.probability < 0.3 for each in predictions)


@pytest.mark.parametrize(("length", "missed", "kind"), [(9, 0, "match"), (6, 1, "match"), (0, 1, "guess")])
def test_a_match_must_end_as_the_terms_do(length, missed, kind):
    evidence = {"match_length": length, "match_unexplained": missed}
    candidate = Candidate(1, "exact", 3.0, evidence, find_rules((1, 1, 1, 1))[0].rule)
    assert Choice(1, 0.9, [("lookup", candidate)]).reasons[0].kind == kind


@pytest.mark.parametrize(
    ("terms", "following"),
    [
        ("81 27 9 3 1", "1/3 1/9"),
        ("256 128 64 32", "16 8 4 2 1 1/2 1/4 1/8 1/16 1/32"),
        ("-81 54 -36 24 -16", "32/3"),
        ("10000 1000 100 10 1", "1/10"),
        ("100 52 28 16 10 7", "11/2 19/4"),
        ("0 32 16 24 20 22 21", "43/2"),
        ("4 2 2 3 6 15", "45 315/2"),
        ("60 30 20 15 12 10", "60/7"),
    ],
)
def test_integers_may_go_on_as_fractions(terms, following):
    expected = list(map(Fraction, following.split()))
    best = ask(terms, len(expected))[0]
    assert (best.next, best.kind) == (expected, "rule")
    exec(best.code("python"), scope := {})
    assert scope["a"](len(terms.split()) + len(expected) - 1) == expected[-1]


def test_batch_still_writes_integers(nextterm, tmp_path):
    (tmp_path / "rows.csv").write_text('Id,Sequence\n1,"64,32,16,8,4,2,1"\n')
    nextterm("batch", tmp_path / "rows.csv", "-o", tmp_path / "out.csv", "--methods", "rules")
    assert (tmp_path / "out.csv").read_text().split(",")[-1].strip().isdigit()


def test_coin_flips_get_a_probability_near_one_half():
    generator = random.Random(0)

    def flips(length):
        return tuple(generator.randrange(2) for _ in range(length))

    build_index(user_index(), [Known(f"flips {number}", flips(100)) for number in range(300)])
    rows = [flips(generator.randint(16, 40)) for _ in range(30)]
    rows += [tuple(accumulate(2 * flip - 1 for flip in row)) for row in rows[:10]]
    stated = [each[0].probability for each in package.predict_many(rows, methods="rules,lookup")]
    assert max(stated) < 0.85
    assert 0.4 < sum(stated) / len(stated) < 0.6
    assert ask([0, 1, 1] * 8)[0].probability > 0.9


def test_the_text_says_what_was_read_and_what_the_probability_is_for(nextterm):
    out = nextterm(2, 6, 12, 20, 30, 42, "--terms", 3, "--offset", 1)[1]
    assert out.splitlines()[0].endswith("for a(7) alone")
    assert "Read 6 terms, from a(1) = 2 to a(6) = 42." in out


def test_reasons_that_part_later_are_told_apart(nextterm):
    out = nextterm(1, 8, 9, 64, 25, 216, "--terms", 3, "--methods", "rules")[1]
    assert "same terms up to a(7), and then 243 for 81" in out


@pytest.mark.parametrize(
    "terms",
    [
        "1 1 2 3 5 8 13",
        "2 3 5 7 11 13 17",
        "1 4 9 16 26 36 49 64 81",
        "1/2 2/3 3/4 4/5",
        "3 1 4 1 5 9 2 6 5 3",
    ],
)
def test_a_prediction_can_be_pickled_and_copied(terms):
    best = ask(terms, 3)[0]
    for twin in (pickle.loads(pickle.dumps(best)), copy.copy(best), copy.deepcopy(best)):
        assert (twin, twin.to_json()) == (best, best.to_json())
        assert (twin.code("Python"), twin.code("PARI")) == (best.code("python"), best.code("pari"))
        assert pickle.loads(pickle.dumps(twin)).code("python") == best.code("python") is not None
    assert asdict(best)["next"] == best.next


def test_predictions_make_a_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(ask("1 1 2 3 5 8 13", 2))
    assert pickle.loads(pickle.dumps(frame)).loc[0, "next"] == [21, 34]


def test_an_unknown_language_is_refused():
    with pytest.raises(
        package.InputError, match="no language 'mathematica'; choose among python, pari, loda"
    ):
        ask("1 2 3 4 5")[0].code("mathematica")
