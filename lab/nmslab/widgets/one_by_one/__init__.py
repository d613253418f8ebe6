"""One widget for every function that gives a result for each box, or for each point."""
