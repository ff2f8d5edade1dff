"""Plygrade: a course in game-tree search that grades itself.

The `grade` command starts in `__main__.py`. docs/architecture.md describes the packages.
"""

__version__ = "0.5.0"

HASH_SEED = "0"
"""The PYTHONHASHSEED of every judge and host, so a set of strings has the same order in both."""
