"""Finds LODA programs for many rows at once: each candidate runs once, and is matched against all of them."""
