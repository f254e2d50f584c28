"""Runs beside a first question, on its first terms, and builds the shelves that it will need from the last back."""

import sys
from dataclasses import replace

import numpy as np

from nextterm.formula.sequences.catalogue import load_catalogue, read_counts
from nextterm.formula.sequences.enumeration import enumerate_space
from nextterm.formula.sequences.matching import Matcher, Row
from nextterm.formula.sequences.vocabulary import functions, spaces


def prepare(row: Row) -> None:
    # This compiles the loops while the question builds the tables of functions.
    enumerate_space(replace(spaces()["least"], size=50), {}, np.zeros((len(functions()), 1)))
    for shelf in reversed(load_catalogue(read_counts()).values()):
        if shelf.space.window:
            next(Matcher(shelf).leads(row), None)


if __name__ == "__main__":
    prepare(Row(tuple(map(int, sys.argv[1:]))))
