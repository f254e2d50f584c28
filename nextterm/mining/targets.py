"""Builds the table in which a candidate's terms find the rows that they may give."""

from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from nextterm.core import Terms
from nextterm.mining.kernel.keys import (
    FIRST_DEPTH,
    LENGTH,
    MATCHER,
    MOST_DIFFERENCES,
    START,
    Table,
    code_of,
    insert,
    mixed,
)
from nextterm.mining.kernel.screening import LEAD
from nextterm.mining.matchers import MATCHERS

_SKIPS = 2 * LEAD + 1  # so a program's index may be off by LEAD either way
_FLOAT_BITS = 900
_FEW = 4  # so few entries are compared one by one
_STEEP = 2.0**30  # and so are those that grow so fast that a candidate will soon overflow


def _entries(rows: Mapping[int, Terms]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    views, described = [np.zeros(0)], []
    for row, terms in rows.items():
        terms = terms[: MOST_DIFFERENCES + 1]
        head = tuple(takewhile(lambda term: term.bit_length() < _FLOAT_BITS, terms))
        for number, matcher in enumerate(MATCHERS if head else ()):
            if len(view := matcher.view(head)[:MOST_DIFFERENCES]) >= FIRST_DEPTH:
                views.append(np.array(view, float))
                described.append((row, number, len(view)))
    differences, by_view = np.concatenate(views), np.array(described, np.int64).reshape(-1, 3)
    owners, matchers, lengths = np.repeat(by_view, _SKIPS, axis=0).T
    skips = np.tile(np.arange(_SKIPS), len(by_view))
    starts = np.repeat(np.cumsum(by_view[:, 2]) - by_view[:, 2], _SKIPS) + skips
    added = np.array([matcher.added for matcher in MATCHERS])[matchers]
    entries = np.column_stack([owners, matchers, skips, starts, lengths - skips, added])
    entries = entries[entries[:, LENGTH] >= FIRST_DEPTH]
    changes = np.append(np.flatnonzero(differences), len(differences))
    first_change = changes[changes.searchsorted(entries[:, START])]
    varies = first_change < entries[:, START] + entries[:, LENGTH]
    return differences, entries[varies], differences[first_change[varies]]


def build_table(rows: Mapping[int, Terms]) -> Table:
    """A trie by hash. An entry leaves it at the depth where few others still begin as it does."""
    differences, entries, pivots = _entries(rows)
    keys = np.array([matcher.modulus for matcher in MATCHERS])[entries[:, MATCHER]]
    pivots[keys > 0] = 1
    active, placed = np.arange(len(entries)), 0
    node_keys, contents, leaves = [keys[:0]], [np.zeros((0, 3), np.int64)], [active[:0]]
    for depth in range(1, entries[:, LENGTH].max(initial=0) + 1):
        latest = differences[entries[active, START] + depth - 1]
        keys = mixed(keys, code_of(latest, pivots[active]))
        if depth < FIRST_DEPTH or not len(active):
            continue
        order = np.argsort(keys, kind="stable")
        active, keys, latest = active[order], keys[order], latest[order]
        distinct, firsts, sizes = np.unique(keys, return_index=True, return_counts=True)
        is_leaf = (np.repeat(sizes, sizes) <= _FEW) | (entries[active, LENGTH] == depth)
        is_leaf |= abs(latest) > _STEEP * abs(pivots[active])
        counts = np.add.reduceat(is_leaf.astype(np.int64), firsts)
        node_keys.append(distinct)
        contents.append(np.column_stack([sizes, placed + np.cumsum(counts) - counts, counts]))
        leaves.append(active[is_leaf])
        active, keys, placed = active[~is_leaf], keys[~is_leaf], placed + counts.sum()
    all_keys = np.concatenate(node_keys)
    nodes = np.zeros((1 << (3 * len(all_keys) // 2 + 1).bit_length(), 4), np.int32)
    insert(nodes, all_keys, np.concatenate(contents))
    return Table(differences, entries.astype(np.int32), pivots, nodes, np.concatenate(leaves))
