"""Plygrade: a course in game-tree search that grades itself."""

__version__ = "0.2.0"
