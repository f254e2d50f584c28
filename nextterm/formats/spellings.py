"""How languages spell numbers and lists, and the plain spelling of each. What is not here is refused later."""

import re
from typing import NamedTuple

from nextterm.formats.characters import ELLIPSIS

_NUMBER = r"""\s*+["']?([-+]?[0-9][0-9.]*+(?:e[-+]?[0-9]+)?)["']?\s*+"""
_SIGNS = "$`\N{EURO SIGN}\N{POUND SIGN}\N{YEN SIGN}"  # of currency, mathematics and code
_RATIONAL = r"\b(?:\w+\.)?(?:Fraction|Rational|mpq|fmpq|QQ)"
_SCALAR = r"\b(?:\w+\.)?(?:u?int[0-9]*|float[0-9]+|Integer|BigInt|big|mpz|fmpz|ZZ|Decimal)"
_CONTAINER = (
    r"(?<![\w.])(?:\w+\.)*+(?:Seq|(?i:array|asarray|tensor|matrix|mat|c|list|listof|tuple|vector|vec!?|vecsmall"
    r"|series|index|deque|arrayseq|(?:ordered)?dict|dict_values|dict_items|association|u?int[0-9]*|bigint"
    r"|float64|rational|any|integer|pair|new (?:int|long)\[\]))(?:\{[\w{}, ]{0,60}\})?"
)
# An opening bracket, but not that of c(n) or of c[1] = 5.
_OPENS_LIST = r"(?=[(\[{](?!\w*[)\]}]\s*[-=:])(?![a-z][)\]]))"


class _Spelling(NamedTuple):
    example: str
    signs: str  # it cannot match a text that has none of them, which saves compiling and searching
    pattern: str
    plain: str


_SPELLINGS = [
    _Spelling("Fraction(1, 2)", "([", rf"{_RATIONAL}[(\[]{_NUMBER},{_NUMBER}[)\]]", r"\1/\2"),
    _Spelling("np.int64(5)", "(", rf"{_SCALAR}\({_NUMBER}\)", r"\1"),
    _Spelling(", dtype=int32", "=", r",\s*+(?:dtype|shape|device)=(?:\([0-9, ]*\)|[\w.'\"<>:]+)", ""),
    _Spelling("array([1])", "([{", _CONTAINER + _OPENS_LIST, ""),
    _Spelling("fromList [1]", "L", r"\bfromList ", ""),
    _Spelling(
        "9L", "Lniu", r"(?<=[0-9])(?:U?LL?|n|[iu](?:32|64|128))\b(?=\s*+(?:[,;)\]}]|$)| +-?[0-9]+L)", ""
    ),
    _Spelling("(-1) % 2", "%", r"(?:\((-[0-9]+)\)|(?<![0-9])([0-9]++)) % (?=[0-9])", r"\1\2/"),
    _Spelling("1//2", "/", r"(?<=[0-9]) ?//? ?(?=[-+]?[0-9])", "/"),
    _Spelling("-(1/2)", "(", r"-\(([0-9]+/[0-9]+)\)", r"-\1"),
    _Spelling("1.*^-6", "^", r"\*\^(?=-)", "e"),
    _Spelling("1.*^6", "^", r"\*\^", "e+"),
    _Spelling(
        "<<95>>", "<+" + ELLIPSIS, rf"<<[0-9]+>>|(?<=[ ,])\[\+\+\+\]|{ELLIPSIS} ?[0-9]+ more items?", ELLIPSIS
    ),
    _Spelling("<|1 -> 2|>", "<", r"<\|([^|]*+)\|>", r"{\1}"),
    _Spelling("<1, 2>", "<", r"<(\s*+-?[0-9][-0-9/,\s]*+)>", r"(\1)"),
    _Spelling("[* 1 *]", "*", r"(?<=\[)\*|\*(?=\])", ""),
    _Spelling("[1]~ and '(1)", "~@'#", r"(?<=\])~|(?<![\w)])[@'#](?=[(\[] ?-?[0-9])", ""),
    _Spelling("1, 2    (1)", "(", r"(?<=[0-9\]}]) {4,}+\([0-9]+\)\s*\Z", ""),
    _Spelling("$5", _SIGNS, rf"(?<![0-9.])[{_SIGNS}]++|[{_SIGNS}]++(?![0-9])", ""),
    _Spelling("**5**", "*", r"(?<=[0-9])\*\*(?![0-9])|(?<![\w)])\*\*(?=-?[0-9])", ""),
    _Spelling("1, - 2", "-", r"(?<=[,;(\[{=:])( ?-) (?=[0-9])", r"\1"),
    _Spelling("1, 2 and 3", "d", rf"(?<=[0-9]),? and (?=-?[0-9][0-9/]*+[.?\s{ELLIPSIS}]*\Z)", ", "),
]


def respelled(text: str) -> str:
    """
    >>> respelled("array([np.int64(1), Fraction(1, 2), 9L], dtype=object)")
    '([1, 1/2, 9])'
    """
    for _, signs, pattern, plain in _SPELLINGS:
        if any(sign in text for sign in signs):
            text = re.sub(pattern, plain, text, flags=re.MULTILINE)
    return text
