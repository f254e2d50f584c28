import bz2
import gzip
import lzma
import os
import threading
import zipfile
from compression import zstd
from pathlib import Path

import pytest

from nextterm.core import InputError
from nextterm.files import atomic_path, refuse_overwriting, write_text

as_user = pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_link_is_followed_and_the_mode_is_kept():
    Path("link").symlink_to("elsewhere/file")
    write_text(Path("link"), "first")
    Path("elsewhere/file").chmod(0o640)
    write_text(Path("link"), "second")
    assert Path("link").is_symlink() and Path("elsewhere/file").read_text() == "second"
    assert Path("link").stat().st_mode & 0o777 == 0o640 and os.listdir("elsewhere") == ["file"]


def test_streams_are_written_through(capsys):
    os.mkfifo("pipe")
    heard = []
    listener = threading.Thread(target=lambda: heard.append(Path("pipe").read_text()), daemon=True)
    listener.start()
    for name in ("pipe", "-"):
        write_text(Path(name), "é\n")
    listener.join(10)
    assert heard == ["é\n"] == [capsys.readouterr().out]
    assert os.listdir() == ["pipe"] and Path("pipe").is_fifo()


def test_a_descriptor_that_appends_loses_nothing():
    Path("log").write_text("old\n")
    with open("log", "a") as log:
        write_text(Path(f"/dev/fd/{log.fileno()}"), "new\n")
    assert Path("log").read_text() == "old\nnew\n"


@pytest.mark.parametrize(
    ("ending", "unpack"),
    [
        (".gz", lambda path: gzip.decompress(path.read_bytes())),
        (".bz2", lambda path: bz2.decompress(path.read_bytes())),
        (".xz", lambda path: lzma.decompress(path.read_bytes())),
        (".zst", lambda path: zstd.decompress(path.read_bytes())),
        (".ZIP", lambda path: zipfile.Path(path, "b.txt").read_bytes()),
    ],
)
def test_the_ending_chooses_the_packing(ending, unpack):
    write_text(path := Path(f"b.txt{ending}"), "0 1\n")
    assert unpack(path) == b"0 1\n"


def test_the_longest_name_can_be_written():
    write_text(path := Path("x" * 255), "text")
    assert path.read_text() == "text"


def test_a_failed_write_names_the_file_and_leaves_it_as_it_was():
    write_text(path := Path("file"), "old")
    with pytest.raises(OSError, match="No space left: 'file'"), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left")
    assert path.read_text() == "old" and os.listdir() == ["file"]


@as_user
def test_a_read_only_file_is_not_replaced():
    write_text(path := Path("file"), "old")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        write_text(path, "new")
    assert path.read_text() == "old"


@pytest.mark.parametrize("output", ["in/file", "in/../in/file", "soft", "hard", "folder/file"])
@pytest.mark.parametrize("given", ["in/file", "soft", "hard", "in", "folder", None])
def test_an_input_is_known_by_every_name(output, given, monkeypatch):
    write_text(Path("in/file"), "")
    write_text(Path("other"), "")
    os.symlink("in/file", "soft")
    os.symlink("in", "folder")
    os.link("in/file", "hard")
    inputs = [given and Path(given)]
    with open(os.devnull if given else "in/file") as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        refuse_overwriting([Path("other"), None, Path("in/new"), Path(os.devnull), Path(os.devnull)], inputs)
        with pytest.raises(InputError, match="is an input"):
            refuse_overwriting([Path(output)], inputs)


def test_two_outputs_cannot_share_a_file():
    with pytest.raises(InputError, match="two outputs"):
        refuse_overwriting([Path("new"), Path("new").absolute()], [])
