"""Times Foothill beside PyTorch and NumPy. docs/reference/performance.md describes the method."""
