"""Triangles read by rows and arrays read by antidiagonals."""

from collections.abc import Iterator

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.tables.ansatz import GLOBAL, LOCAL
from nextterm.rules.tables.fitting import Fitter
from nextterm.rules.tables.layout import plausible_triangles
from nextterm.rules.tables.lines import line_candidates
from nextterm.rules.tables.riordan import riordan_candidates
from nextterm.rules.tables.symmetry import symmetry_candidates
from nextterm.triangles import REGULAR, Triangle

ORDER = 15

FEWEST_TERMS = 10
LARGEST_BITS = 4_000
SMOOTH = {"quick": 0.5, "normal": 0.3, "full": 0.1}  # the smoothness that earns a reading the costlier search
CONVINCING = 40.0


def _search(terms: Terms, triangle: Triangle, smoothness: float, thorough: bool) -> Iterator[Candidate]:
    fitter = Fitter(terms, triangle, smoothness)
    for ansatz in GLOBAL if thorough else GLOBAL[:1]:
        yield from fitter.fit(ansatz)
    if thorough and triangle.shape == REGULAR:
        yield from riordan_candidates(terms, triangle, smoothness)
    yield from symmetry_candidates(terms, triangle, smoothness)
    yield from line_candidates(triangle, smoothness, thorough)
    for ansatz in LOCAL if thorough else ():
        yield from fitter.fit(ansatz)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    sizes = list(map(abs, terms[len(terms) // 4 :]))
    if len(terms) < FEWEST_TERMS or sizes == sorted(sizes) or max(sizes).bit_length() > LARGEST_BITS:
        return
    for triangle, smoothness in plausible_triangles(terms):
        thorough = smoothness >= SMOOTH[effort]
        if thorough or (triangle.shape, triangle.skipped) == (REGULAR, 0):
            for candidate in _search(terms, triangle, smoothness, thorough):
                yield candidate
                if candidate.score >= CONVINCING:
                    return
