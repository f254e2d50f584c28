"""Standalone definitions of cell(n, ...), the state of a cell of an automaton at stage n.

Each stage is kept with a rim of one cell, which stands for all the cells beyond it.
"""

from nextterm.core import Language

LINE: dict[Language, str] = {
    "python": """\
stages = [[0, 1, 0]]


def following(n, i):
    return {number} >> (4 * cell(n, i - 1) + 2 * cell(n, i) + cell(n, i + 1)) & 1


def cell(n, i):
    while (m := len(stages)) <= n:
        stages.append([following(m - 1, place) for place in range(-m - 1, m + 2)])
    return stages[n][max(-n - 1, min(i, n + 1)) + n + 1]


""",
    "pari": """\
stages = List([[0, 1, 0]]);
following(n, i) = bittest({number}, 4*cell(n, i-1) + 2*cell(n, i) + cell(n, i+1));
cell(n, i) =
{{
  for(m = #stages, n, my(stage = vector(2*m + 3, p, following(m-1, p-m-2))); listput(~stages, stage));
  stages[n+1][max(-n-1, min(i, n+1)) + n + 2];
}}
""",
}

GRID: dict[Language, str] = {
    "python": """\
stages = [[[1, 0], [0, 0]]]


def following(n, i, j):
    around = cell(n, i - 1, j) + cell(n, i + 1, j) + cell(n, i, j - 1) + cell(n, i, j + 1)
    return {number} >> (2 * around + cell(n, i, j)) & 1


def cell(n, i, j):
    while (m := len(stages)) <= n:
        stages.append([[following(m - 1, p, q) for q in range(m + 2)] for p in range(m + 2)])
    return stages[n][min(abs(i), n + 1)][min(abs(j), n + 1)]


""",
    "pari": """\
stages = List([[1, 0; 0, 0]]);
around(n, i, j) = cell(n, i-1, j) + cell(n, i+1, j) + cell(n, i, j-1) + cell(n, i, j+1);
following(n, i, j) = bittest({number}, 2*around(n, i, j) + cell(n, i, j));
cell(n, i, j) =
{{
  for(m = #stages, n, my(stage = matrix(m+2, m+2, p, q, following(m-1, p-1, q-1))); listput(~stages, stage));
  stages[n+1][min(abs(i), n+1) + 1, min(abs(j), n+1) + 1];
}}
""",
}
