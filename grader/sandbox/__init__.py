"""Starts, confines, times and stops hosts, and talks to them.

A *host* is a process that runs a student's code. A *judge* is the trusted process that runs the
tests and sends calls to a host. On Linux each host is a fork of the *template*, a clean interpreter
that has never seen a test or an answer.

Start reading at `choice.open_sandbox` and `base.py`. `confinement/` restricts a host on Linux,
`program/` calls a submission in a host, and `processes.py` starts our own trusted processes.

This file imports nothing, because the template loads the package and must stay small.
"""
