"""Merges the members' candidates by value and gives each value its probability."""
