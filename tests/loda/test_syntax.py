import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.loda.syntax import NAMES, parse, parse_line, read_batch, read_program, to_line, to_text

FACTORIAL = "mov $1,1\nlpb $0\n  mul $1,$0\n  sub $0,1\nlpe\nmov $0,$1\n"


@pytest.mark.parametrize(
    "text",
    [
        FACTORIAL.upper(),
        FACTORIAL.replace(",", " ,\t"),
        FACTORIAL.replace("\n", " "),
        FACTORIAL.replace("\n", "\r"),
        FACTORIAL.replace("\n", " ; lpe, $1\r\n\r\n"),
        "#offset 5\n" + FACTORIAL.replace("lpb $0", "lpb $0,1") + "#OFFSET 0",
    ],
)
def test_spellings_of_one_program(text):
    assert to_text(parse(text)) == FACTORIAL


def test_cmp_is_read_as_equ():
    assert to_text(parse("cmp $0,1")) == "equ $0,1\n"


def test_a_semicolon_separates_only_in_the_one_line_form():
    line = "#offset -2; add $0,1;; nop; mul $0,$$3"
    assert to_line(parse_line(line)) == "#offset -2; add $0,1; mul $0,$$3"
    assert to_line(parse(line)) == "#offset -2"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dis $0,10", "unknown operation 'dis'"),
        ("add $0", "two operands"),
        ("add $0,1,2", "two operands"),
        ("nop 1", "no operands"),
        *(
            (f"add $0,{operand}", "not an operand")
            for operand in ("+1", "01", "-0", "$ 1", "$$$1", "1.5", "x")
        ),
        ("add $-1,1", "no cell"),
        (f"add ${2**63},1", "no cell"),
        ("add $0," + "9" * 100_001, "limit of 100,000 digits"),
        ("#start 1", "unknown directive"),
        ("#offset", "one integer"),
        ("#inputs -1", "one integer"),
        ("1,2,3", "not an instruction"),
        ("lpe", "no matching lpb"),
        ("lpb $0", "no matching lpe"),
    ],
    ids=lambda value: value[:20],
)
def test_a_syntax_error_names_its_line(line, cause):
    with pytest.raises(InputError, match=f"^line 3: .*{cause}"):
        parse(f"; a comment\nadd $0,1\n{line}\nadd $0,1\n")


def test_files_as_windows_saves_them(tmp_path):
    path = tmp_path / "a.asm"
    path.write_text(FACTORIAL, encoding="utf-8-sig", newline="\r\n")
    assert read_program(path) == parse(FACTORIAL)


def test_a_file_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "a.asm"
    path.write_text("add $0,1\n" * 120_000)
    with pytest.raises(InputError, match="limit of 1,000,000 bytes"):
        read_program(path)


def test_a_batch_skips_empty_and_faulty_lines(tmp_path):
    path = tmp_path / "batch.txt"
    path.write_text("add $0,1; mul $0,2\n\nnop\nlpb $0\nwhat\n#offset 1; pow $0,2\n")
    assert list(map(to_line, read_batch(path))) == ["add $0,1; mul $0,2", "#offset 1; pow $0,2"]


PIECES = [
    *NAMES,
    "#offset",
    "#inputs",
    "#",
    "$",
    "$$",
    "0",
    "1",
    "-",
    str(2**70),
    ",",
    ";",
    " ",
    " ",
    "\n",
    "\r",
]
OPERANDS = st.integers().map(str) | st.from_regex(r"\$\$?[1-9]?[0-9]", fullmatch=True)
STATEMENTS = st.builds("{} {},{}\n".format, st.sampled_from(sorted(NAMES)), OPERANDS, OPERANDS)


@settings(max_examples=300)
@given(st.lists(STATEMENTS, max_size=4), st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=6))
def test_any_text_is_refused_in_one_line_or_printed_back(machine, statements, pieces):
    for text in ("".join(statements), "".join(pieces), "".join(statements + pieces)):
        try:
            program = parse(text)
        except InputError as error:
            assert str(error).startswith("line ") and len(str(error).splitlines()) == 1
        else:
            assert parse(to_text(program)) == program
            result = machine.evaluate(program, 2)
            assert len(result.terms) == 2 or result.message
