"""Found programs in a form that LODA's own tools can run: with no call that only nextterm could answer."""

import ast
from functools import cached_property

from nextterm.core import InputError
from nextterm.loda.compiler import Compiler, Operand
from nextterm.loda.kernel.codes import Mode, Op
from nextterm.loda.library import Library
from nextterm.loda.machine import Machine
from nextterm.loda.program import Instruction, Program
from nextterm.loda.substitutes import SUBSTITUTES, substitute
from nextterm.mining.corpus import Corpus
from nextterm.mining.matchers import first_free_cell


class Porter:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._missing = corpus, SUBSTITUTES.keys() - corpus.places.keys()

    def _published(self, number: int) -> Program | None:
        if number in self._missing:
            raise InputError("has no program")
        return self._corpus.find(number)

    @cached_property
    def _machines(self) -> list[Machine]:
        """Ours, and one that knows only what LODA's repository has."""
        return [Machine(Library(source, classics=True)) for source in (self._corpus.find, self._published)]

    def _calls_missing(self, row: Instruction) -> bool:
        return (row.op, row.source_mode) == (Op.SEQ, Mode.CONSTANT) and row.source in self._missing

    def _written_out(self, program: Program) -> Program:
        compiler = Compiler(first_free_cell(program), {})
        for row in program.instructions():
            if not self._calls_missing(row):
                compiler.rows.append(row)
                continue
            with compiler.scope():
                compiler.functions = {"callee": substitute(row.source)}
                target = compiler.names["n"] = Operand(row.target_mode, row.target)
                compiler.call(target, "callee", [ast.Name("n")])
        return Program.of(compiler.rows, program.offset)

    def portable(self, program: Program, count: int) -> Program | None:
        """A program with the same first `count` terms within LODA's limits, or None if there is none."""
        calls = (row for row in program.instructions() if row.op == Op.SEQ)
        if not any(row.source_mode != Mode.CONSTANT or self._calls_missing(row) for row in calls):
            return program
        (ours, theirs), written = self._machines, self._written_out(program)
        terms = ours.evaluate(program, count).terms
        return written if len(terms) == count and theirs.evaluate(written, count).terms == terms else None
