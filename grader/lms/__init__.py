"""Reads what a learning management system (LMS) exports, and writes what it imports.

Each LMS is one module, such as `canvas.py`, with its download's names, its gradebook, its feedback
zip and its advice. `systems.py` lists them, and no other code names one. Start reading at
`system.py`, which shows what such a module provides.
"""
