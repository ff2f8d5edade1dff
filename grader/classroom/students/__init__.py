"""Works out who is in the class, and whose work and gradebook row belong to each student.

Start reading at `roster.py`, which has the resulting list of students. `roster_building.py` builds
it, and uses `matching.py` to match the download's students and teams to gradebook rows.
`name_index.py` looks up an id or name that a teacher has typed.
"""
