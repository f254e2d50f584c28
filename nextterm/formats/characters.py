"""One spelling for each sign that typesetters, terminals and LaTeX write in several ways."""

import re
import unicodedata

from nextterm.formats.terms import MINUS_SIGNS

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
THIN_SPACE = "\N{THIN SPACE}"
NO_BREAK = "\N{NO-BREAK SPACE}"
MIXED = "\N{INVISIBLE PLUS}"  # between a whole number and its fraction

_SAME = {
    "-": "\u2010\u2011\u2012\u2014\ufe63\N{MACRON}",
    "'": "\u2018\u2019\u02bc",
    '"': "\u201c\u201d\u201e",
    ",": "\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}",
    ".": "\N{IDEOGRAPHIC FULL STOP}",
    "/": "\N{FRACTION SLASH}\N{DIVISION SLASH}",
    "(": "\N{MATHEMATICAL LEFT ANGLE BRACKET}",
    ")": "\N{MATHEMATICAL RIGHT ANGLE BRACKET}",
    "->": "\u2192\u21a6\u21d2\u27f6\u27fc\u2794\uf522",
    " ": "\u2002\u2003\u2004\u2005\u205f\N{IDEOGRAPHIC SPACE}",
    "  ": "\u2502\u2503\u2506\u2551",  # the walls of a drawn table
    "\n": "\r\v\f\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}",
    THIN_SPACE: "\u2006\u2007\u2008\u200a\N{NARROW NO-BREAK SPACE}",
    ELLIPSIS: "\u22ef\u22ee\u22f1\u2025",
    "": "\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\N{SOFT HYPHEN}\x1a",
}
_TRANSLATION: dict[int, str | int] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width forms
    **MINUS_SIGNS,
    **{ord(each): plain for plain, others in _SAME.items() for each in others},
}
_LATEX = [
    (r"\\\\(?:\[\w+\])?", "\n"),
    (r"\\(?:begin|end)\{[A-Za-z*]+\}(?:\{[lcr| ]+\})?|\\(?:hline|\w+rule|displaystyle|left\b|right\b)", ""),
    (r"(?<=[0-9])(?=\\[dt]?frac)", MIXED),
    (r"\\[dt]?frac ?(?:\{\s*([-+]?[0-9]+)\s*\}|([0-9])) ?(?:\{\s*(-?[0-9]+)\s*\}|([0-9]))", r"\1\2/\3\4"),
    (r"\\(?:text|math)[a-z]*\{([^{}]*)\}", r"\1"),
    (r"\\[lcv]?dots[bc]?\b", ELLIPSIS),
    (r"\\(?:to|mapsto|rightarrow)\b", "->"),
    (r"\\,", THIN_SPACE),
    (r"\\(?:q?quad\b|[ ;:()\[\]])", " "),
    (r"\\(?=[{}])", ""),
]


def _as_fraction(found: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", found[2]).translate(_TRANSLATION)
    return found[1] + MIXED + fraction if found[1] else fraction


def tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").translate(_TRANSLATION)
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if not text.isascii():
        # After a digit, a subscript would be a base.
        text = re.sub(
            "(?<=[A-Za-z])[\u2080-\u2089]+", lambda found: unicodedata.normalize("NFKC", found[0]), text
        )
        text = re.sub("(?:([0-9]) ?)?([\u00bc-\u00be\u2150-\u215e])", _as_fraction, text)
    if "\\" in text:
        # A long number goes on after a backslash; Mathematica begins the next line with ">".
        text = re.sub(r"(?<=[0-9])\\[ ]*+\n\s*+>?[ ]*+(?=[0-9])", "", text)
        for pattern, plain in _LATEX:
            text = re.sub(pattern, plain, text)
        text = re.sub(r"\\\n>?", "", text)
    if ".." in text or ". ." in text:
        text = re.sub(r"\.\.++|\. \. \.(?![0-9])", ELLIPSIS, text)
    return text.replace("{,}", THIN_SPACE)
