"""Imitates each LMS: its downloads, its gradebook, and who receives each feedback file."""

import csv
import io
from datetime import datetime, timedelta
from typing import NamedTuple

STUDENTS = ("ada", "bo", "cy", "di")
NAMES = dict(zip(STUDENTS, ("Ada Ash", "Bo Birch", "Cy Cedar", "Di Damson"), strict=True))
NUMBERS = {student: str(number) for number, student in enumerate(STUDENTS, start=111)}
DUE = datetime(2026, 3, 4, 23, 59)


class HandIn(NamedTuple):
    """One attempt that a student has handed in. `serial` numbers all attempts in order."""

    program: str
    is_late: bool
    serial: int
    by: str
    """The student who uploaded the work, who may be any member of a team."""

    @property
    def time(self):
        return DUE + timedelta(hours=1 if self.is_late else -20, minutes=self.serial)


class Folders:
    """A class without an LMS: a folder for each student, and the teacher's own list.

    This is also the base class for each imitated LMS.
    """

    name = "folders"
    has_lateness = False
    keeps_attempts = False
    """Whether a download has the earlier attempts too."""
    needs_matches = True
    """Whether the teacher must list a team's members."""
    feedback_zip = None
    column, maximum = "Task", None

    def __init__(self):
        self.teams = {}
        """The members of each team, by its owner: the member whom its work is filed under."""
        self.work = {student: [] for student in STUDENTS}
        self.cells = dict.fromkeys(STUDENTS, "")

    def owner_of(self, student):
        return next((lead for lead, team in self.teams.items() if student in team), student)

    def members(self, owner):
        return self.teams.get(owner, (owner,))

    def can_team_up(self, lead, partner):
        is_free = not any({lead, partner} & set(team) for team in self.teams.values())
        return lead != partner and is_free and not self.work[partner]

    def has_handed_in_late(self, student):
        return any(each.is_late for each in self.work[self.owner_of(student)])

    def hand_in(self, hand_in):
        self.work[self.owner_of(hand_in.by)].append(hand_in)

    def download(self, owners, sources):
        """Return the files of a download with these owners' work, and the attempts in it."""
        attempts = {o: self.work[o] if self.keeps_attempts else self.work[o][-1:] for o in owners}
        files = {self.path(o, e): sources[e.program] for o, own in attempts.items() for e in own}
        return files, attempts

    def path(self, owner, hand_in):
        return f"{owner}/solution.py"

    def sender_ids(self, owner):
        return [owner]

    def row_id(self, student):
        return student

    def typed(self, student):
        """Return the id or name that the teacher types for a student in the CSV files."""
        return NAMES[student]

    def team_name(self, owner):
        return f"team:{self.sender_ids(owner)[0]}"

    def table(self):
        return [["Username", "Name", "Task"], *([s, NAMES[s], self.cells[s]] for s in STUDENTS)]

    def export(self):
        """Return the gradebook as CSV text."""
        csv.writer(text := io.StringIO()).writerows(self.table())
        return text.getvalue()

    def cells_in(self, upload):
        """Return each student's cell in a filled gradebook."""
        header, *rows = csv.reader(upload.splitlines())
        column = next(n for n, heading in enumerate(header) if heading.startswith(self.column))
        found = {s: row[column] for s in STUDENTS for row in rows if NAMES[s][:2] in ",".join(row)}
        return found


class Canvas(Folders):
    name = "Canvas"
    has_lateness, maximum = True, 100
    feedback_zip = "canvas-feedback.zip"

    def can_team_up(self, lead, partner):
        return super().can_team_up(lead, partner) and not self.work[lead]

    def path(self, owner, hand_in):
        name = f"team_{owner}" if owner in self.teams else NAMES[owner].lower().replace(" ", "")
        late = "_LATE" if hand_in.is_late else ""
        return f"{name}{late}_{NUMBERS[hand_in.by]}_{90000 + hand_in.serial}_solution.py"

    def sender_ids(self, owner):
        return [NUMBERS[each] for each in self.members(owner)]

    def row_id(self, student):
        return NUMBERS[student]

    def team_name(self, owner):
        return f"team_{owner}"

    def table(self):
        rows = ([NAMES[s], NUMBERS[s], "A", "7", self.cells[s]] for s in STUDENTS)
        header = ["Student", "ID", "Section", "Essay (1)", "Task (2)"]
        return [header, ["Points Possible", "", "", "10", "100"], *rows]

    def recipients(self, path):
        """Return the students who would receive the feedback file with this name."""
        number, attachment = [part for part in path.split("_") if part.isdecimal()][:2]
        owner = self.owner_of(next(s for s in STUDENTS if NUMBERS[s] == number))
        assert int(attachment) - 90000 in [each.serial for each in self.work[owner]]
        return self.members(owner)


