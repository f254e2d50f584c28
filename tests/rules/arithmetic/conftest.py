import shutil
import subprocess
from functools import cache

import pytest

from nextterm.loda.machine import Machine
from nextterm.loda.syntax import parse

machine = cache(Machine)


def in_python(program, indices):
    assert "nextterm" not in program
    exec(program, scope := {})
    values = [scope["a"](n) for n in indices]
    assert {type(value) for value in values} == {int}
    return values


def in_pari(program, indices):
    script = f"{program}for(i={indices[0]}, {indices[-1]}, print(a(i)))"
    return [int(line) for line in subprocess.check_output(["gp", "-qf"], input=script, text=True).split()]


def in_loda(program, indices):
    return list(machine().evaluate(parse(program), len(indices), indices[0]).terms)


@pytest.fixture(params=["python", "pari", "loda"])
def language(request):
    if request.param == "pari" and not shutil.which("gp"):
        pytest.skip("needs PARI/GP")
    return request.param


@pytest.fixture
def run(language):
    """Gives a(n) of a program in the language, for a range of n."""
    return {"python": in_python, "pari": in_pari, "loda": in_loda}[language]
