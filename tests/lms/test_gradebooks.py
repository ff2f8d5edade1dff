"""Tests how gradebooks are filled. Each result is compared byte for byte.

In the templates here, a field such as `{a}` is a cell that should get a mark.
"""

import zipfile
from collections import defaultdict

import pytest
from classes import GREEDY, NEARLY, RIGHT, reference
from support import write, zipped

CANVAS_FILES = {
    "okaforada_4101_880012_solution.py": RIGHT,
    "núñezjosé_LATE_4102_880044_solution.py": NEARLY,
    "chenmei_4103_880050_solution.py": RIGHT,
    "stranger_4999_880051_solution.py": RIGHT,
}
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Exercise 03 (5521)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Okafor, Ada",4101,S001,aokafor,"Sec ""A""\",{a}
"Núñez, José",4102,S002,jnunez,Sec A,{b}
"Chen, Mei",4103,S003,mchen,Sec A,EX
"Silva, Davi",4104,S004,dsilva,Sec A,8.50
"""
WHOLE_CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Exercise 02 (5520),Exercise 03 (5521),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Okafor, Ada",4101,S001,aokafor,"Sec ""A""\",1.00,{a},5.00
"Núñez, José",4102,S002,jnunez,Sec A,,{b},
"Chen, Mei",4103,S003,mchen,Sec A,,EX,
"Silva, Davi",4104,S004,dsilva,Sec A,,8.50,
"""
MOODLE_FILES = {
    "Ada Okafor_5101_assignsubmission_file/solution.py": RIGHT,
    "José Núñez_5102_assignsubmission_file/solution.py": NEARLY,
}
MOODLE = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (submission)","Feedback comments"\n'
    '"Participant 5101","Ada Okafor",ada@example.edu,Submitted,{a},100.00,Yes,-,"Two\nlines"\n'
    '"Participant 5102","José Núñez",jose@example.edu,Submitted,{b},100.00,Yes,-,\n'
)
GERMAN = (
    '\ufeffID,"Vollständiger Name",Status,Gruppe,Bewertung,Bestwertung,"Zuletzt geändert"\r\n'
    'Teilnehmer/in5101,"Ada Okafor",Abgegeben,A,{a},"5,00",-\r\n'
    'Teilnehmer/in5102,"José Núñez",Abgegeben,A,{b},"5,00",-\r\n'
)
SPANISH = (
    "\ufeffIdentificador;Estado;Calificación;Calificación máxima;Comentarios\n"
    "Participante5101;Enviado;{a};10,00;\nParticipante5102;Enviado;{b};10,00;\n"
)
BLIND_FILES = {
    "Participante_5101_assignsubmission_file/solution.py": RIGHT,
    "Participante_5102_assignsubmission_file/solution.py": NEARLY,
}
BLACKBOARD_FILES = {
    "Exercise 03_aokafor_attempt_2026-03-04-23-58-01_solution.py": RIGHT,
    "Exercise 03_m_chen_attempt_2026-03-03-10-15-44_work.zip": zipped({"a.py": NEARLY}),
}
BLACKBOARD = (
    '\ufeff"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 10 Score] |664600"'
    '\t"Exercise 03 [Total Pts: 10 Score] |664617"\r\n'
    '"Okafor"\t"Ada"\t"aokafor"\t""\t"{a}"\r\n"Chen"\t"Mei"\t"m_chen"\t""\t"{b}"\r\n'
)
BRIGHTSPACE_FILES = {
    "20311-7788 - Ada Okafor - Mar 4, 2026 1158 PM/solution.py": RIGHT,
    "20312-7788 - Jose Nunez - Mar 4, 2026 105 PM - solution.py": NEARLY,
}
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,Exercise 03 Points Grade <Numeric MaxPoints:30>,"
    "End-of-Line Indicator\r\n#004101,#aokafor,Okafor,Ada,{a},#\r\n#004102,#jn,Núñez,José,{b},#"
)
BARE = BRIGHTSPACE.replace(" <Numeric MaxPoints:30>", "").replace("#0", "0").replace("#a", "a")
SEMICOLONS = CANVAS.replace(",", ";").replace("; ", ", ").replace(".", ",")
PLAIN_FILES = {"nim-aokafor/a.py": RIGHT, "nim-jnunez/a.py": NEARLY}
FORMS = {
    "canvas": (CANVAS_FILES, CANVAS, "utf-8", "20.00", "17.00"),
    "canvas, BOM": (CANVAS_FILES, CANVAS.replace("\n", "\r\n"), "utf-8-sig", "20.00", "17.00"),
    "canvas, semicolons": (CANVAS_FILES, SEMICOLONS, "utf-8", "20,00", "17,00"),
    "canvas, saved again": (CANVAS_FILES, SEMICOLONS.replace(",00", ""), "cp1252", "20", "17"),
    "canvas, clones": (PLAIN_FILES, CANVAS, "utf-8", "20.00", "17.00"),
    "moodle": (MOODLE_FILES, MOODLE, "utf-8", "100.00", "85.00"),
    "moodle, German": (MOODLE_FILES, GERMAN, "utf-8", '"5,00"', '"4,25"'),
    "moodle, blind": (BLIND_FILES, SPANISH, "utf-8", "10,00", "8,50"),
    "blackboard": (BLACKBOARD_FILES, BLACKBOARD, "utf-16-le", "10", "8.5"),
    "blackboard, csv": (BLACKBOARD_FILES, BLACKBOARD.replace("\t", ","), "utf-8", "10", "8.5"),
    "brightspace": (BRIGHTSPACE_FILES, BRIGHTSPACE, "utf-8", "30", "25.5"),
    "brightspace, bare": (BRIGHTSPACE_FILES, BARE, "utf-8", "10", "8.5"),
    "own list, saved again": (
        PLAIN_FILES,
        "sep=;\n;\nUsername;Nim\naokafor;{a}\n;\njnunez;{b}\n;\n",
        "cp1252",
        "10",
        "8,5",
    ),
    "own list": (PLAIN_FILES, "Username,Nim\raokafor,{a}\rjnunez,{b}\r", "utf-8", "10", "8.5"),
}