class Moodle(Folders):
    name = "Moodle"
    has_lateness, column, maximum = True, "Grade", 100
    feedback_zip = "moodle-feedback.zip"

    def __init__(self):
        super().__init__()
        self.extended = set()

    def path(self, owner, hand_in):
        return f"{NAMES[owner]}_{NUMBERS[owner]}_assignsubmission_file/solution.py"

    def sender_ids(self, owner):
        return [NUMBERS[owner]]

    def row_id(self, student):
        return NUMBERS[student]

    def work_in_row(self, student):
        return self.work[student]

    def group(self, student):
        return ""

    def table(self):
        header = "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (submission)"
        return [header.split(","), *map(self._row, STUDENTS)]

    def _row(self, student):
        work, status = self.work_in_row(student), "Submitted"
        if student in self.extended:
            status += " - Extension granted until: Monday, 9 March 2026, 11:59 PM"
        time = f"{work[-1].time:%A, %d %B %Y, %I:%M %p}" if work else "-"
        who = f"Participant {NUMBERS[student]}", NAMES[student]
        return [*who, status, self.group(student), self.cells[student], "100", time]

    def recipients(self, path):
        return [student for student in STUDENTS if NUMBERS[student] == path.split("_")[1]]


class MoodleTeams(Moodle):
    """A Moodle team assignment. Each team has the same number as a student in the other team."""

    name = "Moodle-teams"
    needs_matches = False
    _TEAMS = (("ada", "Red", NUMBERS["cy"]), ("cy", "Blue", NUMBERS["bo"]))

    def __init__(self):
        super().__init__()
        self.teams = {"ada": ("ada", "bo"), "cy": ("cy", "di")}

    def path(self, owner, hand_in):
        name, number = next(team[1:] for team in self._TEAMS if team[0] == owner)
        return f"{name}_{number}_assignsubmission_file/solution.py"

    def typed(self, student):
        return NUMBERS[student]

    def team_name(self, owner):
        return self.group(owner)

    def work_in_row(self, student):
        return self.work[self.owner_of(student)]

    def group(self, student):
        return next(name for lead, name, _ in self._TEAMS if lead == self.owner_of(student))

    def recipients(self, path):
        return self.teams[next(team[0] for team in self._TEAMS if team[2] == path.split("_")[1])]


class Blackboard(Folders):
    name = "Blackboard"
    has_lateness, keeps_attempts, maximum = True, True, 100

    def path(self, owner, hand_in):
        return f"Task_{owner}_attempt_{hand_in.time:%Y-%m-%d-%H-%M-%S}_solution.py"

    def table(self):
        rows = ([*NAMES[s].split()[::-1], s, self.cells[s]] for s in STUDENTS)
        return [["Last Name", "First Name", "Username", "Task [Total Pts: 100 Score] |1"], *rows]


class Brightspace(Folders):
    """Brightspace's gradebook lacks the download's ids, so handing in changes a student's id."""

    name = "Brightspace"
    has_lateness, keeps_attempts, maximum = True, True, 100

    def path(self, owner, hand_in):
        time = f"{hand_in.time:%b %d, %Y %I%M %p}"
        return f"{NUMBERS[owner]}-77 - {NAMES[owner]} - {time}/solution.py"

    def sender_ids(self, owner):
        return [NUMBERS[owner]]

    def typed(self, student):
        return student

    def table(self):
        rows = ([f"#{s}", *NAMES[s].split(), self.cells[s], "#"] for s in STUDENTS)
        column = "Task Points Grade <Numeric MaxPoints:100>"
        return [["Username", "First Name", "Last Name", column, "End-of-Line Indicator"], *rows]


class Gradescope(Folders):
    """Gradescope lists a team's work under each member, so each has work of their own."""

    name = "Gradescope"
    has_lateness = True
    needs_matches = False

    def __init__(self):
        super().__init__()
        self.partners = {}

    def has_handed_in_late(self, student):
        return any(map(super().has_handed_in_late, (student, self.partners.get(student, student))))

    def hand_in(self, hand_in):
        for student in {hand_in.by, self.partners.get(hand_in.by, hand_in.by)}:
            self.work[student].append(hand_in)

    def can_team_up(self, lead, partner):
        return lead != partner and not {lead, partner} & self.partners.keys()

    def path(self, owner, hand_in):
        return f"submission_{hand_in.serial}/solution.py"

    def typed(self, student):
        return student

    def download(self, owners, sources):
        files, attempts = super().download(owners, sources)
        listed = {}
        for student, (hand_in,) in attempts.items():
            listed.setdefault(hand_in, []).append({":name": NAMES[student], ":sid": student})
        records = {
            f"submission_{each.serial}": {":submitters": people, ":created_at": f"{each.time} Z"}
            for each, people in listed.items()
        }
        return files | {"submission_metadata.yml": str(records)}, attempts


SYSTEMS = (Folders, Canvas, Moodle, MoodleTeams, Blackboard, Brightspace, Gradescope)
