"""Formulas for the terms of a sequence: enumerated once, and matched against each row through a hash."""
