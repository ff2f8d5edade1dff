"""`grade split` and `grade merge`. Markers here write their rows as they would in a spreadsheet."""

import json
import os
import shutil

import pytest
from classes import GREEDY, NEARLY, RIGHT, STYLE, Classroom, add_rows, replace_in, table
from support import run, write, zipped

from grader.classroom.decisions import edits
from grader.classroom.packs.opening import OpenPack

WORK = {"ada.py": RIGHT, "bo.py": GREEDY, "cy.py": f"{GREEDY}# Cy's\n", "di.py": NEARLY}
ITEMS = ("magic,,Style,-0.5,Name this number", "slow,,,-1,Slow")


@pytest.fixture(scope="module")
def split_once(tmp_path_factory):
    """A class in which Ann has Bo and Cy, who are a group, and Tom has Ada and Di."""
    room = Classroom(tmp_path_factory.mktemp("split"))
    room.hand_in(WORK)
    write(room.out / "policy.yaml", STYLE)
    room.grade()
    add_rows(room.out / "rubric.csv", *ITEMS)
    add_rows(room.out / "adjustments.csv", "di,,,-1,From before")
    split(room)
    assert (students(room, "ann"), students(room, "tom")) == ({"bo", "cy"}, {"ada", "di"})
    return room


@pytest.fixture
def team(split_once, tmp_path):
    shutil.copytree(split_once.folder, tmp_path, dirs_exist_ok=True)
    return Classroom(tmp_path)


def split(room, *options, markers="ann,tom"):
    return room.command("split", "marks", "--markers", markers, "--out", "packs", *options)


def merge(room, *packs, status=0):
    words = (each if "." in each or each[0] == "-" else f"packs/{each}" for each in packs)
    return room.command("merge", "marks", *words, status=status)


def students(room, pack):
    return {row["student_id"] for row in table(room.folder / "packs" / pack / "grades.csv")}


def mark(room, pack, *rows, file="adjustments.csv"):
    add_rows(room.folder / "packs" / pack / file, *rows)


def change(room, pack, old, new, file="adjustments.csv"):
    replace_in(room.folder / "packs" / pack / file, old, new)


def held(room):
    return {id: why for id, why in room.column("held").items() if why not in ("", "to-be-marked")}


def everything_in(room):
    return room.files | {"store": (room.out / "results.sqlite").read_bytes()}


def zip_pack(room, pack, name, extra=None):
    top = room.folder / "packs"
    paths = [path for path in (top / pack).rglob("*") if path.is_file()]
    files = {path.relative_to(top).as_posix(): path.read_bytes() for path in paths}
    write(room.folder / name, zipped(files | (extra or {})))


# Splitting.


def test_a_pack_has_its_rows_and_the_rubric_and_nothing_private(team):
    rows = table(team.folder / "packs/tom/adjustments.csv")
    assert [(row["student_id"], row["comment"]) for row in rows] == [("di", "From before")]
    assert len(table(team.folder / "packs/ann/rubric.csv")) == 2
    files = [path for path in (team.folder / "packs/ann").rglob("*") if path.is_file()]
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    report = run(3, "class/bo.py", "--teacher", "--format", "json", cwd=team.folder).json
    hidden_lines = [each["assertion"] for each in report["checks"] if each.get("assertion")]
    assert hidden_lines and "Cy's" in text
    for private in (str(team.seed), "% 4", "From before", '"ada"', *hidden_lines):
        assert json.dumps(private)[1:-1] not in text


def test_a_marker_is_not_asked_about_lateness(team):
    notices = OpenPack(team.folder / "packs/ann").write_grades().outcome.notices
    assert {each.topic for each in notices} == {"marking"}


