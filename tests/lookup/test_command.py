import gzip
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from nextterm.cli import main
from nextterm.files import user_index
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.writing import write_rows
from nextterm.lookup.index import FILE_NAME
from nextterm.methods.lookup import installed, load

TERMS = (311, -52, 907, 14, 6023, 88, 415, 2777, 930, 61)
LISTED = ",".join(map(str, TERMS))
STRIPPED = f"# OEIS Sequence Data\n# Last Modified: today\nA999001 ,{LISTED},\nA999002 ,\n"
NAMES = "# OEIS Sequence Names\nA999001 Made-up numbers.\nA999002 1, 2, 3\nA999003 Id, sequence.\n"
PROGRAM = f"; A999001: Made-up numbers.\n; {LISTED}\n\nmov $0,1\n"
TABLE = f'"Id","Sequence"\n1,"{LISTED}"\n'
NAMED = "A999001 (Made-up numbers; https://oeis.org/A999001)"


@pytest.fixture
def index(capsys, tmp_path, monkeypatch):
    """Runs the command, and gives its output with single spaces."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        main(["index", *map(str, arguments)])
        return " ".join(capsys.readouterr().out.split())

    return run


def source_of(terms=TERMS):
    found = load("quick").propose([terms[:-2]])[0][0]
    assert found.rule.extend(2) == list(terms[-2:])
    return found.rule.describe().partition("the terms of ")[2]


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("train.csv", TABLE, "train row 1"),
        ("my.data.csv.gz", TABLE, "my.data row 1"),
        ("names", f"\ufeffMy rows\r\n\r\nsequence;ID\r\n{LISTED};x\r\n", "names row x"),
        ("t.csv", f'Id,Sequence\nA999001,"{LISTED}"\n', "A999001 (https://oeis.org/A999001)"),
        ("stripped.gz", STRIPPED, "A999001 (https://oeis.org/A999001)"),
        ("dump.csv", f"\ufeffA title\r\nA999001 {LISTED}\r\n", "A999001 (https://oeis.org/A999001)"),
        ("A999001.asm", PROGRAM, NAMED),
    ],
)
def test_a_file_is_recognised_by_what_it_holds(name, text, source, index, tmp_path):
    assert "1 different sequences" in index(saved(tmp_path / name, text))
    assert source_of() == source


@pytest.mark.parametrize("packing", [None, "zip", "gztar", "xztar"])
def test_programs_in_a_folder_or_an_archive(packing, index, tmp_path):
    saved(tmp_path / "loda/oeis/999/A999001.asm", PROGRAM)
    index(shutil.make_archive("programs", packing, "loda") if packing else "loda")
    assert source_of() == NAMED


def test_a_zipped_table(index, tmp_path):
    saved(tmp_path / "kaggle/train.csv", TABLE)
    index(shutil.make_archive("train.csv", "zip", "kaggle"))
    assert source_of() == "train row 1"


@pytest.mark.parametrize("order", [1, -1])
def test_names_before_or_after_terms(order, index, tmp_path):
    for path in [saved(tmp_path / "a.gz", NAMES), saved(tmp_path / "b.gz", STRIPPED)][::order]:
        summary = index(path)
    assert summary.endswith("1 from the OEIS and LODA 1 different sequences 3 names")
    assert source_of() == NAMED


def test_shared_ids_lose_nothing_and_a_second_time_adds_nothing(index, tmp_path, noise):
    rows = {name: noise() for name in ("train.csv", "test.csv", "other/train.csv")}
    for name, terms in rows.items():
        write_rows(tmp_path / name, {"1": terms})
        summary = index(name)
    assert summary.endswith("1 from test 2 from train 3 different sequences 0 names")
    assert index("train.csv", "train.csv") == index() == summary
    assert list(map(source_of, rows.values())) == ["train row 1", "test row 1", "train row 1"]


def test_indexing_the_rows_that_are_asked_changes_no_answer(index, tmp_path, noise):
    whole, periodic = noise(), noise(6) * 5
    write_rows(tmp_path / "train.csv", {"1": whole})
    index("train.csv")
    for row in (whole[:30], periodic):
        before = load("quick").propose([row])
        write_rows(tmp_path / "test.csv", {"1": row})
        index("test.csv")
        assert load("quick").propose([row]) == before


def test_a_corrected_table_is_indexed_again(index, tmp_path, noise):
    for terms in (noise(), TERMS):
        write_rows(tmp_path / "train.csv", {"1": terms})
        assert index("train.csv").endswith("1 from train 1 different sequences 0 names")
    assert source_of() == "train row 1"


def test_with_nothing_indexed(index):
    assert index().startswith("Nothing is indexed")
    assert not user_index().exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "hello\n", "notes.txt: is not a table"),
        ("empty.csv", "", "empty.csv: is not a table"),
        ("solution.csv", "Id,Last\n1,2\n", "the column Sequence is missing"),
        ("stripped", "A000001 ,1,2,x,\n", "line 1: 'x' is not an integer"),
        ("programs.tar.xz", "no archive", "the archive is damaged"),
        ("train.zip", "no archive", "the archive is damaged"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_added(name, text, message, index, tmp_path, capsys):
    index(saved(tmp_path / "train.csv", TABLE))
    before = (user_index() / FILE_NAME).read_bytes()
    with pytest.raises(SystemExit, match="2"):
        index(saved(tmp_path / "good", STRIPPED), saved(tmp_path / name, text))
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert (user_index() / FILE_NAME).read_bytes() == before


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder of a loopback server that stands in for both public sites."""
    folder = tmp_path / "site"
    saved(folder / "stripped.gz", STRIPPED)
    saved(folder / "names.gz", NAMES)
    write_programs(folder / "loda.tar.gz", [ProgramFile(999_005, "; A999005: Other.\n; 5,1,4\n")])
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NEXTTERM_OEIS_URL", address)
        monkeypatch.setenv("NEXTTERM_LODA_URL", f"{address}/loda.tar.gz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_download_and_later_refresh(index, site):
    assert index("--download").endswith("2 different sequences 4 names 1 LODA programs")
    assert source_of() == NAMED
    saved(site / "stripped.gz", STRIPPED.replace(LISTED, f"{LISTED},77,78"))
    assert index("--download").endswith("2 different sequences 4 names 1 LODA programs")
    assert source_of((*TERMS, 77, 78)) == NAMED


def test_a_failed_download_indexes_nothing_and_resumes(index, site, capsys):
    (site / "names.gz").unlink()
    with pytest.raises(SystemExit, match="2"):
        index("--download")
    assert "names.gz: the server answered 404" in capsys.readouterr().err
    assert not installed()
    (site / "stripped.gz").unlink()
    saved(site / "names.gz", NAMES)
    index("--download")
    assert source_of() == NAMED
