from itertools import permutations, product
from pathlib import Path
from threading import Event, Thread

import pytest

from nextterm.core import InputError
from nextterm.lookup import Index, Known, build_index, container
from nextterm.lookup.catalogue import Catalogue
from nextterm.lookup.index import FILE_NAME, MAX_TERMS, VERSION, parse_text
from nextterm.methods.lookup import load


def held(folder):
    return {(label, parse_text(text)) for label, text in Catalogue.of(Index(folder)).entries}


def test_terms_come_back_exactly(tmp_path):
    entries = {("a", (0,)), ("b", (-1, 10**5000, -(2**64))), ("c", (12,)), ("d", (12,))}
    assert build_index(tmp_path, [Known(*entry) for entry in entries]) == 3
    assert held(tmp_path) == entries


def test_the_file_does_not_depend_on_the_order_of_adding(tmp_path, noise):
    terms = noise()
    steps = [
        [Known("A000001", terms[:20], "an old name"), Known("A000002", terms[:20], "a twin")],
        [Known("A000001", terms), Known("test row 1", terms[:20])],
        [Known("A000001", (), "the name"), Known("A000009", (), "not yet known")],
    ]
    files = set()
    for number, order in enumerate(permutations(steps)):
        for step in [*order, order[0]]:
            build_index(tmp_path / str(number), step)
        files.add((tmp_path / str(number) / FILE_NAME).read_bytes())
    assert len(files) == 1
    assert held(tmp_path / "0") == {("A000001", terms), ("A000002", terms[:20]), ("test row 1", terms[:20])}
    assert Index(tmp_path / "0").title(0) == ("A000001", "the name")


def test_a_shorter_copy_is_told_by_whole_terms(tmp_path):
    assert build_index(tmp_path, [Known("a", (1, 2)), Known("a", (1, 23))]) == 2


def test_overlong_sequences_are_cut(tmp_path):
    build_index(tmp_path, [Known("long", (1,) * (MAX_TERMS + 1)), Known("large", (1 << 9_999,) * 300)])
    assert {label: len(terms) for label, terms in held(tmp_path)} == {"long": MAX_TERMS, "large": 200}


def test_an_index_of_names_alone_can_be_asked(tmp_path):
    assert build_index(tmp_path, [Known("A000001", (), "a name")]) == 0
    assert load("full", tmp_path).propose([(1,), (1, 2) * 20]) == [[], []]


def test_an_interrupted_write_leaves_the_old_index(tmp_path, monkeypatch):
    build_index(tmp_path, [Known("old", (1, 2, 3))])

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(container, "bytes", interrupt, raising=False)  # called between two arrays
        build_index(tmp_path, [Known("new", (4, 5, 6))])
    assert held(tmp_path) == {("old", (1, 2, 3))}
    assert [path.name for path in tmp_path.iterdir()] == [FILE_NAME]


def test_what_a_killed_writer_left_is_removed(tmp_path):
    (tmp_path / f".part-1-{FILE_NAME}").write_bytes(b"half")
    build_index(tmp_path, [Known("new", (4, 5, 6))])
    assert [path.name for path in tmp_path.iterdir()] == [FILE_NAME]


def test_a_second_writer_waits_and_says_so(tmp_path, monkeypatch):
    second, waits = Thread(target=build_index, args=(tmp_path, [Known("second", (1, 2))])), Event()
    monkeypatch.setattr("nextterm.locking.note", lambda _: waits.set())

    def slow():
        second.start()
        assert waits.wait(60)
        yield Known("first", (3, 4))

    build_index(tmp_path, slow())
    second.join()
    assert held(tmp_path) == {("first", (3, 4)), ("second", (1, 2))}


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="only Linux lists what is mapped")
def test_the_index_is_replaced_once_nothing_maps_it(tmp_path, monkeypatch, capsys):
    build_index(tmp_path, [Known("old", (1, 2, 3))])
    readers, replace = [Index(tmp_path)], Path.replace

    def as_on_windows(scratch, target):
        if str(target) not in Path("/proc/self/maps").read_text():
            return replace(scratch, target)
        readers.pop()
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert build_index(tmp_path, [Known("new", (4, 5, 6))]) == 2
    assert "Waiting for other programs to close" in capsys.readouterr().err


OLD = (3, 1, 4, 1, 5, 9, 2, 6)
SLIPS = [(*OLD[:-1], 7), (8, *OLD[1:]), OLD[:3] + OLD[4:], (*OLD[:4], 0, *OLD[4:])]


@pytest.mark.parametrize(
    ("first_file", "new"),
    [*product(["", "moved/t.csv", "t.csv"], SLIPS), ("t.csv", OLD[:-1]), ("t.csv", (7, 7, 7))],
)
def test_a_corrected_row_replaces_the_old_one(first_file, new, tmp_path):
    build_index(tmp_path, [Known("t row 1", OLD, file=first_file), Known("t row 2", OLD, file=first_file)])
    build_index(tmp_path, [Known("t row 1", new, file="t.csv")])
    assert held(tmp_path) == {("t row 1", new), ("t row 2", OLD)}


def test_another_table_of_the_same_name_replaces_nothing(tmp_path, noise):
    tables = {file: [first, noise(), noise()] for file, first in (("a/t.csv", OLD), ("b/t.csv", SLIPS[0]))}
    for file in [*tables, "a/t.csv"]:
        build_index(tmp_path, [Known(f"t row {at}", row, file=file) for at, row in enumerate(tables[file])])
    assert len(held(tmp_path)) == 6


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "is damaged"),
        (lambda data: data[:-100], "is damaged"),
        (lambda data: b"[1]".ljust(len(data)), "is damaged"),
        (lambda data: data[:4100] + b"\xff\xfe" + data[4102:], "is damaged"),
        (lambda data: data.replace(b"strand_parts", b"strand_pxrts"), "is damaged"),
        (lambda data: data.replace(b'"version": %d' % VERSION, b'"version": 9'), "has format version 9"),
    ],
)
def test_a_spoilt_index_is_refused_by_name_and_left_alone(spoil, message, tmp_path):
    build_index(tmp_path, [Known("old", (1, 2, 3))])
    path = tmp_path / FILE_NAME
    path.write_bytes(spoilt := spoil(path.read_bytes()))
    for use in (lambda: load("full", tmp_path), lambda: build_index(tmp_path, [Known("new", (4,))])):
        with pytest.raises(InputError, match=f"{FILE_NAME}: {message}"):
            use()
    assert path.read_bytes() == spoilt


def test_damage_inside_a_large_index_is_named_when_it_is_met(tmp_path, monkeypatch, noise):
    terms = noise()
    build_index(tmp_path, [Known("old", terms)])
    texts, path = Index(tmp_path).arrays["texts"].tobytes(), tmp_path / FILE_NAME
    path.write_bytes(path.read_bytes().replace(texts, b"\xcc" * len(texts)))
    monkeypatch.setattr(container, "_VERIFIED_ON_OPENING", 0)
    method = load("full", tmp_path)
    with pytest.raises(InputError, match="is damaged"):
        method.propose([terms[:20]])