def blank(template):
    """Return a gradebook template with all of its fields left empty."""
    return template.format_map(defaultdict(str))


@pytest.mark.parametrize("form", FORMS)
def test_the_copy_differs_only_in_the_marks(room, form):
    files, template, encoding, a, b = FORMS[form]
    room.hand_in(files)
    filled = room.fill(blank(template).encode(encoding), name="gc export.xls")
    assert filled == template.format(a=a, b=b).encode(encoding)


@pytest.mark.parametrize("form", ["canvas", "moodle", "blackboard", "brightspace"])
def test_a_zip_from_each_lms_is_really_graded_and_fills_its_gradebook(real_room, form):
    files, template, encoding, a, b = FORMS[form]
    real_room.hand_in(files, as_zip=True)
    filled = real_room.fill(blank(template).encode(encoding))
    assert filled == template.format(a=a, b=b).encode(encoding)


def test_whatever_was_not_simply_filled_in_is_listed(room):
    room.hand_in(CANVAS_FILES)
    room.fill(CANVAS.format(a="3.00", b=""))
    assert room.attention("unmatched").keys() == {"4999"}
    assert room.attention("missing").keys() == {"4104"}
    assert "held 3.00, which was replaced by 20" in room.attention("gradebook")["4101"]
    assert '"EX", which was kept' in room.attention("gradebook")["4103"]
    assert room.column("name")["4102"] == "Núñez, José"


def test_zeros_for_missing_work_wait_until_all_is_matched(room):
    room.hand_in(CANVAS_FILES)
    write(room.out / "policy.yaml", "missing: zero")
    book = CANVAS + "A,4105,,,,{c}\nB,4106,,,,{d}\n"
    assert room.fill(blank(book)).decode() == book.format(a="20.00", b="17.00", c="", d="")
    write(room.out / "matches.csv", "student_id,gradebook_id\n4999,4106\n")
    assert room.fill(blank(book)).decode() == book.format(a="20.00", b="17.00", c="0.00", d="20.00")


def test_a_moodle_teams_number_is_never_a_participants(room):
    room.hand_in(
        {
            "Owls_5101_assignsubmission_file/solution.py": NEARLY,
            "Larks_5102_assignsubmission_file/solution.py": RIGHT,
        }
    )
    book = (
        "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
        "Participant 5101,Ada Okafor,-,Wrens,,10\nParticipant 5102,Mei Chen,-,Owls,{a},10\n"
        "Participant 5103,Ren Tanaka,-,Owls,{a},10\n"
    )
    assert room.fill(blank(book)).decode() == book.format(a="8.5")
    assert room.attention("unmatched").keys() == {"5102"}


def test_moodle_gets_its_feedback_zip(room):
    room.hand_in(MOODLE_FILES)
    room.fill(blank(MOODLE) + "Participant 5103,Mei Chen,,,,100.00,Yes,-,\n")
    with zipfile.ZipFile(room.out / "upload/moodle-feedback.zip") as archive:
        assert archive.namelist() == [name[:-11] + "feedback.html" for name in MOODLE_FILES]
        assert archive.read(archive.namelist()[1]) == room.files["reports/5102.html"]


