import contextlib
import gzip
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.formats.kaggle import read_answers, read_rows
from nextterm.formats.writing import write_answers, write_rows

CLEAN = '"Id","Sequence"\n1,"1,2,3"\n7,"-5"\n'
ROWS = {"1": (1, 2, 3), "7": (-5,)}
one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


def saved(tmp_path, text):
    (path := tmp_path / "rows.csv").write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "ID;SEQUENCE\n1;1,2,3\n7;-5",
        "id\tsequence\n1\t1, 2, 3\n\n\t\n7\t\N{MINUS SIGN}5\n",
        'My sequences,,\n,,\nSequence,Id,Note\n"1,2,3",1,x\n-5,7,\n,,\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, text):
    assert read_rows(saved(tmp_path, text)) == ROWS


@pytest.mark.parametrize(
    "cell",
    [
        "10, 1,000, 20,000",
        "10; 1 000; 20 000",
        "10 1'000 20'000",
        "array([10, 1000, 20000])",
        "10.0 1e3 20000 ...",
    ],
)
def test_a_cell_may_have_any_layout_of_a_list(tmp_path, cell):
    assert read_rows(saved(tmp_path, f'Id,Sequence\n1,"{cell}"')) == {"1": (10, 1000, 20000)}


def test_packed_files(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "a.csv.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
        archive.writestr("__MACOSX/._a.csv", "")
    assert read_rows(tmp_path / "a.csv.gz") == read_rows(tmp_path / "a.csv.zip") == ROWS
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    with pytest.raises(InputError, match=r"a\.csv\.gz: the archive is damaged"):
        read_rows(tmp_path / "a.csv.gz")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + '8,"1,x"\n', "line 4: 'x' is not an integer"),
        (CLEAN + '1,"4"\n', "line 4: the Id '1' repeats that of line 2"),
        (CLEAN + "8,1.2E+21\n", r"line 4: '1\.2E\+21' is in scientific notation"),
        (CLEAN + '8,"1,000,2,000"\n', "line 4: '1,000' may be part of a number with thousands, or two terms"),
        (CLEAN + '8,"1, 2.5"\n', "line 4: '5/2' is not an integer"),
        (CLEAN + '8,"1, 2, ..., 9"\n', r"line 4: '\.\.\.' leaves terms out"),
        (CLEAN + "Total,6\n", "line 4: 'Total' sums up"),
        (CLEAN + "8,1,2,3\n", "line 4: 4 fields under 2 columns"),
        (CLEAN + '8,"1,2\n', "line 4: a quotation mark is not closed"),
        ("Id,Terms\n1,2\n", "line 1: the column Sequence is missing"),
        ("Id,Sequence\n", "line 1: there are no rows"),
    ],
)
def test_bad_input_is_named_with_file_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"rows\.csv, {cause}"):
        read_rows(saved(tmp_path, text))


@one_folder
@given(
    st.dictionaries(
        st.text("ab1=+-@',\"", min_size=1),
        st.lists(st.integers() | st.just(-(7**6000)), min_size=1).map(tuple),
        min_size=1,
    )
)
def test_what_is_written_is_read_back(tmp_path, rows):
    write_rows(tmp_path / "rows.csv.gz", rows)
    assert read_rows(tmp_path / "rows.csv.gz") == rows


@one_folder
@given(st.text('0123456789,;"\n\r -x\0'))
def test_no_text_breaks_the_reader(tmp_path, text):
    with contextlib.suppress(InputError):
        assert all(read_rows(saved(tmp_path, "Id,Sequence\n" + text)).values())


def test_text_is_not_written_as_a_spreadsheet_formula(tmp_path):
    write_answers(path := tmp_path / "out.csv", [("=1+1", -3, "@x")], ["Note"])
    assert path.read_text().splitlines()[1] == "'=1+1,-3,'@x"
    assert read_answers(path) == {"=1+1": -3}


def test_the_real_files(shared):
    rows = read_rows(shared / "data" / "test.csv.gz")
    assert len(rows) == 113_845
    assert list(read_answers(shared / "data" / "solution_public.csv")) == list(rows)[:10_000]


def test_ids_that_became_floats_are_whole_again(tmp_path):
    (path := tmp_path / "rows.csv").write_text('Id,Sequence\n1.0,"1,2"\n20.0,"3"\n')
    assert list(read_rows(path)) == ["1", "20"]
    path.write_text('Id,Sequence\n1.0,"1,2"\n1.1,"3"\n')
    assert list(read_rows(path)) == ["1.0", "1.1"]
