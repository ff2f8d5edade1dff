"""Collects and runs a hidden suite, in the judge (`separate.py`) or in a host (`shared.py`)."""
