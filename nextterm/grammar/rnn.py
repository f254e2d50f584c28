"""A walker that learns: a GRU over the choices, trained to imitate the best strings so far."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from nextterm.grammar.network import Policy
from nextterm.grammar.rules import Grammar, GrammarError
from nextterm.grammar.walkers import Walker
from nextterm.grammar.walks import Derivation, Walk

ELITE = 16  # the best strings, which are imitated
RANK_WEIGHT = 0.8  # of each of them, against the one before
VARIATIONS = 0.75  # the share of samples that follow one of the best strings, but for a few choices
REDRAWN = 2.5  # so many of its choices, on average
FITTING_BATCH, FITTING_SPREAD = 64, 0.02


class _Decision(NamedTuple):
    slot: int
    token: int
    open: list[int]
    choice: Any  # a typed terminal's value is finer than its token


class RnnWalker(Walker):
    """Starts out choosing at random. `fit` teaches it example strings, and `learn` scores.

    `exploration` is the share of each choice that `learn` keeps spread over all that is open.
    """

    def __init__(
        self,
        grammar: Grammar,
        min_depth: int = 1,
        max_depth: int = 10,
        random_state: int = 0,
        max_choices: int = 500,
        *,
        units: int = 32,
        batch_size: int = 8,
        learning_rate: float = 0.02,
        exploration: float = 0.2,
    ) -> None:
        if min(units, batch_size) < 1 or learning_rate <= 0 or not 0 < exploration <= 1:
            raise GrammarError("units, batch_size and learning_rate must be positive, exploration in (0, 1]")

        # A token is an alternative of a rule or a bin of a typed terminal.
        widths = {name: len(rows) for name, rows in grammar.rules.items()}
        widths |= {name: kind.bins for name, kind in grammar.types.items()}
        self._first_token = dict(zip(widths, accumulate(widths.values(), initial=0)))
        self._tokens = sum(widths.values())
        self._new_policy = partial(Policy, self._tokens, grammar.slots, units, learning_rate)
        self.batch_size, self.exploration = batch_size, exploration
        super().__init__(grammar, min_depth, max_depth, random_state, max_choices)

    def reset(self, random_state: int = 0) -> None:
        super().reset(random_state)
        self._noise = np.random.default_rng(self.chance.getrandbits(64))
        self._policy = self._new_policy(self._noise)
        self._elite: list[tuple[float, Derivation]] = []

    def _open_tokens(self, walk: Walk) -> list[int]:
        kind = self.grammar.types.get(walk.use.name)
        first = self._first_token[walk.use.name]
        return [first + option for option in (range(kind.bins) if kind else self.space.options(walk))]

    def _take(self, walk: Walk, token: int) -> Walk:
        kind, option = self.grammar.types.get(walk.use.name), token - self._first_token[walk.use.name]
        return self.space.choose(walk, kind.draw(self.chance, option) if kind else option)

    def _to_next_decision(self, walk: Walk) -> tuple[Walk, list[int]]:
        """The network is not asked where there is one way to go."""
        while walk.pending:
            if len(tokens := self._open_tokens(walk)) > 1:
                return walk, tokens
            walk = self._take(walk, tokens[0])
        return walk, []

    def _pattern(self) -> dict[int, list[_Decision | None]]:
        """By slot, a good string's decisions from the last back, with None for those that the network redraws."""
        pattern: dict[int, list[_Decision | None]] = {}
        if self._elite and self.chance.random() < VARIATIONS:
            _, parent = self._elite[min(self.chance.randrange(len(self._elite)) for _ in range(8))]
            decisions = self._decisions(parent)
            for decision in reversed(decisions):
                is_kept = self.chance.random() * len(decisions) > REDRAWN
                pattern.setdefault(decision.slot, []).append(decision if is_kept else None)
        return pattern

    def sample(self, count: int) -> list[Derivation]:
        walks = [self._to_next_decision(self.space.begin())] * count
        patterns = [self._pattern() for _ in walks]
        previous, slots = np.full(count, self._tokens, np.int32), np.zeros(count, np.int32)
        state = np.zeros((count, self._policy.units), np.float32)
        while active := [at for at, (_, tokens) in enumerate(walks) if tokens]:
            slots[active] = [walks[at][0].use.slot for at in active]
            logits, state = self._policy.step(previous, slots, state)
            # The largest logit after Gumbel noise is a draw from the softmax.
            noisy = logits[active] + self._noise.gumbel(size=(len(active), self._tokens))
            for at, row in zip(active, noisy):
                walk, tokens = walks[at]
                kept = (patterns[at].get(walk.use.slot) or [None]).pop()
                if kept and kept.token in tokens:
                    previous[at], walk = kept.token, self.space.choose(walk, kept.choice)
                else:
                    previous[at] = token = tokens[row[tokens].argmax()]
                    walk = self._take(walk, token)
                walks[at] = self._to_next_decision(walk)
        return [walk.finished() for walk, _ in walks]

    def _decisions(self, derivation: Derivation) -> list[_Decision]:
        walk, decisions = self.space.begin(), []
        for choice in derivation.choices:
            kind, tokens = self.grammar.types.get(walk.use.name), self._open_tokens(walk)
            token = self._first_token[walk.use.name] + (kind.bin_of(choice) if kind else int(choice))
            if token not in tokens:
                raise GrammarError(f"{derivation.text!r} is outside the walker's limits")
            if len(tokens) > 1:
                decisions.append(_Decision(walk.use.slot, token, tokens, choice))
            walk = self.space.choose(walk, choice)
        return decisions

    def _imitate(
        self, examples: Sequence[list[_Decision]], weights: Iterable[float], steps: int, spread: float
    ) -> None:
        shape = (max(map(len, examples)) + 1, len(examples))
        previous, slots = np.full(shape, self._tokens, np.int32), np.zeros(shape, np.int32)
        targets = np.zeros((*shape, self._tokens), np.float32)
        for row, (decisions, weight) in enumerate(zip(examples, weights)):
            for time, decision in enumerate(decisions):
                previous[time + 1, row], slots[time, row] = decision.token, decision.slot
                targets[time, row, decision.open] = weight * spread / len(decision.open)
                targets[time, row, decision.token] += weight * (1 - spread)
        for _ in range(steps):
            self._policy.train(previous, slots, targets)

    def fit(self, examples: Iterable[Derivation | str], epochs: int = 30) -> RnnWalker:
        """Raises the likelihood of the examples, which must be strings of the grammar."""
        lessons = [self._decisions(self.parse(each) if isinstance(each, str) else each) for each in examples]
        if not lessons:
            raise GrammarError("there are no examples to fit")
        steps = 4 if len(lessons) <= FITTING_BATCH else 1  # a few examples make too short an epoch
        for _ in range(epochs):
            self.chance.shuffle(lessons)
            for start in range(0, len(lessons), FITTING_BATCH):
                self._imitate(
                    lessons[start : start + FITTING_BATCH], [1.0] * FITTING_BATCH, steps, FITTING_SPREAD
                )
        return self

    def learn(self, derivations: Sequence[Derivation], scores: Sequence[float]) -> None:
        """Only the order of the scores counts, so they need no scaling."""
        scored = [pair for pair in zip(scores, derivations) if pair[0] > -math.inf] + self._elite
        # Strings with one score mostly say one thing, and would crowd out the rest. The shortest stays.
        by_score = dict(sorted(scored, key=lambda pair: (-pair[0], -len(pair[1].choices))))
        self._elite = list(by_score.items())[:ELITE]
        if len(self._elite) > 1:
            examples = [self._decisions(derivation) for _, derivation in self._elite]
            self._imitate(examples, [RANK_WEIGHT**rank for rank in range(ELITE)], 1, self.exploration)
