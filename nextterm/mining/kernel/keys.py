"""The hash of a stream of terms that no affine map changes, and the table of the rows' hashes.

A stream is read as its differences, each divided by the first that is not zero. Floats do here, since a
quotient is rounded the same way whatever the scale, and every hit is checked exactly afterwards.
"""

from typing import Any, NamedTuple

import numpy as np

from nextterm.loda.kernel.words import compiled, inlined

FIRST_DEPTH = 5  # differences in the shortest key
MOST_DIFFERENCES = 63

# The columns of an entry, which is one view of one row from one term on
ROW, MATCHER, SKIP, START, LENGTH, ADDED = range(6)
# The columns of a node, which stands for all entries that begin alike. A free slot has the size 0.
CHECK, SIZE, FIRST_LEAF, LEAVES = range(4)


class Table(NamedTuple):
    differences: np.ndarray  # of all views, end to end
    entries: np.ndarray
    pivots: np.ndarray  # each entry's first difference that is not zero
    nodes: np.ndarray  # open addressing; the length is a power of two
    leaves: np.ndarray  # the entries that are compared directly from a node on


@inlined
def code_of(difference: Any, pivot: Any) -> Any:
    """The leading bits of the quotient, for numbers or arrays. Adding zero turns -0.0 into 0.0."""
    return (np.float64(difference / pivot + 0.0).view(np.int64) + (1 << 19)) >> 20


@inlined
def mixed(key: Any, code: Any) -> Any:
    key = (key + code + 1) * 0x5851F42D4C957F2D
    return key ^ (key >> 29)


@inlined
def slot_of(nodes: np.ndarray, key: int) -> int:
    """Where the key's node is, or else a free slot."""
    slot = key & (len(nodes) - 1)
    while nodes[slot, SIZE] and nodes[slot, CHECK] != key >> 32:
        slot = (slot + 1) & (len(nodes) - 1)
    return slot


@compiled
def insert(nodes: np.ndarray, keys: np.ndarray, contents: np.ndarray) -> None:
    for at in range(len(keys)):
        node = nodes[slot_of(nodes, keys[at])]
        node[CHECK] = keys[at] >> 32
        for column in range(SIZE, LEAVES + 1):
            node[column] = contents[at, column - SIZE]
