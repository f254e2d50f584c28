import json
from pathlib import Path

import pytest

from nextterm.loda.syntax import parse, parse_line, to_line, to_text

LINES = (Path(__file__).parents[1] / "cases" / "loda.jsonl").read_text().splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES])
def test_case(machine, case):
    program = parse(case["program"])
    result = machine.evaluate(program, len(case["terms"]) + case["error"])
    assert list(map(str, result.terms)) == case["terms"]
    assert bool(result.message) == case["error"]
    assert parse(to_text(program)) == program
    assert machine.evaluate(parse_line(to_line(program)), len(result.terms)).terms == result.terms
