"""The parsers that Plygrade has of its own. Each takes any bytes, and may only refuse them.

A target raises if it meets anything but a result or the parser's own clear error.
"""

import contextlib
import io
import re
import warnings
from fractions import Fraction
from functools import cache, partial
from types import SimpleNamespace

from support import BEST_MOVE, ROOT, notebook, zipped

from grader.causes import Cause, Stopped, Uncrossable
from grader.classroom.by_hand import Criterion
from grader.classroom.decisions import edits
from grader.classroom.decisions.files import ADJUSTMENTS, HEADINGS, TeacherFiles
from grader.classroom.decisions.rows import read_decisions
from grader.classroom.decisions.rubric import Rubric
from grader.classroom.similarity.page import sides
from grader.classroom.similarity.pairs import Author, compare
from grader.classroom.students.roster_building import build_roster
from grader.course import yamlfile
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.languages import JAVA
from grader.course.languages.java import outline as java
from grader.course.languages.source import Rejected, Source
from grader.course.model import Spec
from grader.course.questions import replies_to
from grader.course.submissions import answers
from grader.course.submissions.files import File
from grader.course.submissions.intake import from_files
from grader.course.submissions.routing import Router
from grader.errors import UsageError
from grader.host.protocol import wire
from grader.host.statements import compile_statements
from grader.lms.reading import read_download, read_gradebook
from grader.sandbox.program.access import Access
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.display import show
from grader.sandbox.program.link import Link
from grader.student.lessons.lesson import read_lesson


@cache
def exercise():
    return Exercise.load(ROOT, "exercise-03")


@cache
def router():
    return Router(builtin(), [Exercise.load(ROOT, id) for id in builtin().ids])


def reply(data, folder):
    """The judge makes a call, and these lines are all that the host has to say."""
    lines = iter(data.split(b"\n"))

    def fail(*_):
        raise Stopped(Cause("garbled"))

    def receive():
        try:
            return wire.decode(next(lines, b""))
        except wire.WireError:
            fail()

    host = SimpleNamespace(
        send=len,
        receive=receive,
        fail=fail,
        fail_as_garbled=fail,
        stop=lambda: None,
        exclude_cpu_time=abs,
    )
    link = Link(
        host,
        exercise(),
        {"solution.py": Source("solution.py", "pass")},
        Access(exercise(), "/nowhere", Allowances()),
    )
    try:
        show(link.ask("call-global", "f", (), [1, {2: [3]}], (4,), abs, iter("ab")))
    except (Stopped, Uncrossable):
        pass
    except BaseException as error:
        if not hasattr(error, "__raised_by_submission__"):
            raise


