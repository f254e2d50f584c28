"""Defines a small language by a context-free grammar, and searches it for the string with the best score.

>>> grammar = build_grammar('sum = digit ("+" digit)?', types={"digit": Int(1, 3)})
>>> optimize(build, ExhaustiveWalker(grammar), nb_iter=100).best
('3+3', 6.0)
"""

from nextterm.grammar.exhaustive import ExhaustiveWalker
from nextterm.grammar.notation import build_grammar
from nextterm.grammar.objects import build
from nextterm.grammar.optimization import Trials, optimize
from nextterm.grammar.rnn import RnnWalker
from nextterm.grammar.rules import Grammar, GrammarError
from nextterm.grammar.terminals import Float, Int
from nextterm.grammar.walkers import RandomWalker, Walker
from nextterm.grammar.walks import Derivation

__all__ = [
    "Derivation",
    "ExhaustiveWalker",
    "Float",
    "Grammar",
    "GrammarError",
    "Int",
    "RandomWalker",
    "RnnWalker",
    "Trials",
    "Walker",
    "build",
    "build_grammar",
    "optimize",
]
