"""For formulas too long to enumerate: genetic programming, fed by the grammar's walkers."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from nextterm.formula.expression import Expression, Node, bits, node, parts, size, values_over
from nextterm.formula.findings import Findings
from nextterm.formula.screening import Lead, misfits
from nextterm.grammar import Int, RandomWalker, RnnWalker, Walker, build, build_grammar

POPULATION, TOURNAMENT, NEWCOMERS = 300, 4, 32
WALKER_DEPTH = 7


def _replaced(expression: Expression, place: int, graft: Expression) -> Expression:
    """The expression with `graft` for the part that `parts` gives at this place."""
    if place == 0 or not isinstance(expression, Node):
        return graft
    arguments, place = [], place - 1
    for argument in expression.arguments:
        length = size(argument)
        arguments.append(_replaced(argument, place, graft) if 0 <= place < length else argument)
        place -= length
    return node(expression.operation, *arguments)


class Evolution:
    """An expression's fitness is the error of its best a*g + b, with a charge for its length."""

    def __init__(
        self, findings: Findings, ancestors: Sequence[Expression], seed: int, learning: bool
    ) -> None:
        self.findings, self.chance = findings, random.Random(seed)
        examples = findings.examples
        self._columns, self._bounds = examples.columns[:, examples.screened], examples.screens()[-1]
        self._targets = examples.targets[examples.screened]
        # The grammar has names of its own, since the user's may clash with each other.
        self._names = {f"f{at}": partial(node, each) for at, each in enumerate(findings.operations)}
        calls = [
            f'("f{at}(" ' + ' "," '.join(["term"] * each.arity) + ' ")")'
            for at, each in enumerate(findings.operations)
        ]
        self._variables = {f"x{each.column}": each for each in examples.variables}
        variables = " / ".join(f'"{name}"' for name in self._variables)
        rules = f"call = {' / '.join(calls)}\nterm = call / variable / number\nvariable = {variables}"
        grammar = build_grammar(rules, types={"number": Int(1, 10)})
        self._walker: Walker = (RnnWalker if learning else RandomWalker)(grammar, 1, WALKER_DEPTH, seed)
        self._population = {each: self._cost(each) for each in ancestors}

    def _cost(self, expression: Expression) -> float:
        if size(expression) > self.findings.max_size:
            return math.inf
        values = values_over(expression, self._columns)[None]
        error = misfits(values, self._targets - self._room(), self._targets + self._room())[0]
        if error < 1e-3 and misfits(values, self._bounds.low, self._bounds.high)[0] <= 1:
            self.findings.follow(Lead((), (expression,)))
        return len(self._targets) / 2 * math.log2(error + 1e-24) + bits(expression) / 3

    def _room(self) -> float:
        return float(np.ptp(self._targets)) or 1.0

    def _child(self, ranked: list[Expression], newcomers: list[Expression]) -> Expression:
        chance = self.chance

        def parent() -> Expression:
            return ranked[min(chance.randrange(len(ranked)) for _ in range(TOURNAMENT))]

        mother = parent()
        place, part = chance.choice(list(enumerate(parts(mother))))
        donor = chance.choice(list(parts(parent() if chance.random() < 0.5 else chance.choice(newcomers))))
        way = chance.random()
        if isinstance(part, int | float) and way < 0.5:
            donor = (
                part + chance.choice((-1, 1))
                if way < 0.25
                else round(part * chance.lognormvariate(0, 0.2), 2)
            )
        elif way > 0.6:
            # Operations are listed with the commonest first.
            operation = chance.choice(self.findings.operations[: 4 if way > 0.75 else None])
            donor = node(operation, *chance.sample([part] + [donor] * (operation.arity - 1), operation.arity))
        return _replaced(mother, place, donor)

    def generations(self) -> Iterator[None]:
        """Runs for as long as it is iterated, and yields often."""
        while True:
            derivations = self._walker.sample(NEWCOMERS)
            newcomers = [build(each, self._names | self._variables) for each in derivations]
            costs = [self._cost(each) for each in newcomers]
            self._walker.learn(derivations, [-cost for cost in costs])
            self._population |= dict(zip(newcomers, costs))
            # One survivor for each cost keeps the population varied.
            by_cost = {round(cost, 6): each for each, cost in self._population.items()}
            ranked = [by_cost[cost] for cost in sorted(by_cost)[:POPULATION]]
            self._population = {each: self._population[each] for each in ranked}
            self.findings.approximate(ranked[0])
            for _ in range(POPULATION):
                child = self._child(ranked, newcomers)
                if child not in self._population:
                    self._population[child] = self._cost(child)
                yield
