"""What release 0.1.0 stored under NEXTTERM_HOME: a table of three made-up rows, one program and a store."""

import zipfile
from pathlib import Path

import pytest

from nextterm.files import home, user_index
from nextterm.formats.writing import write_rows
from nextterm.lookup import Index
from nextterm.lookup.catalogue import Catalogue
from nextterm.mining.found import Found, Haul
from nextterm.mining.store import open_store

TWIN = b"5,77,1203,4,18446744073709551616,9,31,8"
OTHERS = {("train row 2", TWIN), ("train row 3", TWIN), ("A999001", b"7,8,15,34,71")}


@pytest.fixture(autouse=True)
def old_home(empty_home):
    with zipfile.ZipFile(Path(__file__).parent / "cases/home-0.1.0.zip") as archive:
        archive.extractall(home())


def test_the_index_opens_whole_and_takes_a_correction(nextterm, tmp_path):
    old = Catalogue.of(Index(user_index()))
    assert old.entries == {*OTHERS, ("train row 1", b"311,-52,907,14,6023,88,415,2777,930,61")}
    write_rows(tmp_path / "train.csv", {"1": (311, -52, 907, 14, 6023, 88, 415, 2777, 930, 16)})
    assert "1 LODA programs" in nextterm("index", tmp_path / "train.csv")[1]
    new = Catalogue.of(Index(user_index()))
    assert new.entries == {*OTHERS, ("train row 1", b"311,-52,907,14,6023,88,415,2777,930,16")}
    assert new.names == old.names == {"A999001": "Zählung."}


def test_the_store_opens_whole():
    found = Found("pow $0,3; add $0,7", 519, 2, 18, 12.5, "batch", "linear")
    with open_store(home() / "programs.sqlite") as store:
        assert store.programs(tuple(n**3 + 7 for n in range(8))) == {"shortest": found, "fastest": found}
        assert store.finished("run", "chunk") == Haul({0: [found]}, {0: (8, "mul $0,2")}, {0: 1}, {}, 0.5)