def test_each_member_of_a_team_has_a_row_and_a_report(room):
    room.hand_in({"team_1_4101_90001_solution.py": NEARLY})
    write(room.out / "policy.yaml", "missing: zero")
    book = "Student,ID,Nim (1)\nAda,4101,{}\nBo,4102,{}\nCy,4103,{}\n"
    assert room.fill(book.format("", "", "")).decode() == book.format("8.5", "", "")
    assert "may be a team" in room.attention("unmatched")["4101"]
    write(room.out / "matches.csv", "student_id,gradebook_id\n4101,4101\n4101,4102\n")
    assert room.fill(book.format("", "", "")).decode() == book.format("8.5", "8.5", "0")
    assert room.column("name") == {"4101": "Ada", "4102": "Bo", "4103": "Cy"}
    assert b"8.5 / 10" in room.files["reports/4102.html"]
    write(room.out / "overrides.csv", "student_id,score,reason\n4102,4,Did little\n")
    assert room.fill(book.format("", "", "")).decode() == book.format("8.5", "4", "0")
    write(room.out / "overrides.csv", "student_id,score,reason\n4101,9,She or all?\n")
    assert room.fill(book.format("", "", "")).decode() == book.format("9", "", "0")


def test_a_decision_about_a_team_is_about_each_member(room):
    room.hand_in({"owls.py": GREEDY})
    write(room.out / "matches.csv", "student_id,gradebook_id\nowls,ada\nowls,bo\n")
    write(room.out / "overrides.csv", "student_id,score,reason\nowls,6,Shown\nbo,7,Led\n")
    assert room.fill("ID,Nim\nada,\nbo,\n") == b"ID,Nim\nada,6\nbo,7\n"
    assert room.scores == {"ada": 6, "bo": 7}


@pytest.mark.parametrize("heading", ["Grup", "Ryhmä"])
def test_moodles_teams_in_any_language_and_the_default_team(room, heading):
    files = {"Òlibes_77_assignsubmission_file/a.py": NEARLY}
    room.hand_in(files | {"Grup per defecte_assignsubmission_file/a.py": RIGHT})
    book = (
        f"Identificador,Nom complet,Estat,{heading},Qualificació,Qualificació màxima\n"
        "Participant 1,Ada Okafor,-,Òlibes,{a},10\nParticipant 2,Mei Chen,-,Òlibes,{a},10\n"
        "Participant 3,Ren Tanaka,-,Grup per defecte,{b},10\n"
    )
    assert room.fill(blank(book)).decode() == book.format(a="8.5", b="10")
    with zipfile.ZipFile(room.out / "upload/moodle-feedback.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["77"]
    assert "in no team" in room.attention("files")["3"]


WORKSHEETS = {
    "en": (
        "Identifier,Full name,Status,Grade,Maximum grade,Marking workflow state,"
        "Grade can be changed,Last modified (submission),Last modified (grade)\n"
        'Participant 1,Ada Okafor,Submitted -  - ,{},10,,No,"Mon, 2 March 2026, 9:00 AM",-\n'
        'Participant 2,Mei Chen,Draft (not submitted),{},10,,Yes,"Mon, 2 March 2026, 9:00 AM",-\n'
        'Participant 3,Ren Tanaka,Submitted,{},10,,Yes,"Friday, 6 March 2026, 9:00 AM",-\n'
    ),
    "de": (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Abgabe)\n"
        'Teilnehmer/in1,Ada Okafor,Abgegeben,{},10,Nein,"Montag, 2. März 2026, 09:00"\n'
        'Teilnehmer/in2,Mei Chen,Entwurf (nicht abgegeben),{},10,Ja,"Montag, 2. März 2026, 09:00"\n'
        'Teilnehmer/in3,Ren Tanaka,Abgegeben,{},10,Ja,"Freitag, 6. März 2026, 09:00"\n'
    ),
}


@pytest.mark.parametrize("book", WORKSHEETS.values(), ids=WORKSHEETS)
def test_moodles_locks_drafts_and_times(room, book):
    names = ("Ada Okafor_1", "Mei Chen_2", "Ren Tanaka_3")
    room.hand_in({f"{name}_assignsubmission_file/a.py": RIGHT for name in names})
    write(room.out / "policy.yaml", "due: 4 Mar 2026\ntimezone: UTC\npenalty_percent: 10")
    assert room.fill(book.format("", "", "")).decode() == book.format("", "10", "8")
    assert "will not let this grade be changed" in room.held["1"]
    assert "draft" in room.attention("doubtful")["2"]
    assert "worksheet first, filled from a fresh export" in room.run().words
    fresh = book.replace("6 March", "7 March").replace("6. März", "7. März")
    assert room.fill(fresh.format("", "", "")).decode() == fresh.format("", "10", "")
    assert "Download them again" in room.held["3"]


