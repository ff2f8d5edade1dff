"""What runs beside student code.

Standard library only. Nothing here is trusted: a submission can rewrite all of it.
"""
