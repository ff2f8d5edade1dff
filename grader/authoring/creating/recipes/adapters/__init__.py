"""The helper modules that the recipes copy into an exercise, beside the tests that they write.

An adapter runs another tool's tests under pytest, in a shared host. It becomes one of the teacher's
files, so it imports only the standard library and its own modules.
"""