def test_canvas_gets_no_other_column_and_the_file_to_upload_has_no_other_row(room):
    room.hand_in(CANVAS_FILES)
    filled = CANVAS.format(a="20.00", b="17.00")
    assert room.fill(blank(WHOLE_CANVAS)).decode() == filled
    assert room.files["upload-only-ours/book.csv"].decode() == filled.partition('"Chen')[0]
    said = room.run().words
    assert "upload-only-ours/book.csv upload this" in said and "upload/book.csv" not in said


@pytest.mark.parametrize("cell", ["Needs Marking", "needs grading(4.00)", "Te beoordelen"])
def test_a_cell_that_awaits_a_mark_is_filled(room, cell):
    room.hand_in(BLACKBOARD_FILES)
    write(room.out / "policy.yaml", "awaiting: [te beoordelen]")
    filled = room.fill(BLACKBOARD.format(a=cell, b="Ask me"))
    assert filled.decode() == BLACKBOARD.format(a="10", b="Ask me")


def test_brightspace_work_is_matched_by_the_students_number(room):
    name = "70001-55501 - N0100001 - Ada Quill- 4 March, 2026 1159 AM - solution.py"
    room.hand_in({name: RIGHT})
    book = (
        "OrgDefinedId,Last Name,First Name,Nim Points Grade,End-of-Line Indicator\n"
        "#N0100002,Quill,Ada,,#\n#N0100001,Quill,Adaeze,{},#\n"
    )
    assert room.fill(book.format("")).decode() == book.format("10")
    assert room.column("submitted")["70001"] == "2026-03-04 11:59:00"


def test_github_classrooms_roster_gets_a_column(room):
    room.hand_in({"nim-mary-ann/a.py": RIGHT, "nim-mary-jo/a.py": NEARLY, "notes/a.py": GREEDY})
    rows = ['"identifier","github_username","github_id","name"', '"s1","mary-ann","71","M"']
    rows += ['"s2","mary-jo","72",""', '"s3","","",""']
    ends = ["exercise-03", "10", "8.5", ""]
    filled = "".join(f"{row},{end}\n" for row, end in zip(rows, ends, strict=True))
    for _ in range(2):
        assert room.fill("".join(f"{row}\n" for row in rows)).decode() == filled


@pytest.mark.parametrize(("name", "encoding"), [("João Ørsted", "cp850"), ("Иван Попов", "cp866")])
def test_a_name_that_a_zip_has_garbled_is_matched(room, name, encoding):
    stand_in = "x" * len(name)
    data = zipped({f"{stand_in}_5101_assignsubmission_file/a.py": RIGHT})
    data = data.replace(stand_in.encode(), name.encode(encoding))
    room.source = write(room.folder / "download.zip", data).name
    book = f"Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 5101,{name},-,{{}},10\n"
    assert room.fill(book.format("")).decode() == book.format("10")
    assert room.column("name") == {"5101": name}


def test_a_mark_that_was_changed_in_the_lms_since_is_kept(room):
    room.hand_in({"ada.py": NEARLY, "bo.py": NEARLY})
    book = "Name,Exercise 3\nada,{}\nbo,{}\n"
    room.fill(book.format("", ""))
    room.hand_in({"bo.py": RIGHT})
    assert room.fill(book.format("9.5", "8.5")).decode() == book.format("9.5", "10")
    assert "changed after an earlier run" in room.attention("gradebook")["ada"]
    write(room.out / "overrides.csv", "student_id,score,reason\nada,9,Agreed\n")
    for _ in range(2):
        assert room.fill(book.format("9.5", "10")).decode() == book.format("9", "10")


def test_two_people_of_one_name_are_listed_until_the_teacher_decides(room):
    room.hand_in(BRIGHTSPACE_FILES)
    book = BRIGHTSPACE + "\r\n#004103,#aokafor2,Okafor,Ada,{c},#"
    assert room.fill(blank(book)).decode() == book.format(a="", b="25.5", c="")
    assert "(aokafor) or Ada Okafor (aokafor2)" in room.attention("unmatched")["20311"]
    write(room.out / "matches.csv", "student_id;gradebook_id\n20311;4103\n")
    assert room.fill(blank(book)).decode() == book.format(a="", b="25.5", c="30")


