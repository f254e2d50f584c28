import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextterm.loda.machine import Limits, Machine
from nextterm.loda.syntax import parse_line, to_line
from nextterm.mining.corpus import Packed
from nextterm.mining.miner import Plan, mine
from nextterm.mining.pools import STARTERS, starters
from nextterm.mining.store import open_store
from nextterm.mining.teaching import lessons_of, mutant_lessons
from nextterm.mining.translating import WIDEST, Writer
from nextterm.neural.program_encoding import ProgramEncoding
from nextterm.neural.program_tokens import NAMES, Spelling
from nextterm.neural.recipe import STOP
from nextterm.pretrained import bundled

SPELLINGS = [Spelling([]), Spelling.of(STARTERS, 20, 20)]
CELLS = st.builds("{}{}".format, st.sampled_from(["$", "$$"]), st.integers(0, 3) | st.integers(0, 999))
OPERANDS = CELLS | st.integers(-3, 3) | st.integers(1 - 10**12, 10**12 - 1)
BINARY = st.sampled_from(sorted(set(NAMES) - {"lpb", "lpe", "nop", "dbg"}))
LINES = st.recursive(
    st.builds("{} {},{}".format, BINARY, CELLS, OPERANDS) | st.just("dbg"),
    lambda inner: (
        st.builds("{}; {}".format, inner, inner) | st.builds("lpb {}; {}; lpe".format, CELLS, inner)
    ),
    max_leaves=6,
).filter(lambda line: line.count("lpb") <= 6)


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=150)
@given(line=LINES)
def test_tokens_give_the_program_back_and_the_automaton_allows_them(spelling, line):
    tokens, state = spelling.tokens(line), 0
    assert parse_line(spelling.line(tokens)) == parse_line(line)
    for token in tokens:
        assert (state := spelling.automaton[state, token]) >= 0


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_whatever_the_automaton_allows_parses(spelling):
    chance = random.Random(0)
    for _ in range(300):
        tokens, state = [], 0
        while tokens[-1:] != [STOP]:
            allowed = np.flatnonzero(spelling.automaton[state] >= 0).tolist()
            tokens.append(STOP if STOP in allowed and chance.random() < 0.3 else chance.choice(allowed))
            state = spelling.automaton[state, tokens[-1]]
        line = spelling.line(tokens)
        assert len(parse_line(line)) == line.count(";") + 1 - line.count("nop")


@pytest.mark.parametrize("source", ["digits", "fields"])
@given(
    rows=st.lists(st.lists(st.integers() | st.sampled_from([0, -(7**999), 3**250]), min_size=1), min_size=1)
)
def test_any_terms_are_read_within_the_vocabulary_and_apart_from_other_rows(source, rows):
    encoding, rows = ProgramEncoding(source, []), list(map(tuple, rows))
    sources, limits = encoding.sources(rows), encoding.limits()
    assert all(0 < each.min() <= each.max() < limits["source_tokens"] for each in sources)
    assert all(len(each) <= limits["longest"] for each in sources)
    assert sources[0].tolist() == encoding.sources(rows[:1])[0].tolist()


def test_the_matchers_make_each_lesson_whole_again(tmp_path):
    lessons = [each for each in mutant_lessons(starters(), [], 400, seed=1) if max(each.terms[:9]) < 2**60]
    assert len(lessons) > 50
    plan = Plan(0, batch=Packed.of([parse_line(lesson.line) for lesson in lessons]))
    with open_store(tmp_path / "store") as store:
        *_, last = mine([lesson.terms for lesson in lessons], plan, store)
    assert len(last.shortest) > 0.9 * len(lessons)


def test_a_program_that_needs_a_corpus_is_no_lesson():
    programs = [parse_line(line) for line in ("seq $0,45; div $0,2", "seq $0,399999", "seq $0,$1")]
    terms = Machine(limits=Limits(1000)).evaluate(programs[0], 12).terms
    assert [each.line for each in lessons_of((each, terms) for each in programs)] == [to_line(programs[0])]


def test_the_shipped_translator_writes_programs_that_parse_and_some_that_are_right(tmp_path):
    rows = [tuple(7 * n * n * n + 2 for n in range(20)), tuple(5 * 3**n - 1 for n in range(20)), (10**900,)]
    writer = Writer(bundled("program"), WIDEST)
    written = writer.programs(rows)
    assert all(len(lines) > WIDEST // 2 and all(len(parse_line(line)) for line in lines) for lines in written)
    with open_store(tmp_path / "store") as store:
        *_, last = mine(rows, Plan(0, writer=writer), store)
    assert [last.shortest[at].next for at in (0, 1)] == [7 * 20**3 + 2, 5 * 3**20 - 1]
