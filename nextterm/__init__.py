"""Predicts the next term of an integer sequence and says why."""

import sys

# Terms may have 100,000 digits; the readers enforce that limit themselves.
sys.set_int_max_str_digits(0)
