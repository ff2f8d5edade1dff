"""Pytest plugins and helpers, for both of the places where pytest runs.

For an exercise with separate isolation, pytest runs in the judge, which uses most of these modules.
In a shared host, pytest runs in the same process as the submission. Start reading at
`shared_host.py`.
"""
