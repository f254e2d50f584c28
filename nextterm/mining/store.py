"""Found programs, and the finished chunks of unfinished runs, in one SQLite file that a kill leaves whole."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from nextterm.core import InputError, Terms
from nextterm.formats.terms import join_terms
from nextterm.locking import locked
from nextterm.mining.found import ROLES, Found, Haul

FORMAT = 1
Overwrite = Literal["none", "auto", "all"]

_TABLES = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS programs (terms TEXT, role TEXT, run TEXT, found TEXT, PRIMARY KEY (terms, role));
    CREATE TABLE IF NOT EXISTS chunks (run TEXT, chunk TEXT, haul TEXT, PRIMARY KEY (run, chunk));
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


def _digest(terms: Terms) -> str:
    return hashlib.sha256(join_terms(terms).encode()).hexdigest()[:32]


def _haul(stored: dict[str, Any]) -> Haul:
    return Haul(
        {int(row): [Found(**each) for each in some] for row, some in stored["found"].items()},
        {int(row): (depth, line) for row, (depth, line) in stored["near_misses"].items()},
        {int(row): count for row, count in stored["failures"].items()},
        {int(row): lines for row, lines in stored["translations"].items()},
        stored["cpu_seconds"],
    )


class Store:
    """A row is known by its terms, as Ids differ between files."""

    def __init__(self, path: Path, database: sqlite3.Connection, overwrite: Overwrite) -> None:
        self._path, self._database, self._overwrite = path, database, overwrite
        self._runs: set[str] = set()

    def _kept(self, terms: Terms) -> dict[str, tuple[str, Found]]:
        rows = self._database.execute(
            "SELECT role, run, found FROM programs WHERE terms = ?", [_digest(terms)]
        )
        try:
            return {role: (run, Found(**json.loads(found))) for role, run, found in rows}
        except ValueError, TypeError:
            raise sqlite3.DatabaseError("a program in it is damaged") from None

    def programs(self, terms: Terms) -> dict[str, Found]:
        """By role: the shortest and the fastest, or none."""
        return {role: found for role, (_, found) in self._kept(terms).items()}

    def finished(self, run: str, chunk: str) -> Haul | None:
        self._runs.add(run)
        query = "SELECT haul FROM chunks WHERE run = ? AND chunk = ?"
        for (text,) in self._database.execute(query, [run, chunk]).fetchall():
            with suppress(ValueError, KeyError, TypeError, AttributeError):  # a damaged chunk is done again
                return _haul(json.loads(text))
        return None

    def add(self, run: str, chunk: str, haul: Haul, rows: Mapping[int, Terms]) -> None:
        """The policy is for programs of earlier runs. Within a run the better program always wins."""
        with locked(self._path), self._database as database:
            database.execute("REPLACE INTO chunks VALUES (?, ?, ?)", [run, chunk, json.dumps(asdict(haul))])
            for row, found in haul.found.items():
                kept = self._kept(rows[row])
                for role, order in ROLES.items():
                    best = min(found, key=order)
                    if role in kept:
                        policy = "auto" if kept[role][0] == run else self._overwrite
                        if policy == "none" or (policy == "auto" and order(best) >= order(kept[role][1])):
                            continue
                    values = [_digest(rows[row]), role, run, json.dumps(asdict(best))]
                    database.execute("REPLACE INTO programs VALUES (?, ?, ?, ?)", values)

    def end(self) -> None:
        """Forgets the chunks of the runs that were made through this object."""
        if self._runs:
            with locked(self._path), self._database as database:
                database.executemany("DELETE FROM chunks WHERE run = ?", [[run] for run in self._runs])


def _is_empty(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT name FROM sqlite_master").fetchall()


def _is_sound(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError, ValueError, TypeError), closing(sqlite3.connect(path)) as database:
        for (found,) in database.execute("SELECT found FROM programs"):
            Found(**json.loads(found))
        return database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    return False


def open_state(path: Path) -> AbstractContextManager[Store]:
    """A store that only serves to resume one run, so that a damaged one is begun again."""
    if path.exists() and not _is_sound(path):
        path.unlink()
    return open_store(path)


@contextmanager
def open_store(path: Path, overwrite: Overwrite = "auto") -> Iterator[Store]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            if _is_empty(database):
                with locked(path):
                    database.executescript(_TABLES)
            if database.execute("PRAGMA user_version").fetchone() != (FORMAT,):
                raise InputError(f"{path}: is not a store of programs in format {FORMAT}")
            yield Store(path, database, overwrite)
    except sqlite3.Error as error:
        raise InputError(f"{path}: the store of programs cannot be used: {error}") from None
