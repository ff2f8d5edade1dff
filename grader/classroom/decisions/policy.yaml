# Your rules for this class. Remove the "#" before a line to use it, then run the same
# `grade batch` command again. You can also edit this file in `grade review`.
format: 1

# due: 2026-03-04 23:59
# timezone: America/New_York   # the one that your LMS shows times in
# grace_minutes: 0

# WARNINGS
#
# penalty_percent: 10
# penalty_per: day             # day, hour or once; each one that has begun counts
# penalty_of: score            # score or maximum
# penalty_cap_percent: 100

# missing: leave               # leave or zero: the gradebook cell of whoever handed in nothing
# attempts: latest             # latest or best: which attempt counts
# awaiting: [Te beoordelen]    # your LMS's words for a cell that awaits a mark

# by_hand: [{name: Style, points: 2}]   # give these points in adjustments.csv, or `grade review`
# extra_credit: false          # true lets marks by hand lift a score above its maximum
# reveal: false                # true shows students what the hidden checks found

# exercises:                   # those with a due date of their own
#   - {exercise: exercise-04, due: 2026-03-11 23:59}
