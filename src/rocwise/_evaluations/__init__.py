"""The objects that users hold: evaluations, curves, confusion matrices and cutoffs."""
