"""One person's question about one sequence: many terms, typos, fractions, and the answer in words."""
