"""How often a term is off its rule: by a slip of the hand, or because the sequence really leaves the rule.

The figures for real sequences are those of `benchmarks/answers.py departures`. Those for slips are assumed.
"""

import re

from nextterm.core import Terms, shared_start

_SLIPS_A_TERM, _SLIPS_A_QUESTION = 0.02, 0.2  # long lists are pasted, not typed
_SHARES = {
    "changed": 0.5,
    "swapped": 0.15,
    "dropped": 0.12,
    "doubled": 0.07,
    "added": 0.03,
    "miscalculated": 0.1,
}
_SIGN_LOST, _SIGN_GAINED = 0.2, 0.001

_HAZARD, _MOST_HAZARD = 3.0, 0.12  # a real sequence first leaves its rule after k terms with chance 3/k^2
_REAL_SIGN_CHANGE = 0.002
_REAL_DIGIT_EDITS = 0.06  # as in reversals and remainders, which look like slips
# Assumed: people stop computing a bounded count just where it first falls short of its parent, and then ask.
_FALLING_SHORT = 4.0
# That it then obeys the rule again, and again after that, by whether the rule's values repeat.
_RETURNS = {False: (0.1, 0.75), True: (0.6, 0.8)}
# Early departures are mostly from a rule that was a coincidence, and never return. So this bounds those that do.
_LONE_EXCEPTIONS_A_TERM = {False: 0.0013, True: 0.03}
_HEAD = 40


def _excess_chance(excess: int) -> float:
    """A quarter of real departures are by 1, and a share 1/(4b) by an amount of b bits."""
    size = min(excess.bit_length(), 200)
    return 0.25 / size / 2**size


def _digits_chance(given: int, expected: int) -> float:
    if given * expected < 0:
        return 0.0
    typed, meant = str(abs(given)), str(abs(expected))
    start = shared_start(typed, meant)
    end = shared_start(typed[start:][::-1], meant[start:][::-1])
    extra, missing = (text[start : len(text) - end] for text in (typed, meant))
    match len(extra), len(missing):
        case 1, 1:
            is_next_key = (int(extra) - int(missing)) % 10 in (1, 9)
            return _SHARES["changed"] / len(meant) * (1 / 4 if is_next_key else 1 / 14)
        case 2, 2 if extra == missing[::-1]:
            return _SHARES["swapped"] / (len(meant) - 1)
        case 0, 1:
            return _SHARES["dropped"] / len(meant)
        case 1, 0:
            is_doubled = start > 0 and typed[start - 1] == extra
            return (_SHARES["doubled"] * is_doubled + _SHARES["added"] / 10) / len(meant)
    # A wrong carry changes one place by 1 too, although more digits differ.
    is_carry = re.fullmatch("-?10+", str(given - expected))
    return _SHARES["changed"] / len(meant) / 4 if is_carry else 0.0


def slip_chance(given: int, expected: int, length: int) -> float:
    """That someone who means `expected` in one place of `length` gives just this."""
    chance = _SHARES["miscalculated"] * _excess_chance(given - expected)
    if given == -expected:
        chance += _SIGN_LOST if expected < 0 else _SIGN_GAINED
    chance += _digits_chance(given, expected)
    return min(_SLIPS_A_TERM, _SLIPS_A_QUESTION / length) * chance


def repeats(terms: Terms) -> bool:
    return len(set(terms[:_HEAD])) < 0.75 * len(terms[:_HEAD])


def return_chance(mended: Terms, after: int) -> float:
    """That a real sequence obeys its rule at the next term, if it has for `after` terms since an exception."""
    return _RETURNS[repeats(mended)][after > 0]


def departure_chance(given: int, mended: Terms, at: int) -> float:
    """That a real sequence has `given` at this place from 0, and its rule's terms at all the others."""
    chance = _excess_chance(given - mended[at]) + _REAL_SIGN_CHANGE * (given == -mended[at])
    hazard, after = min(_HAZARD / at**2, _MOST_HAZARD), len(mended) - 1 - at
    if after:
        hazard = min(hazard * return_chance(mended, 0), _LONE_EXCEPTIONS_A_TERM[repeats(mended)])
        hazard *= return_chance(mended, after) ** min(after - 1, 30)
    elif 0 < given < mended[at]:
        chance *= _FALLING_SHORT
    return hazard * (chance + _REAL_DIGIT_EDITS * _digits_chance(given, mended[at]))
