"""Input checks, the count table, and the rates, areas and curves that follow from it."""
