"""Exact rules: families of guessers, and the engine that runs them."""
