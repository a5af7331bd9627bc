"""Kinds of fault that were written after the diagnoser."""

SCENARIOS = []