def test_a_second_split_has_only_new_work_and_changes_no_pack(team):
    mark(team, "ann", "bo,,Style,1,")
    before = (team.folder / "packs/ann/adjustments.csv").read_bytes()
    assert "no new work" in split(team)
    team.hand_in({"ada.py": f"{RIGHT}# Again\n", "ed.py": f"{GREEDY}# Ed's\n"})
    team.grade()
    split(team, markers="Tom,ann,zoe")
    assert (students(team, "tom-2"), students(team, "ann-2")) == ({"ada"}, {"ed"})
    assert (team.folder / "packs/ann/adjustments.csv").read_bytes() == before
    assert not (team.folder / "packs/zoe").exists()


def test_unmarked_work_can_be_taken_back(team):
    mark(team, "tom", "ada,,Style,1,")
    merge(team, "tom")
    split(team, "--take-back", "tom", markers="zoe")
    assert students(team, "zoe") == {"di"}
    assert "tom: 1 of 1 marked\n  zoe: 0 of 1 marked" in merge(team, "zoe")


def test_a_team_stays_together_and_its_row_reaches_every_member(room):
    room.hand_in({"owls.py": RIGHT, "cy.py": f"{RIGHT}# Cy's\n"})
    write(room.out / "matches.csv", "student_id,gradebook_id\nowls,ada\nowls,bo\n")
    room.fill("ID,Nim\nada,\nbo,\ncy,\ndi,\n")
    split(room)
    assert (students(room, "ann"), students(room, "tom")) == ({"ada", "bo"}, {"cy"})
    ada, bo = OpenPack(room.folder / "packs/ann").contents.marks
    assert ada.work_id == bo.work_id
    mark(room, "ann", "team:owls,,,-1,Together")
    merge(room, "ann")
    assert room.scores == {"ada": 9, "bo": 9, "cy": 10, "di": 0}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--markers", "ann,Ann", "--out", "p"], "each marker once"),
        (["--markers", ",", "--out", "p"], "each marker once"),
        (["--markers", "ann", "--out", "marks/p"], "must stay private"),
        (["--markers", "ann", "--out", "packs/ann"], "is a pack"),
        (["--markers", "ann", "--out", "p", "--take-back", "tim"], "has no pack"),
    ],
)
def test_a_wrong_split_is_refused(team, words, message):
    assert message in team.command("split", "marks", *words, status=2)
    assert not (team.folder / "p").exists()


# Merging.


def test_rows_and_new_items_come_in_with_their_marker_and_only_once(team):
    mark(team, "ann", "neat,,Style,0,Neat", file="rubric.csv")
    mark(team, "ann", f"group:{team.column('group')['bo']},,,,,neat", "bo,,,-1,=SUM(A1),,,2")
    mark(team, "tom", "ada,,,,,magic", "di,,Style,1,")
    zip_pack(team, "tom", "tom.zip")
    said = merge(team, "ann", "tom.zip")
    assert "ann: 2 of 2 marked" in said
    assert team.scores == {"ada": 11.5, "bo": 3.5, "cy": 4.5, "di": 8.5}
    rows = table(team.out / "adjustments.csv")
    assert [row["marker"] for row in rows[1:]] == ["ann", "ann", "tom", "tom"]
    assert rows[2]["comment"] == "'=SUM(A1)"
    before = team.files
    assert merge(team, "ann", "tom", "tom.zip").count("no new rows") == 3
    changed = {name for name, data in team.files.items() if data != before[name]}
    assert changed == {"class.html"}  # It no longer lists the changes of the first merge.


def test_a_later_merge_brings_changes_and_removals_and_keeps_the_teachers_own(team):
    mark(team, "tom", "ada,,Style,1,", "ada,,,-2,Copied", "di,,Style,1,")
    merge(team, "tom")
    replace_in(team.out / "adjustments.csv", "di,exercise-03,Style,1,", "di,exercise-03,Style,2,")
    change(team, "tom", "ada,,Style,1,\nada,,,-2,Copied\n", "ada,,Style,0.5,\n")
    change(team, "tom", "di,exercise-03,,-1,From before,,,,\n", "")
    merge(team, "tom")
    assert (team.scores["ada"], team.scores["di"], held(team)) == (10.5, 10.5, {})


