"""Batches of examples of like length, so that little is spent on padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Batch(NamedTuple):
    members: list[int]
    steps: int  # the length to pad to


def by_length(lengths: Sequence[int], tokens: int, random: np.random.Generator | None = None) -> list[Batch]:
    """Every example once, in batches of about `tokens` steps in all; shuffled if `random` is given.

    Lengths are rounded up by at most an eighth, which leaves few shapes for a compiler to meet.
    """
    groups: dict[int, list[int]] = {}
    for member in random.permutation(len(lengths)).tolist() if random else range(len(lengths)):
        grain = 1 << max(lengths[member].bit_length() - 4, 0)
        groups.setdefault(-(-lengths[member] // grain) * grain, []).append(member)
    batches = []
    for steps, members in sorted(groups.items()):
        rows = max(tokens // steps, 1)
        batches += [Batch(members[at : at + rows], steps) for at in range(0, len(members), rows)]
    return [batches[at] for at in random.permutation(len(batches))] if random else batches
