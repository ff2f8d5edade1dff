"""Starts, confines, times and stops hosts. `choice.open_sandbox` is the way in.

This file imports nothing: the template loads the package, and must stay small.
"""
