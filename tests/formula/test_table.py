import pytest

from nextterm.core import InputError
from nextterm.formula.examples import Examples
from nextterm.formula.table import read_table

EXAMPLES = ([[1, 2], [2, 3], [3, 5]], [0.5, 1500, 1000000], ["x", "y"])


@pytest.fixture
def read(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv")

    return saved


@pytest.mark.parametrize(
    "text",
    [
        'x,y,z\n1,2,1/2\n2,3,"1,500"\n3,5,"1,000,000"',
        'x,y,price\n1,2,$0.50\n2,3,"$1,500.00"\n3,5,"$1,000,000"',
        "x;y;z\n1;2;0,5 €\n2;3;1.500 €\n3;5;1.000.000 €",
        "x;y;z\n1;2;0,5\n2;3;1\xa0500\n3;5;1 000 000",
        "x\ty\tz\n1\t2\t½\n2\t3\t1'500\n3\t5\t1e6",
        ",x,y,z\n0,1,2,0.5\n1,2,3,1500\n2,3,5,1000000",
        "   x  y  z\n0  1  2  0.5\n1  2  3  1500\n2  3  5  1000000",
        "| x | y | z |\n|---|---|--:|\n| 1 | 2 | 0.5 |\n| 2 | 3 | 1500 |\n| 3 | 5 | 1000000 |",
        "# Exported: 2024\nRows,3\nx,y,z\n(m),(s),(kg)\n1,2,0.5\n2,3,1500\n3,5,1000000",
        "day,x,y,z\n2024-01-01,1,2,0.5\n2024-01-02,2,3,1500\n2024-01-03,3,5,1000000",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_numbers_as_people_write_them(read, text, encoding):
    assert read(text, encoding) == EXAMPLES


def test_a_column_of_text_is_named_when_it_is_left_out(read, capsys):
    assert read("x,y,note\n1,2,good\n2,4,see 1").outputs == [2, 4]
    assert "left out the column 'note'" in capsys.readouterr().err


def test_a_set_of_examples_has_no_order():
    with pytest.raises(InputError, match="a set"):
        Examples([1, 2, 3], {1, 8, 27})


def test_three_decimals_are_decimals(read):
    assert read("x;y\n1;1.414\n2;1.732").outputs == read("x y\n1 1.414\n2 1.732").outputs == [1.414, 1.732]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n1,2,10%\n2,3,20%", "line 2: field 3 is not a number: '10%'"),
        ("x,y,z\n1,2,10 kg\n2,3,20 kg", "field 3 is not a number"),
        ("x,y\n1,10 kg\n2,20 kg", "field 2 is not a number"),
        ("x,y,z\n1,2,(10)\n2,3,(20)", "field 3 is not a number"),
        ("x,y,z\n1,2,1/0\n2,3,1/2", "field 3 is not a number"),
        ("x,y,z\n1,2,sqrt(2)\n2,3,sqrt(3)", "the column 'z' holds 'sqrt"),
        ("x,y,z\n1,2,USD 10\n2,3,USD 20", "the column 'z' holds 'USD 10'"),
        ("x,y,z\n1,2,n/a\n2,3,n/a", "the column 'z' has no values"),
        ("x,y\n1,1,000\n2,2,500", "line 2 has more cells than the header"),
        ("x,y\n1,1,000\n2,2,500\n3,3,750", "line 2 has more cells than the header"),
        ("x,y\n1,\n2,4\n3,9", "line 2: field 2"),
        ("x,y\n1,1\n2,4\nTotal,5", "line 4: field 1"),
        ("x\ty\n1\t1,500\n2\t2,500", "decimals or thousands"),
        ("x;y\n1.5;2,5\n2.5;3,5", "in different ways"),
        ("1,1,000\n2,2,000\n3,3,000", "'000' may be"),
    ],
)
def test_no_column_is_dropped_or_split_silently(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
