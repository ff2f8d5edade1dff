"""Plygrade: a course in game-tree search that grades itself."""

__version__ = "0.5.0"

HASH_SEED = "0"
"""Judge and host both run with this PYTHONHASHSEED, so a set of texts has one order."""
