"""Run from the checkout, as `python -m benchmarks.NAME`. docs/figures.md has the results."""