@pytest.mark.parametrize("removed", ["ada,,Style,2,\n", "ada,exercise-03,Style,1,,,,,tom\n"])
def test_a_conflict_holds_one_mark_and_shows_both_rows_until_one_is_removed(team, removed):
    add_rows(team.out / "adjustments.csv", "ada,,Style,2,")
    mark(team, "tom", "ada,,Style,1,", "di,,Style,1,")
    said = merge(team, "tom")
    assert held(team) == {"ada": "markers-differ"}
    assert "`ada,,Style,2`" in said and "`ada,exercise-03,Style,1,,,,,tom`" in said
    replace_in(team.out / "adjustments.csv", removed, "")
    merge(team, "tom")
    assert (team.scores["ada"], held(team)) == (12 if "tom" in removed else 11, {})


def test_a_remark_that_both_have_changed_is_a_conflict(team):
    replace_in(team.out / "adjustments.csv", "-1,From before", "-2,From before")
    change(team, "tom", "-1,From before", "-3,From before")
    mark(team, "tom", "di,,Style,2,")
    merge(team, "tom")
    assert held(team) == {"di": "markers-differ"}
    replace_in(team.out / "adjustments.csv", "di,,,-2,From before\n", "")
    merge(team, "tom")
    assert (team.scores["di"], held(team)) == (7.5, {})


def test_two_new_items_of_one_name_both_keep_their_meaning(team):
    for pack, id, points in (("ann", "bo", -1), ("tom", "ada", -2)):
        mark(team, pack, f"long,,Style,{points},Long", file="rubric.csv")
        mark(team, pack, f"{id},,,,,long")
    assert '"long" is now "long-tom"' in merge(team, "ann", "tom")
    mark(team, "tom", "di,,,,,long")
    merge(team, "tom")
    assert team.column("hand_points") == {"ada": "0", "bo": "1", "cy": "0", "di": "-1"}


def test_an_item_is_changed_for_all_by_the_teacher_or_by_one_marker_but_not_by_two(team):
    mark(team, "ann", "bo,,,,,magic", "cy,,Style,2,", "cy,,,,,slow")
    mark(team, "tom", "ada,,,,,magic", "di,,Style,2,")
    replace_in(team.out / "rubric.csv", "-1,Slow", "-2,Slow")
    change(team, "ann", "-0.5", "-1", file="rubric.csv")
    assert "for everyone who has it" in merge(team, "ann", "tom")
    assert team.scores == {"ada": 11, "bo": 3.5, "cy": 2.5, "di": 9.5}
    change(team, "tom", "-0.5", "-2", file="rubric.csv")
    merge(team, "tom")
    assert held(team).keys() == {"ada", "bo"}
    replace_in(team.out / "rubric.csv", "magic,,Style,-1,Name this number\n", "")
    merge(team, "ann", "tom")
    assert (team.scores["bo"], held(team)) == (2.5, {})


def test_an_item_that_the_teacher_removed_comes_back_if_a_marker_gave_it(team):
    replace_in(team.out / "rubric.csv", f"{ITEMS[0]}\n", "")
    mark(team, "tom", "ada,,,,,magic")
    merge(team, "tom")
    assert team.scores["ada"] == 11.5


def test_rows_for_replaced_work_are_listed_and_give_way_to_those_for_the_new(team):
    mark(team, "tom", "ada,,Style,0,", "ada,,,-1,Off by one,,,2")
    mark(team, "ann", f"group:{team.column('group')['bo']},,Style,1,")
    team.hand_in({"ada.py": f"# New\n{RIGHT}", "cy.py": f"{GREEDY}# New\n"})
    team.grade()
    split(team)
    mark(team, "tom-2", "ada,,Style,2,")
    merge(team, "tom-2", "tom", "ann")
    team.grade()
    assert (team.scores["ada"], team.scores["bo"]) == (11, 3.5)
    assert 'new work since tom gave "-1"' in team.attention("doubtful")["ada"]
    assert "Off by one (line 2 of an earlier attempt)" in team.report("ada")
    assert team.column("held")["cy"] == "to-be-marked"


