"""The list of all commands, and the exit statuses that they return.

To add a command, write its module and add a line here.
`grader/__main__.py` reads this list at every start, so this module imports nothing.
"""

# The exit statuses other than 0 (success) and 1 (less than full marks).
USAGE_ERROR = 2
GRADER_FAILED = 3
INTERRUPTED = 130


class Command:
    """One command: its line in `grade --help`, and the module of this package that runs it."""

    def __init__(self, usage: str, summary: str, module: str = "") -> None:
        """Describe a command. `usage` is its name and arguments, such as "hint ID".

        `summary` is its description in `grade --help`. `module` defaults to the command's name.
        """
        self.usage = usage
        self.summary = summary
        self.name = usage.split()[0]
        self.module = module or self.name


DEFAULT_COMMAND = Command(
    "ID [FILE]", "grade an exercise, as in `grade exercise-03` or `grade 3`", module="grade"
)
"""The command that runs when the first argument is not the name of a command."""

FOR_STUDENTS = (
    Command("init DIR", "make a folder with the starter files, to work in"),
    Command("serve", "take the course in your browser"),
    Command("learn ID", "read a lesson"),
    Command("site DIR", "write the lessons as web pages, with live demos"),
    DEFAULT_COMMAND,
    Command("watch", "grade whenever you save"),
    Command("quiz ID", "answer a lesson's questions"),
    Command("hint ID", "get one more hint"),
    Command("trace ID [FILE]", "see each call that your code makes"),
    Command("play ID [FILE]", "play a game against your own program"),
    Command("solution ID", "see the sample solution"),
    Command("list", "show the exercises and your progress", module="listing"),
    Command("update NEW", "update your handout to a newer one, and keep your work"),
)

FOR_TEACHERS = (
    Command("batch ...", "grade a whole class, and fill in the gradebook"),
    Command("review DIR", "give points and comments in your browser"),
    Command("split DIR ...", "share the marking out, as a pack for each marker"),
    Command("merge DIR PACK...", "take the markers' packs back"),
    Command("compare SOURCE", "list the students whose code is very similar"),
    Command("tournament ...", "let the students' programs play against each other"),
    Command("paper DIR ...", "print different questions for each student"),
    Command("total DIR...", "add up the marks of a term"),
    Command("new ID", "start an exercise, or make one from your tests and solution"),
    Command("verify [ID]", "check that a course's exercises grade fairly"),
    Command("handout DIR", "copy a course for students, without the solutions"),
    Command("export ...", "make a Gradescope autograder, or the schema of exercise.yaml"),
)

COMMANDS = {
    command.name: command
    for command in (*FOR_STUDENTS, *FOR_TEACHERS)
    if command is not DEFAULT_COMMAND
}
"""Every command that has a name, by that name."""
