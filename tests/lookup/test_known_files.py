import shutil

import pytest

from nextterm.cli._known import read_known
from nextterm.core import InputError

ENTRY = "%I A999001 #3\n%S A999001 3,1,4,\n%T A999001 1,5\n%N A999001 Café numbers.\n%O A999001 1,1\n"
B_FILE = "".join(f"{n} {term}\n" for n, term in enumerate([2, 7, 1, 8], 1))


def known(path):
    return [(each.label, each.terms, each.name) for each in read_known(path, [])]


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_entries_in_the_internal_format(tmp_path, encoding):
    both = ENTRY + "\n" + ENTRY.replace("A999001", "A999002")
    assert known(saved(tmp_path / "results.txt", both, encoding)) == [
        (label, (3, 1, 4, 1, 5), "Café numbers.") for label in ("A999001", "A999002")
    ]
    assert known(saved(tmp_path / "A999003.seq", "%S 1,2,3\n", encoding)) == [("A999003", (1, 2, 3), "")]


@pytest.mark.parametrize(
    ("name", "above", "label"),
    [
        ("b999002.txt", "", "A999002"),
        ("mine.txt", "# A999002 (b-file)\n", "A999002"),
        ("mine.txt", "A999002 as a table\n", "A999002"),
        ("mine.txt", "# 4 terms\n", "mine"),
    ],
)
def test_b_files(tmp_path, name, above, label):
    assert known(saved(tmp_path / name, above + B_FILE)) == [(label, (2, 7, 1, 8), "")]


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_or_an_archive_of_them(tmp_path, packing):
    folder = tmp_path / "oeis"
    saved(folder / "seq/A999/A999001.seq", ENTRY)
    saved(folder / "seq/A999/A999005.seq", "%I A999005\n%N A999005 allocated\n")
    saved(folder / "files/b999002.txt", "5 25\n")
    saved(folder / "files/b999003.txt", "version https://git-lfs.github.com/spec/v1\nsize 12\n")
    saved(folder / "loda/A999004.asm", "; A999004: Ones.\n; 1,1\nmov $0,1\n")
    saved(folder / "README.md", "1 2\n")
    path = tmp_path / shutil.make_archive(tmp_path / "all", packing, folder) if packing else folder
    assert sorted(known(path)) == [
        ("A999001", (3, 1, 4, 1, 5), "Café numbers."),
        ("A999002", (25,), ""),
        ("A999004", (1, 1), "Ones."),
    ]


def test_a_bad_b_file_is_named(tmp_path):
    saved(tmp_path / "b999002.txt", "1 2\n2 7\n4 8\n")
    with pytest.raises(InputError, match=r"b999002\.txt: the index 3 is missing"):
        known(tmp_path)


def test_the_command_takes_them(nextterm, tmp_path):
    out = nextterm("index", saved(tmp_path / "A999001.seq", ENTRY), saved(tmp_path / "b999002.txt", B_FILE))[
        1
    ]
    assert "2 from the OEIS" in out
