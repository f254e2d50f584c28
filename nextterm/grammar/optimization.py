"""The loop that draws strings from a walker, scores them and tells the walker."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from nextterm.grammar.exhaustive import shortest_first
from nextterm.grammar.rules import GrammarError
from nextterm.grammar.walkers import Walker
from nextterm.grammar.walks import Derivation

PATIENCE = 200  # draws in a row without a new string, after which the shortest new one is taken


@dataclass
class Trials:
    """What was evaluated, in order. It unpacks as `strings, scores`.

    An evaluation that raised, or gave NaN, has the worst infinite score and an entry in `errors`.
    """

    maximize: bool
    strings: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[list[Any]]:
        return iter((self.strings, self.scores))

    @property
    def best(self) -> tuple[str, float]:
        """The first string with the best score, and that score."""
        scored = [pair for pair in zip(self.strings, self.scores) if pair[0] not in self.errors]
        if not scored:
            cause = "".join(f"; the first gave {error}" for error in list(self.errors.values())[:1])
            raise GrammarError(f"no evaluation succeeded{cause}")
        return (max if self.maximize else min)(scored, key=lambda pair: pair[1])

    def record(self, text: str, evaluate: Callable[[str], float]) -> float:
        try:
            score = float(evaluate(text))
            if math.isnan(score):
                raise ValueError("the score is NaN")
        except Exception as error:
            score = -math.inf if self.maximize else math.inf
            self.errors[text] = f"{type(error).__name__}: {error}"
        self.strings.append(text)
        self.scores.append(score)
        return score


def _new_strings(walker: Walker) -> Iterator[list[Derivation]]:
    """Batches of strings that were not given before, until the language is used up."""
    seen: set[str] = set()
    unseen = (each for each in shortest_first(walker.space) if each.text not in seen)
    while True:
        batch: list[Derivation] = []
        repeats = 0
        while len(batch) < walker.batch_size and repeats < PATIENCE:
            repeats += walker.batch_size
            for derivation in walker.sample(walker.batch_size):
                if derivation.text not in seen:
                    seen.add(derivation.text)
                    batch.append(derivation)
                    repeats = 0
        if not batch:
            if (last_resort := next(unseen, None)) is None:
                return
            seen.add(last_resort.text)
            batch.append(last_resort)
        yield batch


def optimize(
    evaluate: Callable[[str], float],
    walker: Walker,
    nb_iter: int = 10,
    maximize: bool = True,
    progress: bool = True,
) -> Trials:
    """Evaluates `nb_iter` different strings, or all of them if the language has fewer."""
    from nextterm.progress import progress_bar

    if nb_iter < 0:
        raise GrammarError("nb_iter must not be negative")
    trials, sign, best = Trials(maximize), 1 if maximize else -1, -math.inf
    batches = _new_strings(walker)
    with progress_bar() as bar:
        task = bar.add_task("searching", total=nb_iter, visible=progress)
        while (left := nb_iter - len(trials.strings)) and (batch := next(batches, [])[:left]):
            gains = []
            for derivation in batch:
                gains.append(sign * trials.record(derivation.text, evaluate))
                best = max(best, gains[-1])
                bar.update(task, advance=1, description=f"best {sign * best:.6g}")
            walker.learn(batch, gains)
    return trials
