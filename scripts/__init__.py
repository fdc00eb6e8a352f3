"""Maintainers' commands. Run them from the checkout, as `python -m scripts.NAME`."""