def test_points_that_were_given_out_of_another_maximum_are_held(team):
    mark(team, "tom", "ada,,Style,2,")
    write(team.out / "policy.yaml", STYLE.replace("2", "5"))
    merge(team, "tom")
    assert held(team) == {"ada": "outdated-points"}


def test_a_row_for_another_markers_student_is_left_out(team):
    mark(team, "tom", "bo,,Style,2,", "ada,,Style,1,")
    assert 'this pack has no work of "bo"' in merge(team, "tom")
    assert team.column("hand_points") == {"ada": "1", "bo": "0", "cy": "0", "di": "-1"}


@pytest.fixture
def with_latecomer(team):
    """Ed has joined the group of Bo and Cy, which has two rows, and is alone in Zoe's pack."""
    team.group = f"group:{team.column('group')['bo']}"
    add_rows(
        team.out / "adjustments.csv", f"{team.group},,Style,1.5,Tidy", f"{team.group},,,-1,Pen"
    )
    team.grade()
    team.hand_in({"ed.py": f"{GREEDY}# Ed's\n"})
    team.grade()
    split(team, markers="zoe")
    assert (
        "Style for earlier work that goes wrong alike: 1.5"
        in (table(team.folder / "packs/zoe/grades.csv")[0]["note"])
    )
    return team


def test_a_groups_new_row_reaches_only_the_members_in_the_pack(with_latecomer):
    team = with_latecomer
    mark(team, "zoe", f"{team.group},,Style,2,Fine", "mistake:always-takes-most,,,-0.5,Greedy")
    merge(team, "zoe")
    assert ([team.scores[id] for id in ("bo", "cy", "ed")], held(team)) == ([3, 3, 3], {})
    assert ["Greedy" in team.report(id) for id in ("bo", "ed")] == [False, True]
    mark(team, "zoe", "ed,,Style,1,")
    merge(team, "zoe")
    assert (team.scores["ed"], held(team), "Fine" in team.report("ed")) == (2, {}, True)


@pytest.mark.parametrize("new", ["-3,Pen", ","])
def test_a_marker_cannot_change_a_row_that_reaches_others_too(with_latecomer, new):
    change(with_latecomer, "zoe", "-1,Pen", new)
    assert "also reaches students who are not in the pack" in merge(with_latecomer, "zoe")
    assert [with_latecomer.scores[id] for id in ("bo", "cy", "ed")] == [3, 3, 1.5]


def test_points_from_two_markers_for_the_same_work_are_listed(team):
    split(team, "--take-back", "tom", markers="zoe")
    mark(team, "tom", "ada,,,-1,No docs")
    mark(team, "zoe", "ada,,,-1,Missing docs", "ada,,Style,2,")
    assert "tom and zoe have both given points" in merge(team, "zoe", "tom")


def test_a_row_that_the_teacher_wrote_too_counts_once(team):
    add_rows(team.out / "adjustments.csv", "ada,,,-1,Slow")
    mark(team, "tom", "ada,3,,-1,Slow")
    merge(team, "tom")
    assert (team.scores["ada"], held(team)) == (9, {})


def test_a_forgotten_student_gets_no_points(team):
    mark(team, "tom", "ada,,Style,2,")
    team.command("batch", "--out", "marks", "--forget", "ada", "--no-lines")
    assert "no longer has work of" in merge(team, "tom")
    assert b"ada" not in team.files["adjustments.csv"]


@pytest.mark.parametrize("policy", [STYLE.replace("Style", "Clarity"), STYLE.replace("2", "1")])
def test_a_criterion_that_no_longer_fits_is_named_with_the_way_out(team, policy):
    mark(team, "tom", "ada,,Style,2,")
    write(team.out / "rubric.csv", "item,points,comment\n")
    write(team.out / "policy.yaml", policy)
    assert "Put it back as it was" in merge(team, "tom", status=2)


