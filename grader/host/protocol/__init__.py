"""The message format and the proxies that the judge and a host both use. Standard library only.

Plain data is copied. Any other object stays in its own process and is passed *by reference*: it is
registered under a number, and the other process gets a *proxy* that forwards each use of it.

Start reading at `peer.py`, which exchanges requests and replies. `wire.py` encodes values,
`references.py` and `proxies.py` pass objects by reference, and `shared_containers.py` keeps the
two copies of a list or dictionary equal.
"""
