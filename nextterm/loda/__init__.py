"""The LODA language: `syntax` reads and prints a `program`, and `machine` runs it with a `library`.

Nothing is imported here, so that reading and printing programs does not pay for Numba.
"""
