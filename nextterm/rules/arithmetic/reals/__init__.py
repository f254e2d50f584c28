"""Real constants: naming one from its digits, and expanding it further."""
