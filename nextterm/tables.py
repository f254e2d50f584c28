"""Predicts many rows: shard by shard with the methods that take each row alone, then by mining for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nextterm.choices import Choice
from nextterm.core import Candidate, Effort, Terms
from nextterm.predictor import Proposals, predict_rows
from nextterm.shards import Workers

Map = Callable[[Callable[[Any], Any], Sequence[Any], str], list[Any]]  # as `Workers.map`
Row = tuple[Terms, Any]  # the terms, and whatever else it takes to present the answer

# A smaller shard does not repay starting a worker, and a larger one leaves a core idle at the end. The size does
# not depend on the workers, as the last bits of a network's output depend on the batch.
_SHARD_ROWS, _SHARDS = (125, 1000), 32
_SURE = 0.9  # no program is sought for a row whose first choice is this likely


def _in_shards[Item](items: Sequence[Item]) -> list[Sequence[Item]]:
    size = min(max(-(-len(items) // _SHARDS), _SHARD_ROWS[0]), _SHARD_ROWS[1])
    return [items[start : start + size] for start in range(0, len(items), size)]


@dataclass(frozen=True)
class TablePredictor:
    methods: Sequence[str]
    effort: Effort
    index: Path
    present: Callable[[list[Choice], Any], Any]  # turns a row's choices into its answer

    def _answers(self, rows: Sequence[Row], given: Sequence[Proposals] = ()) -> list[tuple[Any, bool]]:
        """Each row's answer, and whether it is sure."""
        methods = [name for name in self.methods if name != "program"]
        choices = predict_rows([terms for terms, _ in rows], methods, self.effort, self.index, given)
        return [
            (self.present(each, row[1]), each[0].probability >= _SURE) for each, row in zip(choices, rows)
        ]

    def _with_programs(self, pairs: Sequence[tuple[Row, list[Candidate]]]) -> list[tuple[Any, bool]]:
        return self._answers([row for row, _ in pairs], [{"program": found} for _, found in pairs])

    def answers(self, rows: Sequence[Row], workers: Workers, run: Map, mining_state: Path) -> list[Any]:
        first = [each for shard in run(self._answers, _in_shards(rows), "predicting") for each in shard]
        answers = [answer for answer, _ in first]
        if "program" in self.methods and (
            unsettled := [at for at, (_, done) in enumerate(first) if not done]
        ):
            from nextterm.methods import program

            miner = program.load(self.effort, self.index)
            candidates, _ = miner.search([rows[at][0] for at in unsettled], workers, mining_state)
            # Few rows get a program, so asking the others about them again is cheaper than keeping what they said.
            found = {at: (rows[at], some) for at, some in zip(unsettled, candidates) if some}
            again = run(self._with_programs, _in_shards(list(found.values())), "ranking with programs")
            for at, (answer, _) in zip(found, (each for shard in again for each in shard)):
                answers[at] = answer
        return answers
