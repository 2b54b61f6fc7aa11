"""Evaluations of rows that arrive in batches, or are never in one place."""
