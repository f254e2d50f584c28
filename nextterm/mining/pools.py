"""The parents of mutants, and how often each is drawn."""

import numpy as np

from nextterm.classics import CLASSICS
from nextterm.loda.kernel.codes import OP, SOURCE, SOURCE_MODE, Mode, Op
from nextterm.loda.syntax import parse_line
from nextterm.mining.corpus import Corpus, Packed
from nextterm.mining.kernel.keys import mixed
from nextterm.mining.kernel.mutation import Pool

LONGEST_PARENT = 48

# Parents for when there is no corpus: a polynomial, a product, two recurrences, three sums and a search.
STARTERS = (
    "mov $1,$0; add $1,1; mul $0,$1; div $0,2",
    "mov $1,2; pow $1,$0; bin $0,2; add $0,$1",
    "mov $1,$0; mul $0,2; bin $0,$1; add $1,1; div $0,$1",
    "add $0,1; mov $1,$0; seq $1,40; seq $0,203; gcd $0,$1",
    "mov $1,1; lpb $0; mul $1,$0; add $1,1; sub $0,1; lpe; mov $0,$1",
    "mov $1,1; lpb $0; sub $0,1; mov $3,$1; add $1,$2; mov $2,$3; mul $2,2; lpe; mov $0,$1",
    "lpb $0; mov $2,$0; mod $2,3; add $1,$2; div $0,3; lpe; mov $0,$1",
    "mov $1,$0; add $0,1; lpb $0; sub $0,1; mov $2,$1; bin $2,$0; pow $2,2; add $3,$2; lpe; mov $0,$3",
    "add $0,1; mov $1,$0; lpb $0; mov $2,$1; mod $2,$0; equ $2,0; mul $2,$0; add $3,$2; sub $0,1; lpe; mov $0,$3",
    "add $0,1; mov $1,$0; mul $1,99; lpb $1; add $2,1; mov $3,$2; seq $3,5; equ $3,4; sub $0,$3; sub $1,1; "
    "mov $4,$0; min $4,1; mul $1,$4; lpe; mov $0,$2",
)


def starters() -> Packed:
    return Packed.of([parse_line(line) for line in STARTERS])


def _spans(keys: np.ndarray) -> np.ndarray:
    """For each of the sorted keys, the start and the stop of the run of those equal to it."""
    edges = np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]], dtype=np.int32)
    return np.repeat(np.column_stack([edges[:-1], edges[1:]]), np.diff(edges), axis=0)


def _kinship(parents: Packed, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ops = parents.code[:, OP]
    keys = np.cumsum((ops == Op.LPB).astype(np.int64) - (ops == Op.LPE))  # loops are matched in each parent
    for column in parents.code.T:
        keys = mixed(keys, column)
    # The upper half of a key stands for the instruction, and the lower half for the one before it.
    keys = (keys >> 32 << 32) | (np.roll(keys, 1) & 0xFFFFFFFF)
    kin = np.flatnonzero(usable)[np.argsort(keys[usable], kind="stable")]
    spans = np.zeros((len(keys), 2, 2), np.int32)
    spans[kin] = np.stack([_spans(keys[kin] >> 32), _spans(keys[kin])], axis=1)
    return kin.astype(np.int32), spans


def _shares(parents: Packed, owners: np.ndarray) -> np.ndarray:
    """Mutants of short programs, and of those with a loop or a call, are the likeliest to mean something."""
    lengths, ops = np.diff(parents.starts), parents.code[:, OP]
    is_rich = np.bincount(owners[(ops == Op.LPB) | (ops == Op.SEQ)], minlength=len(lengths)) > 0
    return np.where((lengths > 0) & (lengths <= LONGEST_PARENT), (1 + is_rich) * (1 + 64 / (lengths + 12)), 0)


def pool_of(parents: Packed, corpus: Corpus, own_weight: float = 1) -> Pool:
    """`parents` may begin with the corpus. The others together are then drawn `own_weight` times as often."""
    numbers = np.arange(len(parents), dtype=np.int32)
    owners = np.repeat(numbers, np.diff(parents.starts))
    shares, first_own = _shares(parents, owners), len(corpus.programs)
    kinship = _kinship(parents, shares[owners] > 0)
    if shares[:first_own].any() and shares[first_own:].any():
        shares[first_own:] *= own_weight * shares[:first_own].sum() / shares[first_own:].sum()
    draws = np.repeat(numbers, np.diff(np.cumsum(shares) // 1, prepend=0).astype(np.int64))
    called = parents.code[(parents.code[:, OP] == Op.SEQ) & (parents.code[:, SOURCE_MODE] == Mode.CONSTANT)]
    callees = np.concatenate([called[:, SOURCE], [*corpus.places, *CLASSICS]]).astype(np.int64)
    return Pool(parents.code, parents.starts, parents.offsets, draws, callees, owners, *kinship)
