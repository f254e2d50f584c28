import json
import random
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import accumulate
from math import comb, factorial
from pathlib import Path

import numpy as np
import pytest

import nextterm as package
from nextterm import predictor
from nextterm.asking.prediction import Suspect

CASES = list(
    map(json.loads, (Path(__file__).parents[1] / "cases" / "sequences.jsonl").read_text().splitlines())
)
MOTZKIN = [1, 1, 2, 4, 9, 21, 51, 127, 323, 835, 2188, 5798, 15511, 41835]
NOISE = random.Random(1).sample(range(1000), 14)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_cases(nextterm, case):
    status, out, err = nextterm("--json", "--terms", len(case.get("next", "1")), "-", stdin=case["input"])
    if "error" in case:
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert re.sub(r"names the (missing|text) |says that ", "", case["error"]) in err
    else:
        best = json.loads(out)["predictions"][0]
        assert (best["next"], best.get("suspect")) == (case["next"], case.get("suspect"))


def test_the_answer_says_what_it_is(nextterm):
    first, rule, standing, *_ = nextterm(*MOTZKIN)[1].splitlines()
    assert first.startswith("a(14) = 113634    probability")
    assert "a(n)" in rule
    assert re.fullmatch(
        r"A rule that fits all 14 terms, with \d+ to spare\. A conjecture, not a proof\.", standing
    )


def test_arguments_a_file_and_python_agree(nextterm, tmp_path):
    (path := tmp_path / "terms.txt").write_text("-8\n27\n-64\n125\n-216\n343\n-512\n729\n")
    expected = [
        each.to_json() for each in package.predict(np.array(path.read_text().split(), int), offset=-2)
    ]
    for args in (path.read_text().split(), ["predict", path], [",".join(path.read_text().split())]):
        assert json.loads(nextterm(*args, "--json", "--offset", -2)[1])["predictions"] == expected


def test_a_guess_is_one_term_and_says_that_it_does_not_know(nextterm):
    out = nextterm(*NOISE, "--terms", 5)[1]
    assert out.startswith("nextterm does not know")
    assert "1 of the 5 terms" in out
    assert all((each.kind, len(each.next)) == ("guess", 1) for each in package.predict(NOISE, count=5))


def test_few_terms_get_the_term_that_would_decide(nextterm):
    assert re.search(r"a\(\d+\) would decide", nextterm(1, 2, 4, 8, "--effort", "quick")[1])


def test_a_triangle_is_shown_as_rows(nextterm):
    out = nextterm(*[comb(n, k) * 2**k for n in range(8) for k in range(n + 1)][:-3])[1]
    assert "T(n,k)" in out
    assert re.search(r"^ +1 +6 +12 +8$", out, re.MULTILINE)
    assert re.search(r"560 +\[672\]$", out, re.MULTILINE)


def test_the_offset_of_a_b_file_reaches_the_formula_and_the_written_b_file(nextterm, tmp_path):
    text = "".join(f"{n} {n**3 + 2}\n" for n in range(5, 15))
    out = nextterm("--terms", 2, "--bfile", tmp_path / "b.txt", "--plot", tmp_path / "p.png", stdin=text)[1]
    assert "a(15..16) = 3377, 4098" in out
    assert "a(n) = n^3 + 2" in out
    assert (tmp_path / "b.txt").read_text().split("\n", 1)[1] == text + "15 3377\n16 4098\n"
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


TRUE = {
    "cubic": [n**3 + 5 * n for n in range(13)],
    "recurrence": [3**n + 2**n for n in range(15)],
    "holonomic": [comb(3 * n, n) * (n + 2) for n in range(22)],
    "primes": [p for p in range(2, 80) if all(p % d for d in range(2, p))],
    "long": [n * n + n % 3 for n in range(3000)],
}


@pytest.mark.parametrize("where", [0, 0.5, 1])
@pytest.mark.parametrize("name", TRUE)
def test_a_typo_is_named_wherever_it_is(name, where):
    *terms, following = TRUE[name]
    at = max(int(where * (len(terms) - 1)), 2)
    best = package.predict([*terms[:at], terms[at] + 10, *terms[at + 1 :]], effort="quick")[0]
    assert (best.next, best.suspect) == ([following], Suspect(at + 1, terms[at] + 10, terms[at]))


