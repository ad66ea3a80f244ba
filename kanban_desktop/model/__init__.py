"""Frozen values and pure rules. Time is an argument, in epoch milliseconds."""
