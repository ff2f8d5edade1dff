"""What runs beside student code, and the wire format that the judge shares with it.

Standard library only. Nothing here is trusted: a submission can rewrite all of it.
"""
