"""A Kaggle-format data set, and which of its terms may be used for what."""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nextterm.core import InputError, Terms
from nextterm.files import sha256
from nextterm.formats.kaggle import read_answers, read_rows
from nextterm.formats.programs import ProgramFile, read_programs

TABLE_ENDINGS = (".csv", ".csv.gz", ".csv.zip", ".zip")
FILE_NAMES = {
    "train": {f"train{ending}" for ending in TABLE_ENDINGS},
    "test": {f"test{ending}" for ending in TABLE_ENDINGS},
    "solution": {f"{stem}{ending}" for stem in ("solution", "solution_public") for ending in TABLE_ENDINGS},
    "programs": {f"loda-programs{ending}" for ending in ("", ".tar.xz", ".tar.gz", ".zip")},
}

# Training rows that are asked like test rows, to fit the ranker. Each part is taken from the end of what is
# left: at most this many rows, and at most this share of the file.
HELD_OUT = {"validation": (10_000, 1 / 8), "extra": (30_000, 3 / 8), "short": (15_000, 1 / 7)}
# The short rows stand for what people type: mostly 6 to 15 terms, sometimes fewer.
SHORT_LENGTHS = (*range(1, 16), *range(4, 16), *range(6, 16))
LOOK_ALIKE_SHARE = 0.05
_TELLING_TERMS = 6


def find_files(folder: Path) -> dict[str, Path]:
    """Whichever of the train, test, solution and programs files `folder` has."""
    found = {}
    for role, names in FILE_NAMES.items():
        paths = sorted(path for path in folder.glob("*") if path.name.lower() in names)
        if len(paths) > 1:
            raise InputError(f"{folder}: both {paths[0].name} and {paths[1].name} are there; keep one")
        if paths:
            found[role] = paths[0]
    return found


def find_kaggle_download(folder: Path) -> Path | None:
    """Kaggle's single download, as a zip of zips or as the folder that a browser has unpacked it to."""
    found = (
        path
        for path in folder.glob("integer-sequence-learning*")
        if path.suffix == ".zip" or find_files(path)
    )
    return max(found, key=lambda path: path.stat().st_mtime, default=None)


@dataclass(frozen=True)
class Part:
    """Rows to predict. Methods get `rows`; only scoring and the ranker's fitting read `answers`."""

    rows: dict[str, Terms]
    answers: dict[str, int]


class Benchmark:
    def __init__(self, folder: Path) -> None:
        self.files = find_files(folder)
        for role in ("train", "test"):
            if role not in self.files:
                raise InputError(f"{folder}: there is no {role}.csv, plain, zipped or gzipped")

    def _fingerprint(self, *roles: str) -> str:
        paths = [self.files[role] for role in roles if role in self.files]
        hashes = [sha256(path) if path.is_file() else "a folder of programs" for path in paths]
        return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]

    @cached_property
    def fingerprint(self) -> str:
        """Tells this data from any other, so that nothing made from one is used with another."""
        return self._fingerprint("train", "test", "programs")

    @cached_property
    def fingerprints_of_split(self) -> tuple[str, str]:
        """Weights that were fitted before the corpus was added belong to this split too."""
        return self.fingerprint, self._fingerprint("train", "test")

    @cached_property
    def train(self) -> dict[str, Terms]:
        return read_rows(self.files["train"])

    @cached_property
    def test(self) -> dict[str, Terms]:
        return read_rows(self.files["test"])

    def solution(self) -> dict[str, int]:
        """The known answers of test rows, for reporting only. Empty without a solution file."""
        if "solution" not in self.files:
            return {}
        answers = read_answers(self.files["solution"])
        if strays := answers.keys() - self.test.keys():
            raise InputError(f"{self.files['solution']}: the Id {min(strays)} is not a test row")
        return answers

    @cached_property
    def held_out(self) -> dict[str, Part]:
        ids, parts, lengths = list(self.train), {}, random.Random(0)
        for name, (most, share) in HELD_OUT.items():
            start = len(ids) - min(most, int(share * len(self.train)))
            ids, taken = ids[:start], ids[start:]
            part = parts[name] = Part({}, {})
            for key in taken:
                terms = self.train[key]
                shown = min(len(terms) - 1, lengths.choice(SHORT_LENGTHS) if name == "short" else len(terms))
                if shown:
                    part.rows[key], part.answers[key] = terms[:shown], terms[shown]
        return parts

    @property
    def held_out_to_score(self) -> tuple[str, ...]:
        """With no answers file, the validation rows stand in for the test rows."""
        return () if "solution" in self.files else ("validation",)

    def rows(self, part: str) -> dict[str, Terms]:
        return self.test if part == "test" else self.held_out[part].rows

    def whole_rows(self) -> list[Terms]:
        """The training rows that are not held out."""
        hidden = {key for part in self.held_out.values() for key in part.rows}
        return [terms for key, terms in self.train.items() if key not in hidden]

    def known(self, with_held_out: bool = False) -> Iterator[tuple[str, Terms]]:
        """What may be learnt from, by label. Held-out rows lack their answers unless asked for."""
        hidden = {} if with_held_out else {k: v for p in self.held_out.values() for k, v in p.rows.items()}
        for key, terms in self.train.items():
            yield f"train row {key}", hidden.get(key, terms)
        for key, terms in self.test.items():
            yield f"test row {key}", terms

    @cached_property
    def corpus(self) -> list[ProgramFile]:
        return list(read_programs(self.files["programs"])) if "programs" in self.files else []

    def programs(self, with_held_out: bool = False) -> list[ProgramFile]:
        """The LODA corpus, less the programs of test rows and, unless asked for, of held-out rows."""
        of_train = _owners(self.corpus, self.train)
        of_test = set(_owners(self.corpus, self.test))
        # A corpus that is cut for the benchmark has no test row's program, only those of a few look-alikes.
        left_out = of_test if len(of_test - of_train.keys()) > LOOK_ALIKE_SHARE * len(self.test) else set()
        if not with_held_out:
            hidden = {key for part in self.held_out.values() for key in part.rows}
            left_out |= {number for number, keys in of_train.items() if hidden.intersection(keys)}
        return [program for program in self.corpus if program.number not in left_out]


def _owners(programs: list[ProgramFile], rows: dict[str, Terms]) -> dict[int, list[str]]:
    """For each program that may be that of some rows, their Ids. Rows carry no A-number to go by.

    It may be if the two agree as far as both go, and for a short row, if it lists few terms too.
    """
    by_start: dict[Terms, list[str]] = {}
    for key, terms in rows.items():
        by_start.setdefault(terms[:_TELLING_TERMS], []).append(key)
    owners = {}
    for program in programs:
        listed = program.listed_terms
        starts = {
            listed[:count] for count in range(min(len(listed) // 3 + 1, _TELLING_TERMS), _TELLING_TERMS + 1)
        }
        alike = [key for start in starts for key in by_start.get(start, ())]
        if keys := [key for key in alike if rows[key][: len(listed)] == listed[: len(rows[key])]]:
            owners[program.number] = keys
    return owners