def test_of_two_zips_of_one_pack_the_later_counts_or_neither(team):
    rows = team.folder / "packs/tom/adjustments.csv"
    for name, row, time in (("old", "ada,,Style,2,", 1.8e9), ("new", "ada,,,-3,", 1.9e9)):
        add_rows(rows, row)
        os.utime(rows, (time, time))
        shutil.make_archive(team.folder / "mail" / name, "zip", team.folder / "packs", "tom")
        zip_pack(team, "tom", f"undated-{name}.zip")
    assert "Name only the later" in merge(team, "undated-new.zip", "undated-old.zip", status=2)
    assert merge(team, "./mail").count("is older than") == 1
    assert team.scores["ada"] == 9


def test_marks_that_were_typed_into_the_wrong_file_are_pointed_out(team):
    change(team, "tom", "10,12", "11,12", file="grades.csv")
    write(team.folder / "packs/tom/overrides.csv", "student_id,score,reason\nada,3,x\n")
    said = merge(team, "tom")
    assert "Its grades.csv has been written to" in said and "Its overrides.csv" in said


@pytest.mark.parametrize("way", ["merged before", "older files", "fewer saves"])
def test_an_old_copy_of_a_pack_undoes_nothing(team, way):
    pack = team.folder / "packs/tom"
    mark(team, "tom", "ada,,Style,1,")
    zip_pack(team, "tom", "old.zip")
    shutil.copytree(pack, team.folder / "packs/old")
    if way == "merged before":
        merge(team, "old.zip")
    if way == "fewer saves":
        files = OpenPack(pack).read_files()
        old = files.rows("adjustments.csv")[-1].cells
        edits.with_edit(files, "adjustments.csv", old, {**old, "points": "2"}).save_over(files)
    else:
        change(team, "tom", "Style,1", "Style,2")
    merge(team, "tom")
    old_copy = "old" if way == "older files" else "old.zip"
    assert ("is older than" in merge(team, old_copy), team.scores["ada"]) == (True, 12)
    merge(team, old_copy, "--even-if-old")
    assert team.scores["ada"] == 11


def test_a_marker_can_go_back_to_an_earlier_state(team):
    mark(team, "tom", "ada,,,-1,")
    merge(team, "tom")
    change(team, "tom", "ada,,,-1,\n", "")
    merge(team, "tom")
    assert team.scores["ada"] == 10


def test_a_stale_spreadsheet_cannot_undo_a_merge(team):
    stale = (team.out / "adjustments.csv").read_bytes()
    mark(team, "tom", "ada,,Style,2,", "ada,,,-3,Copied")
    merge(team, "tom")
    write(team.out / "adjustments.csv", stale)
    team.grade()
    assert held(team) == {"ada": "lost-edit"}
    team.grade("--restore-edits")
    assert (team.scores["ada"], held(team)) == (9, {})


def test_packs_can_be_merged_after_the_store_was_lost(team):
    (team.out / "results.sqlite").unlink()
    team.grade()
    mark(team, "tom", "ada,,Style,1,")
    merge(team, "tom")
    assert team.scores["ada"] == 11


def cut_short(path):
    write(path, path.read_bytes()[:300])


def link_out(path):
    outside = write(path.parents[2] / "outside.csv", "student_id,points,comment\nada,-5,Secret\n")
    path.unlink()
    path.symlink_to(outside)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("plygrade-pack.json", cut_short, "missing or damaged"),
        ("plygrade-pack.json", os.unlink, "not a whole pack"),
        ("plygrade-pack.json", lambda p: replace_in(p, '"di"', '"bo"'), "missing or damaged"),
        ("plygrade-pack.json", lambda p: replace_in(p, '"format":1', '"format":9'), "newer"),
        ("plygrade-pack.json", lambda p: replace_in(p, '"id":"', '"id":"x'), "another assignment"),
        ("plygrade-pack.json", lambda p: os.truncate(p, 201 * 2**20), "over 200 MB"),
        ("adjustments.csv", os.unlink, "missing or empty"),
        ("adjustments.csv", lambda p: add_rows(p, "ada,,Style,7,"), "adjustments.csv:3: Style"),
        ("adjustments.csv", lambda p: os.truncate(p, 51 * 2**20), "over 50 MB"),
        ("adjustments.csv", link_out, "is a link"),
        ("review-edits.json", lambda p: write(p, "{"), "is damaged"),
    ],
)
def test_a_bad_pack_is_refused_and_no_pack_is_merged(team, name, damage, message):
    mark(team, "ann", "bo,,Style,1,")
    damage(team.folder / "packs/tom" / name)
    before = everything_in(team)
    assert message in merge(team, "ann", "tom", status=2)
    assert everything_in(team) == before


