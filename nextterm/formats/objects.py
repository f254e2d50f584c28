"""One sequence out of a Python object. Those of pandas, NumPy and SymPy are known by what they can do."""

import math
import numbers
import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import count, islice, pairwise, zip_longest
from pathlib import Path
from typing import Any

from nextterm.core import InputError
from nextterm.formats.pasted import parse_question, read_question_file
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_DIGITS, MAX_TERMS, quoted, refuse_count
from nextterm.formats.text import MAX_LINE, as_text
from nextterm.long_integers import any_digits

Given = str | bytes | os.PathLike[str] | Iterable[Any]
_PRINTED = ".,"  # Python's own point is a decimal one


def _is_list(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )


def _float(value: Any) -> str:
    """Of any width: a float32 loses digits sooner than the reader of decimals expects."""
    if not math.isfinite(value):
        return str(value)
    if value == int(value) and abs(value) + 1 - abs(value) != 1:
        raise InputError(f"{value} is a float too large to keep its last digits; give the integer")
    is_narrow = getattr(value, "itemsize", 8) < 8
    if is_narrow and len(str(value).strip("-0.")) > 6 and Decimal(str(value)) != float(value):
        raise InputError(f"{value} has the digits of a rounded float; give the exact fraction")
    return str(int(value)) if value == int(value) else str(value)


def _term(place: int, value: Any) -> str:
    try:
        return "\N{HORIZONTAL ELLIPSIS}" if value is ... else _word(value)
    except InputError as error:
        raise InputError(f"term {place}: {error}") from None


