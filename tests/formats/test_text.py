import bz2
import gzip
import io
import json
import lzma
import os
import random
import subprocess
import sys
import zipfile

import pytest

from nextterm.core import InputError
from nextterm.formats.text import as_text, read_lines, read_text

SQUARES = "1 4 9 16 25 36 49\n"
PIECES = [*"1290,; \n\t-#é€£…\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}\xa0½", "Größe", "café ", "1 000"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_texts_are_decoded_as_they_were_saved(encoding):
    chance = random.Random(encoding)
    others = [] if encoding == "cp1252" else ["\N{MINUS SIGN}", "\N{THIN SPACE}", "数列", "Ряд", "\x1b[0m"]
    for _ in range(150):
        text = "".join(f"{piece}{chance.randrange(99)}" for piece in chance.choices(PIECES + others, k=4))
        assert as_text(text.encode(encoding), "") == text


def test_utf_16_without_its_mark():
    assert as_text(SQUARES.encode("utf-16-le"), "") == SQUARES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_lines_are_whole_across_blocks_and_a_late_accent_counts(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr("nextterm.formats.text._BLOCK", 16)
    for length in range(40, 56):
        lines = ["1" * length + "\n", "\n", "caféé 2\n", "3 €"]
        (path := tmp_path / "a.txt").write_bytes("".join(lines).replace("\n", "\r\n").encode(encoding))
        assert list(read_lines(path)) == lines


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", data)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_a_pipe_is_read_once_however_it_is_packed(nextterm, pack):
    reading, writing = os.pipe()
    os.write(writing, pack(SQUARES.encode()))
    os.close(writing)
    out = nextterm("--json", "--effort", "quick", f"/dev/fd/{reading}")[1]
    os.close(reading)
    assert json.loads(out)["read"]["count"] == 7


@pytest.mark.parametrize("name", ["a.gz", "a.zip", "a.bz2", "a.xz", "a.zst"])
def test_a_damaged_archive_is_named(tmp_path, name):
    (tmp_path / name).write_text(SQUARES)
    with pytest.raises(InputError, match="the archive is damaged"):
        read_text(tmp_path / name)


def test_words_that_the_shell_keeps_together_are_one_number(nextterm):
    out = nextterm("--json", "--effort", "quick", "500", "1 000", "1 500", "2 000")[1]
    assert json.loads(out)["read"] == {"count": 4, "offset": 0, "first": "500", "last": "2000"}


def test_a_title_with_a_number_is_named(nextterm):
    assert (
        "Read as a title, not as terms: 'Table 2'"
        in nextterm("--effort", "quick", stdin="Table 2\n" + SQUARES)[2]
    )


def test_a_plain_list_loads_no_further_reader():
    code = (
        "import sys; from nextterm.cli._question import read_question; read_question(('-',));"
        "print({'charset_normalizer', 'zipfile', 'nextterm.formats.layouts'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], input=SQUARES, capture_output=True, text=True).stdout
        == "set()\n"
    )
