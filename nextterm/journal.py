"""Keeps the results of finished shards, so that a killed run goes on where it was."""

import hashlib
import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nextterm.files import write_text
from nextterm.shards import Workers

_FORMAT = 2


def _record(result: Any) -> str:
    return json.dumps({"format": _FORMAT, "crc32": zlib.crc32(json.dumps(result).encode()), "result": result})


def _whole_results(paths: Sequence[Path]) -> dict[int, Any]:
    """By place. A file that is missing, cut or altered gives none."""
    results = {}
    for at, path in enumerate(paths):
        with suppress(OSError, ValueError, KeyError, TypeError):
            text = path.read_text(encoding="utf-8")
            if _record(result := json.loads(text)["result"]) == text:
                results[at] = result
    return results


@dataclass(frozen=True)
class Journal:
    """A result is filed under a hash of `settings` and of its shard, so no other run can take it for its own."""

    folder: Path
    settings: str

    def map[Shard](
        self, workers: Workers, function: Callable[[Shard], Any], shards: Sequence[Shard], label: str
    ) -> list[Any]:
        """A shard's `repr` must say all of it, and results must be JSON."""
        names = (hashlib.sha256(repr((self.settings, label, shard)).encode()).hexdigest() for shard in shards)
        paths = [self.folder / f"{name[:32]}.json" for name in names]
        results = _whole_results(paths)
        waiting = [at for at in range(len(shards)) if at not in results]
        for at, result in workers.each(function, [shards[at] for at in waiting], label):
            write_text(paths[waiting[at]], record := _record(result))
            results[waiting[at]] = json.loads(record)["result"]  # as a resumed run would have it
        return [results[at] for at in range(len(shards))]