def _word(value: Any) -> str:
    """The number as the readers of text take it, so that both refuse the same."""
    if isinstance(value, str):
        from nextterm.formats.characters import tidy

        return tidy(value).strip()
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) <= MAX_DIGITS:
        above, below = value.as_integer_ratio()
        return f"{above}/{below}"
    if isinstance(value, int) and value.bit_length() > 4 * MAX_DIGITS:
        raise InputError(f"a term has more than the limit of {MAX_DIGITS:,} digits")
    if getattr(value, "is_Float", False):
        return _float(float(value))
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
        return _float(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(int(value))
    if _is_list(value):
        raise InputError("the lists are nested too deeply, or stand beside single terms")
    is_array = getattr(value, "ndim", None) == 0 and not isinstance(value, numbers.Number)
    return _word(value.tolist()) if is_array else str(value)


def _items(given: Any) -> list[Any]:
    if (isinstance(given, Set) and not hasattr(given, "mapping")) or hasattr(given, "is_FiniteSet"):
        raise InputError("a set has no order; give sorted(terms), or a list")
    shape: Sequence[int] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[0] * shape[1] <= 4 * MAX_TERMS:
        return [[given[row, column] for column in range(shape[1])] for row in range(shape[0])]
    if not _is_list(given):
        raise InputError(f"{quoted(repr(given))} is no sequence; give a list of terms, a text or a Path")
    refuse_count(max(len(items := list(islice(given, MAX_TERMS + 1))), 1))
    return items


def _cells(column: Any) -> list[str]:
    return [_word(value) for value in _items(column.values() if isinstance(column, Mapping) else column)]


def _list(given: Any) -> Question:
    items = _items(given)
    # Writing large integers out and reading them again would take longer than most predictions.
    if items and all(type(item) is int and item.bit_length() <= 3 * MAX_DIGITS for item in items):
        return Question(tuple(items))
    from nextterm.formats.columns import listed
    from nextterm.formats.grids import from_nested

    if items and all(isinstance(item, Mapping) for item in items):
        if len(items) == 1:
            return _mapping(items[0])
        return _columns({name: [item.get(name, "") for item in items] for name in items[0]})
    if len(items) == 1 and (isinstance(items[0], str) or _is_list(items[0])):
        return _question(items[0])
    if items and all(map(_is_list, items)):
        rows, total = [], 0
        for item in items:
            rows.append(_cells(item))
            refuse_count(max((total := total + len(rows[-1])) // 2, 1))
        return from_nested(rows, _PRINTED)
    if items and all(isinstance(item, str) and item.endswith("\n") for item in items[:-1] or [0]):
        return parse_question("".join(map(str, items)))
    is_text = any(isinstance(item, str) for item in items)
    return listed(list(map(_term, count(1), items)), "," if is_text else _PRINTED)


def _columns(columns: Mapping[Any, Any]) -> Question:
    from nextterm.formats.grids import from_table

    rows = list(zip_longest(*map(_cells, columns.values()), fillvalue=""))
    return from_table(list(map(str, columns)), rows, _PRINTED)


def _mapping(given: Mapping[Any, Any]) -> Question:
    from nextterm.formats.columns import in_order, index_of, indexed

    content = given.get("results", given.get("data"))
    if isinstance(content, str) or (content and "results" in given):
        lists = {"data": content}
    else:
        lists = {key: value for key, value in given.items() if _is_list(value)}
    if any(isinstance(key, tuple) for key in given):
        raise InputError("the keys are tuples; give a dictionary from n to a(n), or the rows of the table")
    indices = [index_of(_word(key)) for key in given]
    if lists and None not in indices:
        return _list(list(given.values()))
    if lists:
        question = _question(*lists.values()) if len(lists) == 1 else _columns(lists)
        offset = given.get("offset")
        return _at(question, str(offset).partition(",")[0] if isinstance(offset, str) else offset)
    if not any(index is not None for index in indices):
        return _list(given.values())
    pairs = [(_word(key), _word(value)) for key, value in given.items()]
    return indexed(in_order(pairs, is_dictionary=True), _PRINTED)


def _labelled(values: Any, labels: Any) -> Question:
    """A Series. Its labels are indices if they count; those that a filter or a sort has left are not."""
    from nextterm.formats.columns import index_of, placed

    question, indices = _list(values), [index_of(str(label)) for label in labels]
    whole = [index for index in indices if index is not None]
    steps = [after - before for before, after in pairwise(whole)]
    has_gap = min(steps, default=0) > 0 and 4 * steps.count(1) >= 3 * len(steps)
    if len(whole) == len(question.terms) == len(indices) and (
        has_gap or set(steps) == {-1} or len(whole) == 1
    ):
        return placed(question, whole)
    return question


def _frame(frame: Any) -> Question:
    names = list(frame.columns)
    columns = (
        [column for _, column in frame.items()] if hasattr(frame, "items") else [frame[n] for n in names]
    )
    if len(columns) == 1:
        return _question(columns[0])
    if len(frame) == 1 and names[:1] != ["n"]:
        return _labelled([next(iter(column)) for column in columns], names)
    if names == list(range(len(names))):
        return _list(list(zip(*columns)))
    from nextterm.formats.grids import from_table

    return from_table(list(map(str, names)), list(zip(*map(_cells, columns))), _PRINTED)


def _question(given: Any) -> Question:
    if isinstance(given, os.PathLike):
        return read_question_file(Path(given))
    if hasattr(given, "read"):
        given = given.read(MAX_LINE)
    if isinstance(given, bytes | bytearray):
        given = as_text(bytes(given), "the bytes")
    if isinstance(given, str):
        return parse_question(given)
    if isinstance(given, Mapping):
        return _mapping(given)
    if hasattr(given, "columns"):
        return _frame(given)
    return _labelled(given, given.index) if hasattr(given, "iloc") else _list(given)


def _at(question: Question, offset: Any) -> Question:
    if offset is None:
        return question
    if isinstance(offset, bool) or not hasattr(offset, "__index__"):
        from nextterm.formats.columns import index_of

        if (index := index_of(str(offset))) is None:
            raise InputError(f"the offset {quoted(str(offset))} is not an integer")
        offset = index
    return replace(question, offset=operator.index(offset))


@any_digits
def question_from(terms: Given, offset: Any = None) -> Question:
    """`offset` overrides the one that the terms state."""
    try:
        return _at(_question(terms), offset)
    except RecursionError:
        raise InputError("the lists are nested too deeply") from None


def rows_of(table: Any) -> Iterator[Given]:
    """Each sequence of many: of a list, a dictionary, an array, a DataFrame, or the file of a Kaggle table."""
    if isinstance(table, os.PathLike):
        from nextterm.formats.kaggle import read_rows

        table = read_rows(Path(table))
    if hasattr(table, "columns"):
        named = [name for name in table.columns if str(name).lower() == "sequence"]
        table = table[named[0]] if named else zip(*(table[name] for name in table.columns))
    if isinstance(table, Set) or not _is_list(table):
        raise InputError("give a list of sequences; one sequence goes to predict")
    return iter(table.values() if isinstance(table, Mapping) else table)