@pytest.mark.parametrize(
    "terms",
    ["1 2 4 8 16 31", "1 " * 19 + "0", "1 4 8 12 16 20 24 28 32", "1 2 4 8 16 32 63 120 219 382", NOISE],
)
def test_what_is_no_typo(terms):
    assert not any(each.suspect for each in package.predict(terms, effort="quick"))


FRACTIONS = {
    "rational function": [Fraction(2 * n + 1, n * n + 3) for n in range(14)],
    "hypergeometric": [Fraction((-2) ** n, factorial(n)) for n in range(12)],
    "sums": list(accumulate(Fraction(1, k * k) for k in range(1, 18))),
    "parts": [Fraction(n * n, p) for n, p in enumerate(TRUE["primes"][:12], 1)],
}


def run_code(language, code, indices, tmp_path):
    if language == "pari":
        if not shutil.which("gp"):
            pytest.skip("PARI/GP is not installed")
        script = f"{code}\nprint([a(n) | n <- {list(indices)}])\n"
        return subprocess.run(["gp", "-qf"], input=script, capture_output=True, text=True).stdout.strip(
            "[]\n"
        )
    return subprocess.run(
        [sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True
    ).stdout.strip()


@pytest.mark.parametrize("language", ["python", "pari"])
@pytest.mark.parametrize("terms", [MOTZKIN, *FRACTIONS.values()], ids=["integers", *FRACTIONS])
def test_printed_code_gives_the_terms_and_their_continuation(nextterm, tmp_path, terms, language):
    assert package.predict(terms[:-2], count=2)[0].next == terms[-2:]
    status, code, _ = nextterm(*terms[:-2], "--terms", 2, "--offset", 1, "--code", language)
    assert (status, run_code(language, code, range(1, len(terms) + 1), tmp_path)) == (
        0,
        ", ".join(map(str, terms)),
    )


def test_printed_loda_code_runs(nextterm, tmp_path):
    (tmp_path / "a.asm").write_text(nextterm(*MOTZKIN[:-1], "--code", "loda")[1])
    assert nextterm("loda", "eval", tmp_path / "a.asm", "-t", 14)[1].strip() == ",".join(map(str, MOTZKIN))


def test_a_guess_has_no_code(nextterm):
    status, out, err = nextterm(*NOISE, "--code", "python", "--effort", "quick")
    assert (status, out) == (1, "")
    assert "not a rule" in err


def test_an_indexed_sequence_is_named_and_linked(nextterm, tmp_path):
    assert "nextterm index" in nextterm(*MOTZKIN)[2]
    assert nextterm(*MOTZKIN)[2] == ""
    (tmp_path / "stripped").write_text(f"A999999 ,{','.join(map(str, NOISE))},\n")
    (tmp_path / "names").write_text("A999999 Made up.\n")
    assert nextterm("index", tmp_path / "stripped", tmp_path / "names")[0] == 0
    best = package.predict(NOISE[:-3], count=5)[0]
    assert (best.kind, best.next) == ("match", NOISE[-3:])
    assert "Made up; https://oeis.org/A999999" in best.explanation


def test_ctrl_c_prints_the_best_so_far(nextterm, monkeypatch):
    def interrupted_by_networks(name, *rest, load=predictor._loaded):
        if name == "number":
            raise KeyboardInterrupt
        return load(name, *rest)

    monkeypatch.setattr(predictor, "_loaded", interrupted_by_networks)
    status, out, err = nextterm(*NOISE)
    assert (status, "a(14) = " in out, "best so far" in err) == (130, True, True)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["1", "2", "--trems", "3"], "no option '--trems'"),
        (["missing.txt"], "'missing.txt' is not a file"),
        (["1", "--methods", "magic"], "no method 'magic'"),
        (["1", "--plot", "a.doc"], "a.doc"),
        (["1", "--terms", "0"], "--terms"),
    ],
)
def test_bad_usage_gets_one_line(nextterm, args, cause):
    status, out, err = nextterm(*args)
    assert (status, out, err.count("\n"), cause in err) == (2, "", 1, True)


def test_python_refuses_inexact_terms():
    with pytest.raises(package.InputError, match="row 2: term 2"):
        package.predict_many([[1, 2], [1, 2.0**70]])


def test_an_easy_question_imports_no_heavy_library():
    script = "import sys, nextterm; nextterm.predict('2 3 5 7 11 13 17'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"tensorflow", "keras", "sklearn", "pandas", "matplotlib"} & set(modules.split())
