import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, count
from math import comb, factorial

import pytest
from flint import fmpz

import nextterm as package
from nextterm.asking import continuing
from nextterm.asking.continuing import Budget, continued
from nextterm.asking.lengthening import lengthened
from nextterm.asking.prediction import Prediction
from nextterm.core import Rule
from nextterm.rules.engine import find_rules
from nextterm.streams import stream_of

FACTORIALS = [factorial(n) for n in range(10)]
SQUARES_WITH_TYPO = [1, 4, 9, 16, 26, 36, 49, 64, 81, 100]


@dataclass
class Naturals(Rule):
    """Written as the docs show. Past 100 terms it calls `trouble`."""

    trouble: object = None
    most: int = 10**6

    def extend(self, count):
        if count > 100 and self.trouble:
            self.trouble()
        return list(range(min(count, self.most)))

    def describe(self, offset=0):
        return f"up to {self.most}"


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda: (fmpz(2) ** 1021 - 1).factor(), "time"),
        (lambda: bytes(1 << 32), "memory"),
        (lambda: fmpz(3) ** (1 << 35), "memory"),
        (lambda: (time.sleep(0.5), os.kill(os.getppid(), signal.SIGINT), time.sleep(9)), "interrupted"),
    ],
    ids=["native call", "Python's memory", "native memory", "Ctrl-C"],
)
def test_any_rule_is_stopped_and_keeps_its_terms(trouble, cause, capfd):
    terms, stopped = continued(Naturals(trouble), 512, Budget(0.5 if cause == "time" else 20))
    assert (terms, stopped, capfd.readouterr().out) == (list(range(64)), cause, "")


def test_a_fault_in_a_rule_is_not_taken_for_a_limit():
    with pytest.raises(ZeroDivisionError):
        continued(Naturals(lambda: 1 / 0), 1000)


def test_a_long_continuation_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(continuing, "_PATIENCE", 0)
    assert continued(Naturals(), 5000) == (list(range(5000)), None)
    assert "of 5,000 terms" in capsys.readouterr().err


