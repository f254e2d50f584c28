"""Increasing sequences as the numbers that meet some conditions."""
