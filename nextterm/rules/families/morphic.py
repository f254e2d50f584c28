"""Fixed points of morphisms on a few letters, as the terms or as their differences."""

from collections.abc import Iterator
from dataclasses import dataclass

from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules.derived import derive
from nextterm.rules.evidence import information, propose
from nextterm.rules.notation import shifted
from nextterm.transforms import Differences

ORDER = 52

FEWEST_TERMS = 20
LONGEST_IMAGE = {2: 13, 3: 7, 4: 4, 5: 3}  # for each size of the alphabet
SEARCH_COST = 4.0
Morphism = dict[int, Terms]


@dataclass(frozen=True)
class FixedPoint(Rule):
    """The word that starts with the first key, whose image starts with it too and is longer."""

    images: Morphism
    length: int

    def extend(self, count: int) -> list[int]:
        word, read = list(next(iter(self.images.values()))), 1
        while len(word) < self.length + count:
            word += self.images[word[read]]
            read += 1
        return word[self.length : self.length + count]

    def describe(self, offset: int = 0) -> str:
        arrows = "; ".join(
            f"{letter} -> {','.join(map(str, image))}" for letter, image in self.images.items()
        )
        return f"a(n) lists the fixed point of the morphism {arrows}, from {next(iter(self.images))}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        images, first = {key: list(image) for key, image in self.images.items()}, next(iter(self.images))
        place = shifted("n", -offset)
        if language == "python":
            return (
                f"images = {images}\nword = [{first}]\n\n\ndef a(n):\n    while len(word) <= {place}:\n"
                f"        word[:] = [letter for old in word for letter in images[old]]\n    return word[{place}]\n"
            )
        rows = "; ".join(f"{letter}, {image}" for letter, image in images.items())
        grow = f"while(#word <= {place}, word=concat([mapget(images, old) | old <- word]))"
        program = f"images = Map([{rows}]);\nword = [{first}];\na(n) = {grow}; word[{place} + 1];\n"
        return program if language == "pari" else None


def _morphisms(word: Terms, images: Morphism, read: int, written: int, longest: int) -> Iterator[Morphism]:
    """The ways to complete `images`, given that word[:read] maps to word[:written]."""
    while written < len(word):
        if (image := images.get(word[read])) is None:
            for end in range(written + 1 + (read == 0), min(written + longest + 1, len(word))):
                yield from _morphisms(word, images | {word[read]: word[written:end]}, read + 1, end, longest)
            return
        if word[written : written + len(image)] != image[: len(word) - written]:
            return
        read, written = read + 1, written + len(image)
    yield images


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    for depth, word in enumerate((terms, Differences().apply(terms) or ())):
        letters = len(set(word))
        if len(word) >= FEWEST_TERMS and letters in LONGEST_IMAGE:
            found = [
                each for each in _morphisms(word, {}, 0, 0, LONGEST_IMAGE[letters]) if len(each) == letters
            ]
            for images in sorted(found, key=lambda each: sum(map(len, each.values())))[:1]:
                stated = sum(map(len, images.values()))
                size = SEARCH_COST + 3 * letters + information(word[:stated])
                rule: Rule = FixedPoint(images, len(word))
                rule = derive(Differences(), terms, rule) if depth else rule
                score = information(word) - size
                yield from propose(rule, "morphic", score, spare=len(word) - stated, size=size, depth=depth)
            return
