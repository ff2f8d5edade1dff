"""Confines a host on Linux, so that a student's code cannot read the answers or harm the machine.

Landlock limits the files that it can use, seccomp the system calls, and resource limits its memory
and open files. Start reading at `applying.py`.
"""
