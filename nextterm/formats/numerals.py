"""Written numbers, exactly: signs, fractions, decimals, exponents and marks between thousands."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS, MIXED, NO_BREAK, THIN_SPACE
from nextterm.formats.terms import MAX_DIGITS, quoted

Ratio = tuple[int, int]  # as typed, with the denominator positive

_OTHER_MARKS = f" '_{THIN_SPACE}{NO_BREAK}"
_POWER = r"(?:[eE][-+]?[0-9]+)?"
_NOTATIONS = {
    point: re.compile(
        rf"[-+]?(?=[{point}]?[0-9])(?:[1-9][0-9]{{0,2}}+([{group}{_OTHER_MARKS}])[0-9]{{3}}(?:\1[0-9]{{3}})*+|[0-9]*+)"
        rf"(?:[{point}][0-9]{'*' if point == '.' else '+'})?{_POWER}"
    )
    for point, group in (".,", ",.")
}
_WITHOUT_MARKS = {
    ".": str.maketrans("", "", "," + _OTHER_MARKS),
    ",": str.maketrans(",", ".", "." + _OTHER_MARKS),
}
_FRACTION = re.compile(rf"([-+]?)(?:([0-9]+)[ {MIXED}])?([0-9]+)/([-+]?[0-9]+)")
_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])([0-9]*+)(\.[0-9]*+)?(?:([eE][-+]?)([0-9]+))?")
_GAP = re.compile(rf"[{ELLIPSIS}?_.]+|etc\.?")
_FLOAT_INTEGERS = 2**53
_FLOAT_DIGITS = 15
_PRINTED_IN_FULL = 10**6  # below this, no printer's default rounds a whole number


def is_gap(word: str) -> bool:
    """Whether it stands for terms that are not given."""
    return not word.isdigit() and bool(_GAP.fullmatch(word))


def is_number(word: str) -> bool:
    return word.isdecimal() or any(each.fullmatch(word) for each in (*_NOTATIONS.values(), _FRACTION))


def is_steady(words: Sequence[str]) -> bool:
    """Whether the numbers' sizes only rise or only fall. Of two readings, a steady one is far likelier."""
    sizes = [Decimal(word.lstrip("+-")) for word in words if len(word) < 999 and _is_decimal(word)]
    return all(a <= b for a, b in pairwise(sizes)) or all(a >= b for a, b in pairwise(sizes))


def _is_decimal(word: str) -> bool:
    return bool((found := _DECIMAL.fullmatch(word)) and len(found[4] or "") < 7)


def refuse_readings(text: str, one: str, other: str, remedy: str) -> NoReturn:
    raise InputError(f"{quoted(text)} may be {one}, or {other}; {remedy}")


def refuse_word(word: str) -> NoReturn:
    """What stands in a term's place."""
    if not word:
        raise InputError("a term is missing")
    if is_gap(word):
        shown = word.replace(ELLIPSIS, "...")
        raise InputError(f"{quoted(shown)} leaves terms out; give them, or only those on one side")
    raise InputError(f"{quoted(word)} is not an integer, a fraction or a decimal")


def without_marks(words: Sequence[str], point: str) -> list[str]:
    notation, table = _NOTATIONS[point], _WITHOUT_MARKS[point]
    return [
        word.translate(table) if not word.isdigit() and notation.fullmatch(word) else word for word in words
    ]


def proven_point(words: Sequence[str]) -> str | None:
    """The decimal mark, if some number can be read with one only, as 2,5 and 1.000.000 can."""
    proofs: dict[str, str] = {}
    for word in words:
        if "." in word or "," in word:
            points = [point for point, notation in _NOTATIONS.items() if notation.fullmatch(word)]
            if len(points) == 1:
                proofs.setdefault(points[0], word)
    if len(proofs) > 1:
        shown = " and ".join(map(quoted, proofs.values()))
        raise InputError(f"{shown} use the point and the comma in different ways; write them alike")
    return next(iter(proofs), None)


