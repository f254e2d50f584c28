"""How well a value suits a sequence, whoever proposed it: its size, its order, its residues and so on."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import flint

from nextterm.core import Terms

TRAITS = (
    *("terms", "last_size", "distinct", "rising", "roughness", "prime_share"),
    *("size", "step_size", "step_against_usual", "off_trend", "against_order", "past_range"),
    *("seen", "seen_lately", "seen_ago", "step_seen", "new_residue", "breaks_divisor", "new_digit"),
    *("new_sign", "prime"),
)
_LATEST = 120
_MODULI = (2, 3, 4, 5, 6, 7, 8, 9, 10)
_LARGEST_TESTED = 1 << 128  # primality, digits and divisors of larger terms cost more than they tell


def _size(value: int) -> float:
    return math.log2(abs(value) + 1)


def _is_prime(value: int) -> bool:
    return 1 < value < _LARGEST_TESTED and bool(flint.fmpz(value).is_probable_prime())


def _trend(sizes: list[float]) -> tuple[float, float]:
    """The size that the next term should have, and how far off that guess has lately been."""
    guesses = [(sizes[-1], 1.0)]
    for weights in ((1,), (2, -1), (3, -3, 1), (0, 1), (0, 2, 0, -1)):
        if len(sizes) > len(weights) + 1:
            ends = range(max(len(weights), len(sizes) - 5), len(sizes) + 1)
            *past, coming = (sum(w * sizes[end - 1 - lag] for lag, w in enumerate(weights)) for end in ends)
            guesses.append(
                (coming, sum(abs(guess - sizes[end]) for guess, end in zip(past, ends)) / len(past))
            )
    return min(guesses[1:] or guesses, key=lambda guess: guess[1])


def _unused_residues(terms: Terms) -> list[tuple[int, set[int], float]]:
    """Moduli with classes that the terms avoid, and the bits that it would take to avoid them by chance."""
    distinct = set(terms[len(terms) // 4 :])
    used = {modulus: {term % modulus for term in distinct} for modulus in _MODULI}
    return [(m, seen, len(distinct) * math.log2(m / len(seen))) for m, seen in used.items() if len(seen) < m]


def traits(terms: Terms, values: Sequence[int]) -> Iterator[tuple[float, ...]]:
    """For each value, the numbers that TRAITS names."""
    count, terms = len(terms), terms[-_LATEST:]
    last, lately, lowest, highest = terms[-1], terms[-8:], min(terms), max(terms)
    steps = [b - a for a, b in pairwise(terms)]
    seen, steps_seen, last_seen_at = Counter(terms), Counter(steps), {t: at for at, t in enumerate(terms)}
    rising = sum(step > 0 for step in steps) / max(len(steps), 1)
    streak = next((at for at, step in enumerate(reversed(steps)) if step <= 0), len(steps))
    usual_step = sum(map(_size, steps[-6:])) / max(len(steps[-6:]), 1)
    expected, roughness = _trend([_size(term) for term in terms[-10:]])
    residues = _unused_residues(terms)
    small = [term for term in terms[-12:] if abs(term) < _LARGEST_TESTED]
    divisor = math.gcd(*(term - last for term in small)) if abs(last) < _LARGEST_TESTED else 0
    digits, written = set("".join(map(str, small))), sum(len(str(term)) for term in small)
    prime_share = sum(map(_is_prime, lately)) / len(lately)
    of_row = (count, _size(last), len(seen) / len(terms), rising, roughness, prime_share)

    for value in values:
        size, step = _size(value), value - last
        step_size = _size(step)
        yield (
            *of_row,
            size,
            step_size if step >= 0 else -step_size,
            step_size - usual_step,
            (size - expected) / (roughness + 1e-9),
            streak if step <= 0 else 0,
            (value > highest) - (value < lowest),
            seen[value] / len(terms),
            lately.count(value),
            len(terms) - last_seen_at.get(value, math.nan),
            steps_seen[step] / len(terms),
            max([bits for modulus, used, bits in residues if value % modulus not in used], default=0),
            _size(divisor) if divisor and step % divisor else 0,
            written if abs(value) < _LARGEST_TESTED and not digits.issuperset(str(value)) else 0,
            (value < 0 <= lowest) or (value == 0 and 0 not in lately),
            _is_prime(value) if prime_share > 0.7 else math.nan,
        )
