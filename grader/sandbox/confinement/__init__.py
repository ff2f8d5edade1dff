"""Confines a host on Linux with Landlock, seccomp and resource limits. Start at `applying.py`."""
