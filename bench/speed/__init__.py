"""Times Foothill beside PyTorch and NumPy. docs/performance.md describes the method."""
