"""Continues a rule by many terms, within limits on time and memory."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice
from math import log10
from typing import Any, Literal, NamedTuple, Protocol

from nextterm.core import InputError, Language, Number
from nextterm.long_integers import LowestTerms, in_decimal
from nextterm.progress import note
from nextterm.streams import LARGEST_TERM_BITS, bits_in, stream_of

Stop = Literal["time", "memory", "interrupted", "rule"]  # the last: it determines no more at a bearable cost

SECONDS = 20.0
MOST_DIGITS = 200_000_000  # in all the terms of an answer
WORKING_MEMORY = 1 << 30  # bytes
_PATIENCE, _BETWEEN_NOTES = 1.5, 3.0  # seconds
_SHORT = 1 << 512
_BATCHES = 100  # a batch holds at most this part of the terms before it, which is all that a stop can lose


class Continuation(Protocol):
    """A `Rule`, or its like for fractions."""

    def extend(self, count: int) -> Sequence[Number]: ...

    def describe(self, offset: int = 0) -> str: ...

    def code(self, language: Language, offset: int = 0) -> str | None: ...

    def row_lengths(self, count: int) -> list[int] | None: ...


class Continued(NamedTuple):
    terms: list[Number]
    stopped: Stop | None = None  # None if there are all, or the rule gives no more


@dataclass
class Budget:
    """What is left for the continuations of one answer."""

    seconds: float = SECONDS
    for_print: bool = False  # writing terms in decimal can cost more than finding them, so it is bounded too
    bits: float = MOST_DIGITS / log10(2)
    interrupted: bool = False  # a signal handler may set it at any time

    def __post_init__(self) -> None:
        if not self.seconds > 0:
            raise InputError("the limit on time must be more than 0 seconds")


class _Written(list[Number]):
    """Terms that come with their texts."""

    def __init__(self) -> None:
        self.texts: list[str] = []


def texts_of(terms: Sequence[Number]) -> list[str]:
    if isinstance(terms, _Written):
        return terms.texts
    is_short = set(map(type, terms)) == {int} and -_SHORT < min(terms) <= max(terms) < _SHORT
    return list(map(str if is_short else in_decimal, terms))


class _Batch(NamedTuple):
    terms: list[Any]  # integers, or for fractions their `LowestTerms`
    texts: list[str]
    has_fractions: bool
    is_full: bool  # the limit on size was reached


def _batches(rule: Continuation, count: int, budget: Budget) -> Iterator[_Batch]:
    stream, left, number = stream_of(rule, count), int(budget.bits), 0
    while True:
        terms, is_full, length = list[Any](), False, 1 + number // _BATCHES
        for term in islice(stream, length):
            left -= (size := term.bit_length() if type(term) is int else bits_in(term))
            if is_full := size > LARGEST_TERM_BITS or left < 0:
                break
            terms.append(term)
        number += len(terms)
        texts = texts_of(terms) if budget.for_print else []
        if has_fractions := Fraction in set(map(type, terms)):
            terms = [
                each if isinstance(each, int) else LowestTerms(*each.as_integer_ratio()) for each in terms
            ]
        yield _Batch(terms, texts, has_fractions, is_full)
        if len(terms) < length:
            return


def _unpacked(term: Any) -> Number:
    return term if isinstance(term, int) else Fraction(term)


def _running(
    rule: Continuation, count: int, budget: Budget
) -> AbstractContextManager[Iterator[_Batch | None]]:
    produce = partial(_batches, rule, count, budget)
    if not hasattr(os, "fork"):
        return nullcontext(produce())  # so on Windows, the limits are checked between terms only
    from nextterm.watchdog import watched

    return watched(produce, budget.seconds, WORKING_MEMORY)


def _gather(rule: Continuation, count: int, budget: Budget, found: list[_Batch]) -> Stop | None:
    started, next_note, number = time.monotonic(), _PATIENCE, 0
    with _running(rule, count, budget) as batches:
        for batch in batches:
            if batch:
                found.append(batch)
                number += len(batch.terms)
                if batch.is_full or number == count:
                    return "memory" if batch.is_full else None
            if budget.interrupted:
                return "interrupted"
            if (elapsed := time.monotonic() - started) > budget.seconds:
                return "time"
            if elapsed > next_note:
                note(f"Continuing: {number:,} of {count:,} terms... (Ctrl-C gives those so far)")
                next_note = elapsed + _BETWEEN_NOTES
    return None


def continued(rule: Continuation, count: int, budget: Budget | None = None) -> Continued:
    """As many of `count` terms as the budget allows, which is charged the time. Ctrl-C gives those so far."""
    budget, started, found = budget or Budget(), time.monotonic(), list[_Batch]()
    if budget.interrupted or budget.seconds <= 0:
        return Continued([], "interrupted" if budget.interrupted else "time")
    try:
        stopped = _gather(rule, count, budget, found)
    except MemoryError:
        stopped = "memory"
    except KeyboardInterrupt:
        stopped, budget.interrupted = "interrupted", True
    terms = _Written() if budget.for_print else list[Number]()
    for batch in found:
        terms += map(_unpacked, batch.terms) if batch.has_fractions else batch.terms
        if isinstance(terms, _Written):
            terms.texts += batch.texts
    budget.seconds -= time.monotonic() - started
    return Continued(terms, stopped)
