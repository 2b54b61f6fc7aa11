"""Intervals and tests, built on two engines: influence values and the bootstrap."""
