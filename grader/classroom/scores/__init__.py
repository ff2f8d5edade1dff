"""Turns each student's work into a final mark. Read the files in this order.

1. `grading.py` goes through the exercises. For each, `marker.py` reads the work (`reading.py`), and
   runs the judge on all that has no stored result. If there is no new work, `stored.py` may give
   the same results without the course.
2. `graded_attempts.py` adds the marks of earlier runs whose work is no longer available, and has
   `groups.py` put programs that fail in the same way into groups.
3. `final_mark.py` chooses the attempt that counts, and applies the teacher's decisions.
4. `current.py` does that for the whole class, and gathers the notices for the teacher.
5. `lines.py` finds the suspect lines, once the marks are written.
"""
