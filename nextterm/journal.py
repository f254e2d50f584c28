"""Keeps the results of finished shards, so that a killed run goes on where it was."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nextterm.files import write_text
from nextterm.shards import Workers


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
        waiting = [at for at, path in enumerate(paths) if not path.exists()]
        for at, result in workers.each(function, [shards[at] for at in waiting], label):
            write_text(paths[waiting[at]], json.dumps(result))
        return [json.loads(path.read_text(encoding="utf-8")) for path in paths]