def download(data, folder):
    """Each line is the name of a file in a zip. After a tab comes its text."""
    pairs = (line.partition("\t") for line in data.decode("utf-8", "replace").split("\n"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of a name that is given twice.
        files = {
            name.strip("\0")[:16000] or "x": text.replace("|", "\n") for name, _, text in pairs
        }
        (folder / "download.zip").write_bytes(zipped(files))
    with contextlib.suppress(UsageError):
        assert read_download(folder / "download.zip", builtin()).deliveries


def student_file(data, folder):
    """From a file among a student's to what a host is sent. No time limit covers these steps."""
    other = b"from a import *\ndef negamax(sticks):\n    return 1\n"
    files = [
        File(name, len(each), partial(io.BytesIO, each))
        for name, each in (("a.py", data), ("b.py", other))
    ]
    assert "b.py" in {route.path for route in router().routes(files, (), "").routes}
    with contextlib.suppress(Rejected):
        compile_statements(from_files(files[:1], exercise(), builtin()).main.text, "a.py")


def gradebook(data, folder):
    (folder / "book.csv").write_bytes(data)
    with contextlib.suppress(UsageError):
        book = read_gradebook(folder / "book.csv")
        build_roster({}, book, [], {})
        assert data.endswith(book.table.with_changes({})[4:])  # Only a title may be left out.


def adjustments(data, folder):
    """A row that is added reads back, and so do the others."""
    (folder / ADJUSTMENTS).write_bytes(data)
    criteria, files = {"exercise-03": [Criterion("Style", Fraction(2))]}, TeacherFiles.read(folder)
    new = dict(zip(HEADINGS[ADJUSTMENTS], ("new", "3", "", "1", 'é;,"\nx', *[""] * 4), strict=True))

    def rows(files):
        decisions = read_decisions(
            files, Rubric([]), builtin(), criteria, criteria, lambda decision: ()
        )
        return [each.row.cells for each in decisions]

    with contextlib.suppress(UsageError):
        before, added = rows(files), edits.with_edit(files, ADJUSTMENTS, None, new)
        assert (rows(added), edits.lost_edits(added)) == ([*before, new], [])


def saved_answers(data, folder):
    file = File("my-answers.yaml", 0, partial(io.BytesIO, data))
    with contextlib.suppress(UsageError):
        given = answers.read([file], exercise())
        assert len(replies_to(exercise(), given)) == len(exercise().spec.questions)


def lesson(data, folder):
    """With the blocks of its demos."""
    (path := folder / "lesson.md").write_bytes(data)
    with contextlib.suppress(UsageError):
        assert all(part.line > 0 for part in read_lesson(SimpleNamespace(lesson=path)))


def compared_source(data, folder):
    for name in ("a.py", "A.java"):
        author = Author("a", "", [Source(name, data.decode("utf-8", "replace"))])
        for pair in compare("", [author, author], [], [], with_all=True):
            assert 0 <= pair.similarity <= 1 and sides(pair)[0] == sides(pair)[1]


def exercise_yaml(data, folder):
    with contextlib.suppress(UsageError):
        assert yamlfile.parse(data, "exercise.yaml", Spec, 1).max_score > 0


def java_source(data, folder):
    text = data.decode("utf-8", "replace")
    assert all(0 < each.line <= text.count("\n") + 1 for each in java.outline(text).values())
    assert java.uses(text).keys() == java.outline(text).keys()
    java.types_defined(text), JAVA.claims("file", text)


CLASS = '{"new-class":[0,"A","solution","__eq__ __hash__ __len__"%s]}'
BASE = ',{"new-class":[1,"%s","builtins",""]}'
FRAME = '{"type":"A","base":"KeyError","text":"","frames":[["solution.py",1,"f",0]]}'
VALUES = [
    '[1,2.5,{"int":"0xff"},{"float":"inf"},{"same":0},{"bytes":"YQ=="},{"yours":0}]',
    '{"dict":[{"tuple":[1]},{"box":[["deque",2],[1]]},2,{"box":[["array","<i2",1],[{"bytes":"YWE="}]]}]}',
    '[{"datetime":[2024,1,2,3,4,5,6,{"timezone":[{"timedelta":[0,60,0]}]},0]},{"decimal":["1"]}]',
    '[{"fraction":[1,3]},{"range":[0,9,1]},{"items":[{"tuple":[1,2]}]},{"path":["a"]},{"uuid":["1"]}]',
    '{"box":[["defaultdict",{"your-class":0}],[1,{"zoneinfo":["UTC"]},2,{"operand":[3]}]]}',
    '{"object":[0,%s]}' % (CLASS % ""),
    '{"object":[0,%s,{"tuple":[1]}]}' % (CLASS % (BASE % "tuple")),
    '{"error":[0,%s,"a",{"tuple":[1]},null]}' % (CLASS % (BASE % "KeyError")),
    '{"error":[null,{"new-class":[0,"OSError","builtins",""]},"a",{"tuple":[2,"b"]},null]}',
]
CALLBACK = (
    '["do",1,"call",[{"yours":0},{"tuple":[]},-1]]\n["do",2,"special",[{"yours":1},"__next__"]]'
)
SEEDS = {
    reply: [
        f'["printed","out","a"]\n{CALLBACK}\n["done",1,[[0,[5]]],{value},{error},[0]]'.encode()
        for value in VALUES
        for error in ("null", FRAME)
    ],
    download: [
        text.encode()
        for text in (
            "okaforada_4101_880012_solution.py\nnúñez_LATE_4102_880044_solution-1.py",
            "Ada Okafor_5101_assignsubmission_file/solution.py\nMei_5103_assignsubmission_file_a.py",
            "Ex 03_ao_attempt_2026-03-04-23-58-01_a.py\nEx 03_ao_attempt_2026-03-04-23-58-01.txt\tName: A (ao)",
            "20311-7788 - Ada Okafor - Mar 4, 2026 1158 PM/solution.py\nindex.html",
            "submission_1/a.py\nsubmission_metadata.yml\tsubmission_1:|  :submitters:|  - :name: A|"
            "    :sid: '1'|  :created_at: 2026-03-04 23:58:01.0 -08:00",
            "class/ada/a.py\nclass/bo.zip\nclass/exercise-03/cy.py",
        )
    ],
    student_file: [
        (ROOT / "solutions/exercise-03/solution.py").read_bytes(),
        b"import math\ndef best_move(n):\n    # To do.\n\ndef f(a, b):\n\tprint 'a' + (1\n",
        "def be\u00aat_move(n):\n    (".encode(),  # Python reads that letter as an a.
        notebook("%time f(1)\n!ls", "print 1", BEST_MOVE).encode(),
    ],
    gradebook: [
        (ROOT / "docs/sample-class/gradebook.csv").read_bytes(),
        b"\xef\xbb\xbfIdentifier;Full name;Grade;Maximum Grade\r\nParticipant 5101;Ada;;10,00\r\n",
        '"Last Name"\t"Username"\t"Ex [Total Pts: 10 Score] |66"\n"O"\t"ao"\t""\n'.encode("utf-16"),
        b"OrgDefinedId,Username,Ex Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#1,#a,,#",
    ],
    exercise_yaml: [
        *(
            (ROOT / f"exercises/exercise-{n}/exercise.yaml").read_bytes()
            for n in ("03", "06", "08")
        ),
        b"title: &t T\nrules: [{may_not_call: sorted}]\nfiles: [a/b]\npackages: numpy\nhints: [*t]",
    ],
    adjustments: [
        b'student_id,exercise,criterion,points,comment\nada,3,Style,1.5,"a,\nb"\ngroup:g1,,,-1,\n',
        b"student_id,points,comment,item,file,line,marker\nada,,,magic,a.py,2,ann\nbo,1,x,,,suspect,\n",
        b"Week 3\r\nStudent_ID;Points;Comment\r\n;;\r\nmistake:x;0,5;d\xe9j\xe0\r\n",
    ],
    saved_answers: [
        b'format: 1\nexercise: exercise-03\nsaved: "2026"\nanswers:\n'
        + b"".join(
            b'  - {id: %s, answer: ["1, -2"]}\n' % e.id.encode() for e in exercise().spec.questions
        )
    ],
    lesson: [
        b"# T\n```python run\nprint(1)\n```\n```output\n1\n```\n",
        *(
            block
            for path in sorted(ROOT.glob("exercises/*/lesson.md"))
            for block in re.findall(rb"(?s)```demo.*?```", path.read_bytes())
        ),
    ],
    compared_source: [
        (ROOT / f"solutions/exercise-06/{name}").read_bytes()
        for name in ("solution.py", "Main.java")
    ],
    java_source: [(ROOT / "solutions/exercise-06/Main.java").read_bytes()],
}
