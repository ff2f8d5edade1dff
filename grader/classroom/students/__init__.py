"""Works out who is in the class, and whose work and gradebook row belong to each student.

Start reading at `roster.py`, which has the result. `roster_building.py` builds it, and uses
`matching.py` to match senders to gradebook rows. `name_index.py` looks up what a teacher has typed.
"""
