import doctest
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_predicts_from_another_folder_and_writes_nothing_into_itself(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    before = sorted(site.rglob("*"))
    script = f"import nextterm.cli as cli; assert cli.__file__.startswith({str(site)!r}); cli.main()"
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, "--json", "--effort", "full", "3,7,11,15,19,23"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert json.loads(done.stdout)["predictions"][0]["next"] == ["27"]
    own_words = (
        "Asking",
        "Guessing",
        "Searching",
        "Looking",
        "Compiling",
        "Building",
        "Enumerating",
        "No index",
    )
    assert [line for line in done.stderr.splitlines() if not line.startswith(own_words)] == []
    assert sorted(site.rglob("*")) == before
    assert (site / "nextterm" / "py.typed").exists()


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if ">>>" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_in_the_docs(page):
    examples = doctest.DocTestParser().get_doctest(
        page.read_text().replace("```", ""), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/formula.md"])
def test_commands_in_the_docs_print_what_they_show(nextterm, page):
    blocks = [
        block for block in (ROOT / page).read_text().split("```") if block.startswith("console\n$ nextterm")
    ]
    assert blocks
    for block in blocks:
        _, command, shown = block.split("\n", 2)
        assert nextterm(*command.split()[2:])[1] == shown