def test_two_submissions_for_one_person_fill_nothing(room):
    room.hand_in({"Ada Okafor.py": RIGHT, "okafor_ada.py": GREEDY})
    assert room.fill(blank(CANVAS)).decode() == blank(CANVAS)
    assert len(room.attention("unmatched")) == 2


def test_one_students_stray_file_replaces_no_mark_of_another_exercise(room):
    helped = reference(2) + "def best_move(n):\n    return n % 4 if negamax(n) > 0 else 1\n"
    room.hand_in({f"{name}/a.py": helped for name in ("ada", "bo", "cy")})
    room.hand_in({"cy/old.py": "def negamax(sticks): return 1"})
    room.hand_in({"di/a.py": helped.replace("best_move", "bestMove")})
    book = "Name,Exercise 2,Exercise 3\nada,6,{a}\nbo,,{a}\ncy,9,{a}\ndi,6,{b}\n"
    assert room.fill(blank(book)).decode() == book.format(a="10", b="0")
    assert "name it with -e" in room.attention("gradebook")["cy"]
    assert b"There is a bestMove" in room.files["reports/di.html"]


def test_the_worksheet_of_another_assignment_is_not_filled(room):
    room.hand_in(MOODLE_FILES)
    book = blank(MOODLE).replace(" 510", " 710")
    assert room.fill(book).decode() == book
    assert "another assignment" in room.attention("unmatched")["5101"]


TWO = "Student,ID,{} (1),{} (2)\nPoints Possible,,100,100\nAda,ada,{}\nBo,bo,{}\n"


@pytest.mark.parametrize(
    ("titles", "options", "ada", "bo"),
    [
        (("Ex 3: Nim", "Minimax"), (), "85,100", "25,"),
        (("HW 2: exercise 03", "Ex 3 reflection"), ("-e", 3), "85,", "25,"),
        (("A", "B"), ("--column", "b"), ",92.5", ",12.5"),
        (("A", "B"), ("-e", 3, "--column", "B (2)"), ",85", ",25"),
        (("A", "B"), ("-e", 1, "--column", "B", "-e", 3, "--column", "A"), "85,100", "25,"),
    ],
)
def test_which_column_takes_what(room, titles, options, ada, bo):
    room.hand_in({"ada/a.py": NEARLY, "ada/b.py": reference(1), "bo/a.py": GREEDY})
    room.hand_in({"cy.py": reference(1)})
    headings = [f"{title} ({n})" for n, title in enumerate(titles, start=1)]
    columns = zip(headings, ada.split(","), bo.split(","), strict=True)
    expected = {heading: {"ada": one, "bo": other} for heading, one, other in columns if one}
    assert room.cells(TWO.format(*titles, "", ""), *options) == expected


@pytest.mark.parametrize(
    ("book", "options", "words"),
    [
        (TWO.format("A", "B", "", ""), (), 'Choose with --column from: "A (1)", "B (2)"'),
        (TWO.format("Nim", "B", "", ""), ("--column", "Nimm"), 'Did you mean "Nim"'),
        (TWO.format("Ex 3 written reflection", "Nim programming", "", ""), (), "--column"),
        ("Student,ID,Exercise 3 quiz (1)\nAda,ada,4", (), "may be for other work"),
        ("Student,ID,Essay (1)\nAda,ada,4\nB,b,3\nC,c,5", (), "may be for other work"),
        ("Student,ID,Exercise 04 (1)\nAda,1,", (), "named for exercise-04"),
        (TWO.format("A", "B", "8,5,1", ""), (), "book.csv:3: this row has 5 cells"),
        (TWO.format("A", "B", '"8', ""), (), "book.csv:3: a quotation mark"),
        (blank(BLACKBOARD).replace("10 Score] |664617", "10 Letter] |1"), (), "primary display"),
        ("Student,ID,SIS User ID\nAda,1,A", (), "no column for points"),
        ("one,two\n1,2", (), "not the header of"),
        ("", (), "empty"),
        ("Username,Year\nada,2", (), "may not be for marks"),
        (zipped({"[Content_Types].xml": ""}), (), "Save it as CSV"),
        (blank(BLACKBOARD).encode("utf-16-le")[:-1], (), "cut short"),
    ],
    ids=range(15),
)
def test_a_fault_is_named_before_anything_is_graded(room, book, options, words):
    room.hand_in({"ada.py": RIGHT})
    write(room.folder / "book.csv", book if isinstance(book, bytes) else book.encode())
    assert words in room.refusal("--gradebook", "book.csv", *options)
    assert not room.out.exists()
