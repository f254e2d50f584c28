"""Known sequences that determine the query: wherever their terms repeat, the query's repeat too."""

from dataclasses import dataclass

import numpy as np

from nextterm.core import Terms
from nextterm.lookup.index import Index
from nextterm.lookup.tokens import EXACT, Strands

PLACES = 112
_SHORTEST = 16
_LEAST_REPEATS = 0.15
_LEAST_BITS = 12
_STRANDS_AT_ONCE = 2_000


@dataclass(frozen=True)
class Related:
    """The source that explains most, in bits, and how many about as good agree and disagree with it."""

    strand: int
    bits: float
    votes: int
    rivals: int


def repeat_table(strands: Strands, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those strands that have many repeats, and a table with a line for each place and a column for each.

    An entry is the last earlier place with the same term, or else the place itself.
    """
    places = np.arange(PLACES, dtype=np.uint8)
    kept, tables = [numbers[:0]], [np.zeros((0, PLACES), np.uint8)]
    for first in range(0, len(numbers), _STRANDS_AT_ONCE):
        chunk = numbers[first : first + _STRANDS_AT_ONCE]
        starts, lengths = strands.starts[chunk, None], strands.starts[chunk + 1] - strands.starts[chunk]
        tokens = strands.tokens[EXACT].take(starts + places, mode="clip").astype(np.int64)
        tokens = np.where(places < lengths[:, None], tokens, -places.astype(np.int64))
        order = np.argsort(tokens, axis=1, kind="stable")
        line, rank = np.nonzero(np.diff(np.take_along_axis(tokens, order, axis=1)) == 0)
        table = np.tile(places, (len(chunk), 1))
        table[line, order[line, rank + 1]] = order[line, rank]
        repeats = np.bincount(line, minlength=len(chunk))
        is_kept = (lengths > _SHORTEST) & (repeats >= _LEAST_REPEATS * np.minimum(lengths, PLACES))
        kept.append(chunk[is_kept])
        tables.append(table[is_kept])
    return np.concatenate(kept).astype(np.uint32), np.concatenate(tables).T.ravel()


def find_related(index: Index, query: Terms, barred: tuple[int, int]) -> Related | None:
    """Among the sources whose next term is one that they have had, and that lie outside `barred`."""
    given = len(query)
    if not _SHORTEST <= given < PLACES or not 1 < len(set(query)) <= (1 - _LEAST_REPEATS) * given:
        return None
    numbering: dict[int, int] = {}
    classes = np.array([numbering.setdefault(term, len(numbering)) for term in query], np.uint8)
    table = index.arrays["repeats"].reshape(PLACES, -1)
    columns = np.flatnonzero(table[given] < given)
    for place in reversed(range(given)):
        if len(columns) * place < 4_000:
            break
        columns = columns[classes.take(table[place].take(columns)) == classes[place]]
    strands, earlier = index.arrays["repeat_strands"][columns], table[: given + 1, columns]
    starts = index.strands.starts[strands]
    fits = (classes[earlier[:-1]] == classes[:, None]).all(axis=0) & (
        (starts < barred[0]) | (starts >= barred[1])
    )
    strands, earlier = strands[fits], earlier[:, fits]
    # A repeat of the term just before is too common to count.
    surprise = -np.log2(np.bincount(classes)[classes] / given)
    bits = ((earlier[:-1] < np.arange(-1, given - 1)[:, None]) * surprise[:, None]).sum(axis=0)
    if bits.max(initial=0) < _LEAST_BITS:
        return None
    best = bits.argmax()
    agree = classes[earlier[-1, bits >= 0.7 * bits[best]]] == classes[earlier[-1, best]]
    return Related(int(strands[best]), float(bits[best]), int(agree.sum()), int((~agree).sum()))
