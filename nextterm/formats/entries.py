"""One entry of the OEIS: its JSON, its internal format, or the text of its page."""

import re
from itertools import pairwise
from typing import NamedTuple

from nextterm.core import InputError

_FIELD = re.compile(r"^[ \t]*%([A-Za-z])(?:[ \t]++(A[0-9]{6,7})\b)?(?:[ \t]++(.*))?$", re.MULTILINE)
_LOOSE_TERMS = re.compile(r"^[ \t]*%[S-X][ \t].*+\s++[-,0-9]", re.MULTILINE)
_PAGE_END_OF_TERMS = re.compile(r"\(\s*+list\s*+;")
_PAGE_OFFSET = re.compile(r"^[ \t]*+OFFSET\s++(-?[0-9]{1,18}),", re.MULTILINE | re.IGNORECASE)
_PAGE_TERMS = re.compile(r"\s*+-?[0-9]++(?:\s*+,\s*+-?[0-9]++)*+\s*+,?\s*+")


class Entry(NamedTuple):
    data: str
    offset: int | None
    label: str = ""
    name: str = ""


def _json_values(text: str, key: str, value: str) -> list[str]:
    return re.findall(rf"""["']{key}["']\s*+:\s*+{value}""", text)


def _json(text: str) -> list[Entry]:
    """By its keys, so that a part of it will do, or the dictionary as Python prints it."""
    offsets = _json_values(text, "offset", r"""["']?\s*(-?[0-9]{1,18})""")
    data = _json_values(text, "data", r"""["']([^"']*+)["']""")
    return [Entry(each, int(offsets[0]) if offsets else None) for each in data]


def internal_entries(text: str) -> list[Entry]:
    """The entries of a text in the internal format, as a `.seq` file has it."""
    if _LOOSE_TERMS.search(text):
        raise InputError("a line of terms goes on below with no %T or %U; join the two")
    by_label: dict[str, dict[str, str]] = {}
    label = ""
    for key, stated, value in _FIELD.findall(text):
        fields = by_label.setdefault(label := stated or label, {})
        if key in fields and key in "SV":
            raise InputError(f"there are several sequences, as the line %{key} comes twice; give one")
        fields.setdefault(key, value.strip())
    entries = []
    for label, fields in by_label.items():
        # Older entries list absolute values under S, T and U, and the signed terms under V, W and X.
        lines = [fields.get(key, "") for key in ("VWX" if "V" in fields else "STU")]
        if any(lines):
            if any(after and not before for before, after in pairwise(lines)):
                raise InputError("a line of terms is missing among %S, %T and %U")
            data = ",".join(line.rstrip(",") for line in lines if line)
            offset = re.match(r"-?[0-9]{1,18}", fields.get("O", ""))
            entries.append(Entry(data, int(offset[0]) if offset else None, label, fields.get("N", "")))
    return entries


def _goes_on(line: str, below: str) -> bool:
    is_cut = bool(re.search("[0-9],$", line)) or below.lstrip().startswith(",")
    return is_cut or ("," in line and bool(_PAGE_TERMS.fullmatch(line)))


def _page(text: str) -> list[Entry]:
    """The terms are on the lines before "(list; graph; ...)" or before "OFFSET"."""
    offset, entries, start = _PAGE_OFFSET.search(text), [], 0
    for end in [*_PAGE_END_OF_TERMS.finditer(text)] or filter(None, [offset]):
        *above, last = text[start : end.start()].rstrip().split("\n")
        lines, start = [last], end.end()
        above = [line.strip() for line in above if line.strip()]
        while above and _goes_on(above[-1], lines[-1]):
            lines.append(above.pop())
        if last:
            entries.append(Entry("\n".join(lines[::-1]), int(offset[1]) if offset else None))
    return entries


def only_entry(text: str) -> Entry | None:
    entries = _json(text) or internal_entries(text) or _page(text)
    if not entries and text.lstrip().startswith("%I "):
        raise InputError("the entry has no line of terms, %S")
    if len(entries) > 1:
        shown = " and ".join(each.label or repr(each.data[:20]) for each in entries[:2])
        raise InputError(f"there are several sequences, such as {shown}; give one")
    return entries[0] if entries else None
