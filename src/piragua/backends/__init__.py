"""Ways to run a function: `reference` with NumPy, `native` with generated machine code."""