def test_without_fork_the_limits_hold_between_terms(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert continued(Naturals(), 5000, Budget(bits=8)) == ([0, 1, 2, 3, 4], "memory")


def test_a_reason_that_ends_gives_way_to_one_that_agrees():
    rules, grounds = (Naturals(most=20), Naturals(most=50)), (("lookup", "match", {}), ("rules", "rule", {}))
    short = Prediction(list(range(8)), 0.9, "lookup", "match", "known", rules=rules, grounds=grounds)
    (best,) = lengthened([short], 60, Budget())
    assert (best.next, best.kind, best.stopped) == (list(range(50)), "rule", "rule")
    assert (best.explanation, best.known_as) == ("up to 50", "known")


def somos(length):
    terms = [1] * 4
    while len(terms) < length:
        terms.append((terms[-1] * terms[-3] + terms[-2] ** 2) // terms[-4])
    return terms


LONG = {
    "Catalan": lambda length: list(
        accumulate(range(length - 1), lambda c, n: c * (4 * n + 2) // (n + 2), initial=1)
    ),
    "primes": lambda length: [
        p for p, _ in zip(filter(lambda k: fmpz(k).is_prime(), count()), range(length))
    ],
    "Somos": lambda length: somos(min(length, 150)),
    "harmonic": lambda length: list(accumulate(Fraction(1, k) for k in range(1, min(length, 500)))),
}


@pytest.mark.parametrize("name", LONG)
def test_ordinary_requests_complete_also_in_a_thread(name):
    terms = LONG[name](10_000)
    with ThreadPoolExecutor() as pool:
        best = pool.submit(package.predict, terms[:16], count=len(terms) - 16, top=1).result()[0]
    assert (best.next == terms[16:], best.stopped, type(best.next)) == (True, None, list)


@pytest.mark.parametrize(
    "terms",
    [
        FACTORIALS,
        [n * n if n % 2 else 2**n for n in range(16)],
        [(-1) ** n * comb(2 * n, n) ** 2 for n in range(14)],
        [1, -24, 252, -1472, 4830, -6048, -16744, 84480, -113643, -115920, 534612, -370944],
        [n * n + n % 3 for n in range(1000)],
        [k for k in range(200) if fmpz(k * k + 1).is_prime()],
    ],
    ids=lambda terms: str(terms[:4]),
)
def test_a_stream_gives_what_extend_does(terms):
    rules = [each.rule for each in find_rules(tuple(terms)) if each.rule]
    assert rules
    for rule in rules:
        terms = rule.extend(150)
        assert list(stream_of(rule, 150))[: len(terms)] == terms


def test_a_tower_stops_and_says_why():
    best = package.predict([2**2**n for n in range(8)], count=100)[0]
    assert best.stopped in ("memory", "rule")
    assert 8 <= len(best.next) < 20
    assert best.next == [2**2**n for n in range(8, 8 + len(best.next))]


def test_every_output_says_why_it_stopped(nextterm, monkeypatch, tmp_path):
    monkeypatch.setattr("nextterm.cli.predict.Budget", lambda *_, **options: Budget(bits=1e5, **options))
    status, out, _ = nextterm(*FACTORIALS, "--terms", 100_000, "--bfile", path := tmp_path / "b.txt")
    best = json.loads(nextterm(*FACTORIALS, "--terms", 100_000, "--json")[1])["predictions"][0]
    reason = f"limit on memory was reached, so this is {len(best['next'])} of the 100,000 terms"
    assert (status, best["stopped"], reason in out, reason in path.read_text()) == (0, "memory", True, True)
    assert path.read_text().endswith(f"\n{len(best['next']) + 9} {factorial(len(best['next']) + 9)}\n")


def test_ctrl_c_on_the_command_gives_the_terms_so_far():
    command = [sys.executable, "-m", "nextterm", "--json", "--terms", "100000", *map(str, somos(16))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, process_group=0, **pipes) as process:
        next(line for line in process.stderr if line.startswith("Continuing"))
        os.killpg(process.pid, signal.SIGINT)
        best = json.loads(process.communicate()[0])["predictions"][0]
    assert (process.returncode, best["stopped"]) == (130, "interrupted")
    assert best["next"][:50] == list(map(str, somos(66)[16:]))


def test_no_output_changes_a_given_term(nextterm, tmp_path):
    status, out, _ = nextterm(*SQUARES_WITH_TYPO, "--offset", 1, "--bfile", "-")
    expected = [*SQUARES_WITH_TYPO, 121]
    assert [line for line in out.splitlines() if line[0] != "#"] == [
        f"{n} {t}" for n, t in enumerate(expected, 1)
    ]
    assert (status, "assume 25" in out) == (0, True)
    exec(nextterm(*SQUARES_WITH_TYPO, "--offset", 1, "--code", "python")[1], scope := {})
    assert list(map(scope["a"], range(1, 12))) == expected
    (tmp_path / "a.asm").write_text(nextterm(*SQUARES_WITH_TYPO, "--code", "loda")[1])
    assert nextterm("loda", "eval", tmp_path / "a.asm", "-t", 11)[1].strip() == ",".join(map(str, expected))


def test_falling_indices_keep_their_terms(nextterm):
    text = "".join(f"{n} {n**3}\n" for n in range(3, -6, -1))
    assert nextterm("--bfile", "-", stdin=text)[1].endswith(f"\n{text}-6 -216\n")


def test_an_input_is_never_written_over(nextterm, tmp_path):
    (path := tmp_path / "b.txt").write_text(text := "1 4 9 16 25 36\n")
    (link := tmp_path / "link.png").symlink_to(path)
    assert [nextterm(path, option, link)[0] for option in ("--bfile", "--plot")] == [2, 2]
    with path.open() as redirected:
        done = subprocess.run([sys.executable, "-m", "nextterm", "--bfile", path], stdin=redirected)
    assert (done.returncode, path.read_text()) == (2, text)


def test_a_picture_goes_through_a_pipe(nextterm, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    heard = []
    (listener := threading.Thread(target=lambda: heard.append(pipe.read_bytes()), daemon=True)).start()
    assert nextterm(*FACTORIALS, "--plot", pipe)[0] == 0
    listener.join()
    assert heard[0].startswith(b"\x89PNG")


def test_standard_output_holds_one_thing(nextterm):
    status, out, err = nextterm(*FACTORIALS, "--bfile", "-", "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_series_equation_goes_far():
    *_, last = singleton_free = [
        sum((-1) ** (n - k) * comb(n, k) * int(fmpz.bell_number(k)) for k in range(n + 1))
        for n in (*range(14), 300)
    ]
    best = package.predict(singleton_free[:-1], count=287, top=1)[0]
    exec(best.code("python"), scope := {})
    assert (best.next[-1], scope["a"](300)) == (last, last)
