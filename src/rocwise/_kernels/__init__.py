"""Numba loops on plain arrays: no validation, no objects."""
