"""One module a family of rules. The engine finds every module here that defines

    def guess(terms: Terms, effort: Effort) -> Iterable[Candidate]

and reads these optional constants:

- `ORDER` (50): families run in rising order, and stop once a candidate is beyond doubt.
- `ALWAYS` (False): run even when the answer is settled: the family is cheap and its rule may be simpler.
- `AFTER_TRANSFORMS` (False): try it on transforms of the terms too, where it is given the effort "quick".
- `READS_TAIL` (False): of a long input it is given the end, unchecked, and not the beginning.

`terms` holds from 1 to `nextterm.rules.long_input.PART` terms, each of any size.
"""