def test_a_bad_zip_is_refused_and_nothing_in_a_pack_is_run_or_unpacked(team):
    trap = "open('ran', 'w')"
    zip_pack(team, "tom", "escapes.zip", {"../written.txt": "x"})
    zip_pack(team, "tom", "cut.zip")
    cut_short(team.folder / "cut.zip")
    names = ("conftest.py", "sitecustomize.py", "exercises/exercise-03/exercise.yaml")
    zip_pack(team, "tom", "traps.zip", {f"tom/{name}": trap for name in names})
    before = set(team.folder.parent.rglob("*"))
    assert "leaves the archive" in merge(team, "escapes.zip", status=2)
    assert "damaged or incomplete zip" in merge(team, "cut.zip", status=2)
    assert "no new rows" in merge(team, "traps.zip")
    assert set(team.folder.parent.rglob("*")) == before


def test_a_pack_is_not_mistaken_for_a_marks_folder(team):
    assert "is a marker's pack" in team.command("merge", "packs/ann", "marks", status=2)


def test_a_remark_that_the_teacher_removed_does_not_come_back_reworded(team):
    mark(team, "tom", "ada,,Style,2,", "ada,,,-3,Copied form the web")
    merge(team, "tom")
    replace_in(team.out / "adjustments.csv", "ada,exercise-03,,-3,Copied form the web,,,,tom", "")
    change(team, "tom", "form", "from")
    assert "a row that you have removed" in " ".join(merge(team, "tom").split())
    assert team.scores["ada"] == 12


def test_two_copies_of_a_pack_that_were_marked_in_the_review_keep_each_others_rows(team):
    shutil.copytree(team.folder / "packs/tom", team.folder / "packs/copy")
    for pack, student in (("tom", "ada"), ("copy", "di")):
        files = OpenPack(team.folder / "packs" / pack).read_files()
        row = {"student_id": student, "criterion": "Style", "points": "2"}
        edits.with_edit(files, "adjustments.csv", None, row).save_over(files)
        said = merge(team, pack)
    assert "another copy" in said
    assert (team.column("held")["di"], team.scores["ada"]) == ("", 12)


def test_a_groups_rows_do_not_reach_a_resubmission_because_another_student_joins(team):
    mark(team, "ann", f"group:{team.column('group')['bo']},,Style,1,")
    team.hand_in({"bo.py": f"{RIGHT}# Again\n", "eve.py": f"{GREEDY}# Eve's\n"})
    team.grade()
    merge(team, "ann")
    waiting = {id for id, why in team.column("held").items() if why == "to-be-marked"}
    assert (waiting, team.scores["bo"]) == ({"ada", "bo", "di", "eve"}, 10)


def test_points_for_new_work_replace_the_items_for_the_old(team):
    mark(team, "tom", "ada,,,,,magic")
    team.hand_in({"ada.py": f"{RIGHT}# Again\n"})
    team.grade()
    split(team)
    mark(team, "tom-2", "ada,,Style,2,")
    merge(team, "tom-2", "tom")
    assert team.scores["ada"] == 12


def test_a_split_after_an_anonymous_one_is_anonymous_too(team):
    for name, options in (("eve", ["--anonymous"]), ("fay", []), ("gus", ["--no-anonymous"])):
        team.hand_in({f"{name}.py": f"{RIGHT}# {len(options)} {name}\n"})
        team.grade()
        split(team, *options, markers=f"for-{name}")
        assert (students(team, f"for-{name}") == {name}) == (name == "gus")
