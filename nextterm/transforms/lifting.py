"""Transforms in a row, and rules for a sequence made from rules for its images."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count as naturals

from nextterm.core import Language, Rule, Terms
from nextterm.streams import stream_of
from nextterm.transforms.base import Transform, bracketed, definition, shifted, while_known
from nextterm.transforms.selections import Section

_NAME_IN_TEXT = r"\b{}(?=\()"
_NAME_IN_CODE = r"\b{}\b"


def _unused_names(pattern: str, *texts: str) -> Iterator[str]:
    for round_number in naturals():
        for letter in "bcuvw":
            name = f"{letter}{round_number or ''}"
            if not any(re.search(pattern.format(name), text) for text in texts):
                yield name


def _renamed(pattern: str, text: str, old: str, new: str) -> str:
    return re.sub(pattern.format(old), new, text)


def _program(language: Language, *parts: str) -> str:
    return ("\n\n\n" if language == "python" else "\n").join(part.rstrip() for part in parts) + "\n"


def _joined(statement: str, about_image: str) -> str:
    """Joins "b(n) = ..." to a text that calls b by the name a."""
    name = next(_unused_names(_NAME_IN_TEXT, about_image))
    return (
        f"with {_renamed(_NAME_IN_TEXT, statement, 'b', name)}: "
        f"{_renamed(_NAME_IN_TEXT, about_image, 'a', name)}"
    )


@dataclass(frozen=True)
class Chain(Transform):
    """`first`, then `second` on its image."""

    first: Transform
    second: Transform

    def apply(self, terms: Terms) -> Terms | None:
        middle = self.first.apply(terms)
        return self.second.apply(middle) if middle else None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        middle = self.first.apply(terms)
        return self.first.restore(terms, self.second.restore(middle, continuation)) if middle else []

    def needed(self, count: int) -> int:
        return self.second.needed(self.first.needed(count))

    def image_offset(self, offset: int) -> int:
        return self.second.image_offset(self.first.image_offset(offset))

    def describe(self, offset: int = 0) -> str:
        first, second = self.first.describe(offset), self.second.describe(self.first.image_offset(offset))
        middle = next(_unused_names(_NAME_IN_TEXT, first, second))
        return (
            f"{_renamed(_NAME_IN_TEXT, first, 'b', middle)}, {_renamed(_NAME_IN_TEXT, second, 'a', middle)}"
        )


@dataclass(frozen=True)
class Lifted(Rule):
    """A rule for `terms`, given that `inner` is a rule for their image. `lift` also handles chains."""

    transform: Transform
    terms: Terms
    inner: Rule

    def extend(self, count: int) -> list[int]:
        return self.transform.restore(self.terms, self.inner.extend(self.transform.needed(count)))[:count]

    def stream(self, count: int) -> Iterator[int]:
        return self.transform.restoring(self.terms, self.inner, count)

    def describe(self, offset: int = 0) -> str:
        inner = self.inner.describe(self.transform.image_offset(offset))
        return _joined(self.transform.describe(offset), inner)

    def code(self, language: Language, offset: int = 0) -> str | None:
        main = self.transform.inverse_program(language, self.terms, offset)
        inner = main and self.inner.code(language, self.transform.image_offset(offset))
        if not main or not inner:
            return None
        name = next(_unused_names(_NAME_IN_CODE, inner))
        helper = _renamed(_NAME_IN_CODE, inner, "a", name)
        return _program(language, helper, re.sub(r"\bb(?=\b|_)", name, main))


def lift(transform: Transform, terms: Terms, inner: Rule) -> Rule:
    """The rule for `terms` that follows from `inner`, a rule for their image under `transform`."""
    if isinstance(transform, Chain):
        middle = transform.first.apply(terms)
        assert middle is not None, "the chain does not apply to these terms"
        return lift(transform.first, terms, lift(transform.second, middle, inner))
    return Lifted(transform, terms, inner)


@dataclass(frozen=True)
class Interleaved(Rule):
    """A rule for `length` terms, where parts[i] is a rule for terms[i::len(parts)]."""

    length: int
    parts: tuple[Rule, ...]

    def _merged(self, count: int, continuation: Callable[[Rule, int], Iterable[int]]) -> Iterator[int]:
        step = len(self.parts)
        parts = [iter(continuation(part, count // step + 1)) for part in self.parts]
        return while_known(next(parts[(self.length + ahead) % step], None) for ahead in range(count))

    def extend(self, count: int) -> list[int]:
        return list(self._merged(count, lambda part, share: part.extend(share)))

    def stream(self, count: int) -> Iterator[int]:
        return self._merged(count, stream_of)

    def describe(self, offset: int = 0) -> str:
        return "; ".join(
            _joined(Section(len(self.parts), start).describe(offset), part.describe(0))
            for start, part in enumerate(self.parts)
        )

    def code(self, language: Language, offset: int = 0) -> str | None:
        codes = [code for part in self.parts if (code := part.code(language, 0))]
        if language == "loda" or len(codes) < len(self.parts):
            return None
        # Each part gets its own scope, since their helpers may share names.
        position, step = bracketed(shifted(-offset)), len(codes)
        names = [f"part{number}" for number in range(step)]
        while any(name in code for name in names for code in codes):
            names = [f"sub{name}" for name in names]
        helpers = [_prefixed(language, code, name) for code, name in zip(codes, names)]
        functions = ", ".join(f"{name}_a" for name in names)
        if language == "python":
            body = f"return [{functions}][{position} % {step}]({position} // {step})"
        else:
            body = f"[{functions}][{position}%{step}+1]({position}\\{step})"
        return _program(language, *helpers, definition(language, body))


def _prefixed(language: Language, code: str, prefix: str) -> str:
    """`code` with a prefix on every name that it defines at its top level."""
    pattern = r"^(?:def (\w+)|(\w+)(?:: [^=\n]+)? =)" if language == "python" else r"^(\w+)(\(.*?\))? *=(?!=)"
    found = re.findall(pattern, code, re.MULTILINE)
    for name in sorted({"a", *(first or second for first, second in found)}):
        code = re.sub(rf"(?<![.\w]){name}\b", f"{prefix}_{name}", code)
    return code