def _point(words: Sequence[str], trusted: str) -> str:
    if point := proven_point(words):
        return point
    marked = [word for word in words if ("." in word or "," in word) and is_number(word)]
    if all(set(word) & set(trusted) for word in marked):
        return "."
    if len(marked) < len(words) and (len(marked) > 1 or marked[0].endswith("0")):
        steady = [point for point in ".," if is_steady(without_marks(words, point))]
        if len(steady) == 1:
            return steady[0]
    one, other = (without_marks(marked[:1], point)[0] for point in ".,")
    raise InputError(
        f"{quoted(marked[0])} may hold decimals or thousands, and be {one} or {other}; "
        "leave out the marks between thousands, or give decimals a fourth place"
    )


def unmarked(words: Sequence[str], trusted: str = ",") -> list[str]:
    """The words with no marks between thousands, and a point before decimals. All have one notation.

    Where they leave it open, the marks in `trusted` have their English meaning.

    >>> unmarked(["1.000", "2,5"]), unmarked(["1,000", "1'000"])
    (['1000', '2.5'], ['1000', '1000'])
    """
    return without_marks(words, _point(words, trusted))


def _integer(digits: str) -> int:
    if len(digits.lstrip("+-")) > MAX_DIGITS:
        raise InputError(f"a term has more than the limit of {MAX_DIGITS:,} digits")
    return int(digits)


def are_round(words: Sequence[str]) -> bool:
    """Whether each has one significant digit, and so many differ that none was rounded to look so."""
    digits = (word.lower().partition("e")[0].replace(".", "").strip("+-0") for word in words)
    return all(len(each) <= 1 for each in digits) and len(set(words) - {"0"}) > 2


def _decimal(found: re.Match[str], all_round: bool) -> Fraction:
    word, whole, point, letter, power = found[0], found[1], found[2] or "", found[3], found[4] or ""
    if len(power) > 9 or len(word) + int(power or 0) > MAX_DIGITS + 8:
        raise InputError(f"a term has more than the limit of {MAX_DIGITS:,} digits")
    value, places = Fraction(word), point[1:]
    figures = len((whole + places).strip("0"))
    if letter and "-" not in letter and int(power) > len(places):
        # Programs write the exponent's plus sign, and round. People do neither.
        is_typed = "+" not in letter and figures <= 3 and (not point or abs(value) < _FLOAT_INTEGERS)
        is_short = letter == "e+" and len(whole + places.rstrip("0")) == 1
        if not (is_typed or (is_short and (all_round or abs(value) < _PRINTED_IN_FULL))):
            raise InputError(
                f"{quoted(word.lstrip('+-'))} is in scientific notation, so its digits are lost; "
                "print it in full, or format the column as text and enter it again"
            )
    elif point and abs(value) >= _FLOAT_INTEGERS:
        raise InputError(f"{quoted(word)} is a float too large to keep its last digits; give the integer")
    elif value.denominator > 1 and figures >= _FLOAT_DIGITS and value.denominator.bit_count() > 1:
        raise InputError(f"{quoted(word)} has the digits of a rounded float; give the exact fraction")
    return value


def ratio(word: str, all_round: bool = False) -> Ratio:
    """`all_round` is `are_round` of the column that the word stands in.

    >>> ratio("2/-4"), ratio("-1 1/2"), ratio("0.25"), ratio("1.5e3")
    ((-2, 4), (-3, 2), (1, 4), (1500, 1))
    """
    if found := _DECIMAL.fullmatch(word):
        return _decimal(found, all_round).as_integer_ratio() if found[2] or found[3] else (_integer(word), 1)
    if found := _FRACTION.fullmatch(word):
        above, below = _integer(found[3]), _integer(found[4])
        if not below:
            raise InputError(f"{quoted(word)} divides by zero")
        if not found[2] or above < below:
            above += _integer(found[2] or "0") * below
            return -above if (found[1] == "-") != (below < 0) else above, abs(below)
    refuse_word(word)
