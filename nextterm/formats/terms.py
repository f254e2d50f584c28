"""Exact integers out of a table's cell."""

import re

from nextterm.core import InputError, Terms
from nextterm.long_integers import any_digits

MAX_TERMS = 1_000_000
MAX_DIGITS = 100_000

MINUS_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
# A leading zero is not plain: it betrays a mark between thousands.
PLAIN_TERM = rf"-?+(?:[1-9][0-9]{{0,{MAX_DIGITS - 1}}}+|0)"
_TIGHT_LIST = re.compile(rf"{PLAIN_TERM}(?:,{PLAIN_TERM})*+")
_SPACED_LIST = re.compile(rf"{PLAIN_TERM}(, |; ?+|[ \n]){PLAIN_TERM}(?:\1{PLAIN_TERM})*+")
_ALWAYS_CONVERTED = 640  # digits, whatever limit the process has set


def quoted(text: str) -> str:
    """The user's text, fit for a one-line message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def refuse_count(count: int) -> None:
    if not count:
        raise InputError("no terms were given")
    if count > MAX_TERMS:
        raise InputError(f"there are more than the limit of {MAX_TERMS:,} terms")


def plain_terms(text: str) -> Terms | None:
    """Integers with one separator throughout, which have one reading. Most input is no more than that."""
    if _TIGHT_LIST.fullmatch(text):
        words = text.split(",", MAX_TERMS)
    elif spaced := _SPACED_LIST.fullmatch(text):
        words = text.split(spaced[1], MAX_TERMS)
    else:
        return None
    if len(text) < _ALWAYS_CONVERTED:
        return tuple(map(int, words))
    refuse_count(len(words))
    with any_digits:
        return tuple(map(int, words))


def unwrapped(text: str) -> str:
    """Without the brackets or the last comma that a plain list may have."""
    text = text.strip()
    return text[1:-1] if text[:1] + text[-1:] in ("[]", "{}", "()") else text.removesuffix(",")


@any_digits
def parse_integer(text: str) -> int:
    if re.fullmatch(PLAIN_TERM, text):
        return int(text)
    from nextterm.formats.characters import tidy
    from nextterm.formats.numerals import ratio, unmarked

    above, below = ratio(unmarked([tidy(text).strip()])[0])
    if above % below:
        raise InputError(f"{quoted(text)} is not an integer")
    return above // below


def parse_terms(text: str) -> Terms:
    """Integers, in any layout that a question may have.

    >>> parse_terms("[1, -2, 3,000, ...]")
    (1, -2, 3000)
    """
    if terms := plain_terms(text) or plain_terms(unwrapped(text)):
        return terms
    from nextterm.formats.layouts import read_layout

    try:
        given = read_layout(text).given
    except InputError as error:
        # The caller names the place, and a cell takes only integers.
        raise InputError(re.sub(r"^term [0-9]+: |, a fraction or a decimal$", "", str(error))) from None
    if broken := next((term for term in given if term.denominator > 1), None):
        with any_digits:
            raise InputError(
                f"{quoted(str(broken))} is not an integer; only a single question takes fractions"
            )
    return tuple(map(int, given))


def join_terms(terms: Terms) -> str:
    return ",".join(map(str, terms))
