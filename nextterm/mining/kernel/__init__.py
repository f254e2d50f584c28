"""The compiled part of mining: it makes mutants, runs them on 64 bits and looks their terms up."""
