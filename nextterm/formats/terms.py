"""Exact integers out of text."""

import re

from nextterm.core import InputError, Terms

MAX_TERMS = 1_000_000
MAX_DIGITS = 100_000

MINUS_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_INTEGER = re.compile(r"[+-]?([0-9]+)")
# Up to 15 digits survive a spreadsheet, so "12.00" is still exact.
_PADDED_INTEGER = re.compile(r"([+-]?[0-9]{1,15})\.0+")
_SCIENTIFIC = re.compile(r"[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]+")
CLEAN_TERM = rf"-?[0-9]{{1,{MAX_DIGITS}}}+"
_CLEAN_LIST = re.compile(rf"{CLEAN_TERM}(?:,{CLEAN_TERM})*+")
_SEPARATOR = re.compile(r"\s*+[,;]\s*+|\s++")


def quoted(text: str) -> str:
    """The user's text, fit for a one-line message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _refuse_rounded(text: str) -> None:
    if rounded := _SCIENTIFIC.fullmatch(text.lstrip("+-")):
        raise InputError(
            f"{quoted(rounded[0])} is in scientific notation, so its digits are lost; "
            "format the column as text and enter it again"
        )


def parse_integer(text: str) -> int:
    text = text.strip().translate(MINUS_SIGNS)
    if integer := _INTEGER.fullmatch(text):
        if len(integer[1]) > MAX_DIGITS:
            raise InputError(f"a term has more than the limit of {MAX_DIGITS:,} digits")
        return int(text)
    if padded := _PADDED_INTEGER.fullmatch(text):
        return int(padded[1])
    _refuse_rounded(text)
    raise InputError(f"{quoted(text)} is not an integer" if text else "a term is missing")


def parse_terms(text: str) -> Terms:
    """Terms between commas, semicolons or blanks.

    >>> parse_terms("[1, -2, 3,]")
    (1, -2, 3)
    """
    clean = _CLEAN_LIST.fullmatch(text)
    if not clean:
        text = text.strip().strip("[](){}").strip().strip(",;").strip()
        if not text:
            raise InputError("no terms were given")
        _refuse_rounded(text)
    pieces = text.split(",", MAX_TERMS) if clean else _SEPARATOR.split(text, MAX_TERMS)
    if len(pieces) > MAX_TERMS:
        raise InputError(f"there are more than the limit of {MAX_TERMS:,} terms")
    return tuple(map(int if clean else parse_integer, pieces))


def join_terms(terms: Terms) -> str:
    return ",".join(map(str, terms))
