"""Evaluate classifiers and diagnostic markers."""

__version__ = "0.1.0"
